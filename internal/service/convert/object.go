package convert

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/statehook/statehook/internal/service/yamledit"
)

// object is one manifest. Rules change it through the methods below, which also say what was done.
type object struct {
	conversion *Conversion
	file       *file
	root       *yamledit.Node
	kind       string
	name       string
	// isForeign is set if the object had CloudNativePG's apiVersion. Any other keeps statehook's meaning.
	isForeign bool
}

// rule translates one thing, if an object has it.
type rule func(*object)

// rulesOf returns a kind's rules, in their order.
func rulesOf(kind string) []rule {
	switch kind {
	case "Cluster":
		return []rule{
			translateSyncReplicas, keepCollation, translateInitDBOptions, translateRecovery, translateParameters,
			translateCatalogGroup, dropIgnoredClusterFields, dropSettingsWithoutEffect, dropDefaultQueries,
			translateExternalClusters, translateArchive, translateClusterAnnotations, tellClusterDefaults,
		}
	case "Backup":
		return []rule{dropIgnoredBackupFields, warnOfFinishedBackup}
	case "ScheduledBackup":
		return []rule{dropIgnoredBackupFields, translateSchedule}
	case "ObjectStore":
		return []rule{translateObjectStore}
	case "Database":
		return []rule{translateDatabase}
	case "Pooler":
		return []rule{translatePooler}
	case "Publication", "Subscription":
		return []rule{quoteParameters, adoptExisting}
	}
	return nil
}

func (o *object) translate() {
	_, isKnown := o.resource()
	switch {
	case !o.isForeign && len(o.faults()) == 0:
		// A valid object of statehook's stays as it is, so that a result converts to itself.
		return
	case !isKnown:
		o.refuse(o.root.Get("kind"), "statehook has no kind %q", o.kind)
		return
	}
	for _, rule := range rulesOf(o.kind) {
		rule(o)
	}
	if o.isForeign {
		o.changeVersion()
		dropServerFields(o)
	}
}

func (o *object) changeVersion() {
	version := o.root.Get("apiVersion")
	o.note(version, "changed from %s to %s", version.Text(), ourVersion)
	version.Replace(yamledit.Text(ourVersion))
}

func (o *object) namespace() string { return o.root.Get("metadata", "namespace").Text() }

// spec returns a field by its path below spec, such as "backup.retentionPolicy", or nil.
func (o *object) spec(path string) *yamledit.Node { return o.root.Get(specKeys(path)...) }

// set writes a field by its path below spec.
func (o *object) set(path string, value *yamledit.Node) {
	o.root.Set(value, specKeys(path)...)
}

func specKeys(path string) []string { return strings.Split("spec."+path, ".") }

func (o *object) annotation(name string) *yamledit.Node {
	return o.root.Get("metadata", "annotations", name)
}

// describe starts a message with the object and the field that it is about.
func (o *object) describe(node *yamledit.Node, format string, args ...any) Note {
	if node == nil {
		node = o.root
	}
	parts := []string{strings.TrimSpace(o.kind + " " + o.name), node.PathFrom(o.root), fmt.Sprintf(format, args...)}
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	return Note{File: o.file.name, Line: node.Line(), Text: strings.Map(printable, strings.Join(parts, ": "))}
}

// printable keeps a name from breaking its line, or from steering the terminal.
func printable(char rune) rune {
	if unicode.IsControl(char) {
		return unicode.ReplacementChar
	}
	return char
}

// note tells of a change that needs nothing from the user.
func (o *object) note(node *yamledit.Node, format string, args ...any) {
	o.file.notes = append(o.file.notes, o.describe(node, format, args...))
}

// warn tells of something that the user must look at.
func (o *object) warn(node *yamledit.Node, format string, args ...any) {
	warning := o.describe(node, format, args...)
	warning.IsWarning = true
	o.file.notes = append(o.file.notes, warning)
}

// refuse makes the conversion fail.
func (o *object) refuse(node *yamledit.Node, format string, args ...any) {
	o.file.faults = append(o.file.faults, o.describe(node, format, args...))
}

// drop removes a field, if it is there, and says why it has no effect.
func (o *object) drop(node *yamledit.Node, reason string) {
	if node != nil {
		o.note(node, "dropped: %s", reason)
		o.remove(node)
	}
}

// remove also takes out the mappings and lists that are left with nothing in them.
func (o *object) remove(node *yamledit.Node) {
	for node != nil {
		holder := node.Parent()
		node.Remove()
		if holder == o.root || holder == o.root.Get("spec") || !holder.IsEmpty() {
			return
		}
		node = holder
	}
}

// quoteValues makes text of the numbers and booleans in a mapping.
func (o *object) quoteValues(mapping *yamledit.Node) {
	for _, member := range mapping.Members() {
		if member.IsNumberOrBool() {
			o.note(member, "put in quotes, because the value must be text")
			member.Replace(yamledit.Text(member.Text()))
		}
	}
}

package convert

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/statehook/statehook/internal/service/yamledit"
)

// move turns a running cluster of CloudNativePG's into a replica cluster that stands beside it. The result has only
// the new objects, because the old ones must stay as they are until the cut-over is done.
type move struct {
	// from and to are the names of the old and the new Cluster.
	from, to string
	source   *object
	// ownLogins are the Secrets with passwords that the old manifest names, and CloudNativePG so did not generate.
	ownLogins []string
	// leftOut has the roots of the documents that the result lacks.
	leftOut map[*yamledit.Node]bool
}

// MoveTo has the result be the replica of a running cluster. The choice is NEW, or OLD=NEW if the files have several.
func (c *Conversion) MoveTo(choice string) error {
	from, to, namesBoth := strings.Cut(choice, "=")
	if !namesBoth {
		from, to = "", choice
	}
	if namesBoth && from == "" {
		return errors.New("write NEW or OLD=NEW, with the names of the Clusters")
	}
	if faults := validation.IsDNS1035Label(to); len(faults) > 0 && !variable.MatchString(to) {
		return fmt.Errorf("%q cannot be a Cluster's name: %s", to, faults[0])
	}
	c.move = &move{from: from, to: to, leftOut: map[*yamledit.Node]bool{}}
	return nil
}

// prepareMove runs before the other rules, so that those never see what the new Cluster does not take over.
func (c *Conversion) prepareMove() error {
	m := c.move
	if err := m.findSource(c.objects); err != nil {
		return err
	}
	m.ownLogins = []string{
		oldBootstrap(m.source).Get("secret", "name").Text(), m.source.spec("superuserSecret.name").Text(),
	}
	companions := slices.DeleteFunc(slices.Clone(c.objects), func(o *object) bool { return !m.isCompanion(o) })
	m.makeReplica()
	for _, companion := range companions {
		m.redirect(companion)
	}
	refuseNamesakes(companions)

	moved := append([]*object{m.source}, companions...)
	moved = append(moved, c.dataOf(moved)...)
	var kept []*object
	for _, o := range c.objects {
		// A kind that is misspelt stays, so that it is refused.
		if _, isKnown := o.resource(); o.isForeign && (!isKnown || slices.Contains(moved, o)) {
			dropTracking(o)
			kept = append(kept, o)
		} else {
			m.leaveOut(o)
		}
	}
	oldChild := oldChildPattern(m.from)
	for _, o := range c.others {
		m.warnOfOldNames(o, oldChild)
		m.leaveOut(o)
	}
	for _, file := range c.files {
		file.documents = slices.DeleteFunc(file.documents, func(d *yamledit.Document) bool { return m.leftOut[d.Root] })
	}
	c.objects = kept
	c.clusters = map[string][]*object{m.to: {m.source}}
	return nil
}

func (m *move) findSource(objects []*object) error {
	var all []string
	var matches []*object
	for _, o := range objects {
		if o.kind == "Cluster" && o.isForeign {
			all = append(all, o.name)
			if m.from == "" || o.name == m.from {
				matches = append(matches, o)
			}
		}
	}
	listed := strings.Map(printable, strings.Join(all, ", "))
	switch {
	case len(all) == 0:
		return errors.New("the files have no Cluster of CloudNativePG's to move")
	case len(matches) == 0:
		return fmt.Errorf("the files have no Cluster %s of CloudNativePG's, only %s", m.from, listed)
	case len(matches) > 1 && m.from == "":
		return fmt.Errorf("the files have the Clusters %s; choose one, as in --move-to OLD=%s", listed, m.to)
	case len(matches) > 1:
		return fmt.Errorf("the files have %d Clusters named %s; give only the one to move", len(matches), m.from)
	}
	m.source = matches[0]
	m.from = m.source.name
	if m.from == "" {
		return errors.New("the Cluster to move has no metadata.name")
	}
	isTaken := slices.ContainsFunc(objects, func(o *object) bool {
		return o.kind == "Cluster" && o.isForeign && o.name == m.to && o.namespace() == m.source.namespace()
	})
	if isTaken {
		return fmt.Errorf("the new Cluster needs another name than %s, or its Services and Secrets would collide", m.to)
	}
	return nil
}

// isCompanion reports whether an object belongs to the old cluster, and has a counterpart beside the new one.
func (m *move) isCompanion(o *object) bool {
	return o.isForeign && o.kind != "Backup" &&
		slices.Contains(o.clustersNamed(o.spec("cluster.name").Text()), m.source)
}

// dataOf returns the stores and the catalogs that objects name. Those keep their names.
func (c *Conversion) dataOf(users []*object) []*object {
	var data []*object
	find := func(user *object, kind string, name *yamledit.Node) {
		index := slices.IndexFunc(c.objects, func(o *object) bool {
			isNear := o.namespace() == "" || user.namespace() == "" || o.namespace() == user.namespace()
			return isNear && o.kind == kind && o.name == name.Text()
		})
		if index >= 0 {
			data = append(data, c.objects[index])
		} else {
			user.warn(name, "the %s %s is not among the files; convert it too", kind, name.Text())
		}
	}
	for _, user := range users {
		for scalar := range user.root.Get("spec").Scalars() {
			if holder := scalar.Parent(); scalar.Key() == "barmanObjectName" {
				find(user, "ObjectStore", scalar)
			} else if scalar.Key() == "name" && holder.Key() == "imageCatalogRef" {
				find(user, holder.Get("kind").Text(), scalar)
			}
		}
	}
	return data
}

func (m *move) leaveOut(o *object) {
	if o.isForeign {
		o.note(o.root, "left out: the Cluster %s does not need it", m.to)
	}
	if o.root.Parent() != nil {
		o.root.Remove()
		return
	}
	m.leftOut[o.root] = true
}

// redirect points a companion at the new Cluster. It gets another name, because its children may have its name.
func (m *move) redirect(o *object) {
	o.spec("cluster.name").Replace(yamledit.Text(m.to))
	m.rename(o, o.root.Get("metadata", "name"))
	m.redirectNames(o)
	switch o.kind {
	case "Pooler":
		dropAddresses(o, o.spec("serviceTemplate"))
		o.drop(o.spec("serviceTemplate.metadata.name"), ignoredByOperator+", and names the Service after the Pooler")
	case "Publication":
		o.warn(o.root, "its subscribers' slots are not copied, so they must subscribe anew after the cut-over")
	}
}

// newName puts the new Cluster's name in the place of the old one's, or else in front.
func (m *move) newName(name string) string {
	words := "-" + name + "-"
	if !strings.Contains(words, "-"+m.from+"-") {
		return m.to + "-" + name
	}
	return strings.Trim(strings.Replace(words, "-"+m.from+"-", "-"+m.to+"-", 1), "-")
}

func (m *move) rename(o *object, name *yamledit.Node) {
	if name.Text() != "" {
		name.Replace(yamledit.Text(m.newName(name.Text())))
		o.note(name, "changed to %s, to stand beside the old one", name.Text())
	}
}

func refuseNamesakes(companions []*object) {
	first := map[string]*object{}
	for _, o := range companions {
		name := o.root.Get("metadata", "name")
		key := o.kind + " " + name.Text()
		if other := first[key]; other != nil {
			o.refuse(name, "would become %s, and so would %s; change one of the two in the input",
				name.Text(), other.name)
		}
		first[key] = o
	}
}

// Package dumpoption reads the options that users give to pg_dump and pg_restore. It touches nothing.
//
// Those programs take any abbreviation of an option, and a bare word for a database or a file. So a list of forbidden
// options could not be complete, and only known ones pass.
package dumpoption

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Program is one of the two that copy a database.
type Program string

// The values of [Program].
const (
	Dump    Program = "pg_dump"
	Restore Program = "pg_restore"
)

// Options are those of one run of a program.
type Options struct {
	// Arguments have one option each, in its long form.
	Arguments []string
	// IsParallel is set for more than one job, which needs a dump on disk.
	IsParallel bool
	// LeavesOut is set if some objects, owners or rights may not be copied.
	LeavesOut bool
}

// maxOptions keeps the work small for a spec with an endless list, or an endless run of letters.
const maxOptions = 10_000

// Parse reads arguments as the program would. Its error names the first option that is not allowed.
func Parse(program Program, arguments []string) (Options, error) {
	p := parser{program: program, rest: arguments}
	for len(p.rest) > 0 {
		if err := p.readArgument(); err != nil {
			return Options{}, err
		}
	}
	return p.found, nil
}

type parser struct {
	program Program
	rest    []string
	found   Options
}

func (p *parser) next() string {
	argument := p.rest[0]
	p.rest = p.rest[1:]
	return argument
}

func (p *parser) readArgument() error {
	argument := p.next()
	switch {
	case strings.HasPrefix(argument, "--"):
		return p.readLong(argument)
	case strings.HasPrefix(argument, "-") && argument != "-":
		return p.readShort(argument)
	}
	// The word may be a connection string with a password, so it is not repeated.
	return errors.New("has an entry that is neither an option nor the value of one")
}

func (p *parser) readLong(argument string) error {
	written, value, hasValue := strings.Cut(argument, "=")
	known, err := p.find(written, func(o option) bool { return "--"+o.long == written })
	if err != nil {
		return err
	}
	if hasValue && !known.takesValue {
		return fmt.Errorf("%s takes no value", written)
	}
	return p.add(known, value, hasValue)
}

// readShort reads one or more letters. The rest of the argument is the value of the first that takes one.
func (p *parser) readShort(argument string) error {
	for letters := argument[1:]; letters != ""; letters = letters[1:] {
		letter := letters[:1]
		known, err := p.find("-"+letter, func(o option) bool { return o.short == letter })
		if err != nil {
			return err
		}
		if known.takesValue {
			value := strings.TrimSpace(letters[1:])
			return p.add(known, value, value != "")
		}
		if err := p.add(known, "", false); err != nil {
			return err
		}
	}
	return nil
}

func (p *parser) find(written string, matches func(option) bool) (option, error) {
	options := optionsOf(p.program)
	index := slices.IndexFunc(options, matches)
	if index < 0 {
		name, _, _ := strings.Cut(written, " ")
		if name != written {
			return option{}, fmt.Errorf("%q needs = before its value, and an entry of its own", name)
		}
		return option{}, fmt.Errorf("%q is not an option of %s that statehook knows", name, p.program)
	}
	if refusal := options[index].refusal; refusal != "" {
		return option{}, fmt.Errorf("%s is refused, because %s", written, refusal)
	}
	return options[index], nil
}

// add takes the next argument for a value that is still missing.
func (p *parser) add(known option, value string, hasValue bool) error {
	if len(p.found.Arguments) == maxOptions {
		return fmt.Errorf("has more than %d options", maxOptions)
	}
	argument := "--" + known.long
	if known.takesValue && !hasValue && len(p.rest) > 0 {
		value = p.next()
	}
	if known.takesValue && (value == "" || strings.ContainsRune(value, 0)) {
		return fmt.Errorf("%s needs a value, without a NUL", argument)
	}
	if known.long == "jobs" {
		jobs, err := strconv.Atoi(value)
		if err != nil || jobs < 1 {
			return errors.New("--jobs needs a number of at least 1")
		}
		p.found.IsParallel = jobs > 1
	}
	if known.takesValue {
		argument += "=" + value
	}
	p.found.Arguments = append(p.found.Arguments, argument)
	p.found.LeavesOut = cmp.Or(p.found.LeavesOut, known.leavesOut)
	return nil
}

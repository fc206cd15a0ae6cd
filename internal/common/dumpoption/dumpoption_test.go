package dumpoption

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryFormOfAnOptionBecomesOneArgument(t *testing.T) {
	options, err := Parse(Dump, []string{"-vOj4", "-T", "--file=x", "--schema", "a b", "-Z 0", "--role=a=b"})
	require.NoError(t, err)
	assert.Equal(t, Options{
		Arguments: []string{
			"--verbose", "--no-owner", "--jobs=4", "--exclude-table=--file=x", "--schema=a b", "--compress=0",
			"--role=a=b",
		},
		IsParallel: true,
		LeavesOut:  true,
	}, options)

	options, err = Parse(Restore, []string{"--jobs=1", "-e"})
	require.NoError(t, err)
	assert.Equal(t, Options{Arguments: []string{"--jobs=1", "--exit-on-error"}}, options)
}

func TestAnOptionThatRedirectsOrHidesIsRefusedByName(t *testing.T) {
	for command, want := range map[string]string{
		"pg_dump|--file=/tmp/x":                  "--file is refused",
		"pg_dump|-vf|x":                          "-f is refused",
		"pg_dump|--fil=x":                        `"--fil" is not an option of pg_dump`,
		"pg_dump|--dbname=password=hunter2":      "--dbname is refused",
		"pg_dump|password=hunter2":               "neither an option nor the value",
		"pg_dump|--|x":                           `"--" is not an option`,
		"pg_dump|--enable-row-security":          "rows would then be missing",
		"pg_dump|--jobs 2":                       `"--jobs" needs = before its value`,
		"pg_dump|--jobs=many":                    "needs a number",
		"pg_dump|--table":                        "--table needs a value",
		"pg_dump|--verbose=1":                    "takes no value",
		"pg_restore|-l":                          "without copying anything",
		"pg_restore|--create":                    "--create is refused",
		"pg_restore|--no-data-for-failed-tables": "rows would then be missing",
	} {
		words := strings.Split(command, "|")
		_, err := Parse(Program(words[0]), words[1:])
		require.ErrorContains(t, err, want, command)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestTooManyOptionsAreRefused(t *testing.T) {
	most := "-" + strings.Repeat("v", maxOptions)
	_, err := Parse(Dump, []string{most})
	require.NoError(t, err)
	_, err = Parse(Dump, []string{most, "-v"})
	require.ErrorContains(t, err, "more than 10000 options")
}

func FuzzAcceptedOptionsReadBackAndNoneIsARefusedOne(f *testing.F) {
	f.Add("-vOj4|-T|--file=x|--schema|a b|-Z 0", false)
	f.Add("--jobs=1|-e1|-Pf", true)
	f.Fuzz(func(t *testing.T, line string, isRestore bool) {
		program := Dump
		if isRestore {
			program = Restore
		}
		options, err := Parse(program, strings.Split(line, "|"))
		if err != nil {
			return
		}
		again, err := Parse(program, options.Arguments)
		require.NoError(t, err)
		assert.Equal(t, options, again)
		for _, argument := range options.Arguments {
			name, _, _ := strings.Cut(argument, "=")
			isAllowed := func(known option) bool { return "--"+known.long == name && known.refusal == "" }
			assert.True(t, slices.ContainsFunc(optionsOf(program), isAllowed), argument)
		}
	})
}

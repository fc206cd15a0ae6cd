package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/testing/usersfiles"
)

// notOffered matches the faults of what statehook does not have.
var notOffered = regexp.MustCompile(`statehook runs no plugins`)

// notMoved matches the reasons for which a file that converts has no replica.
var notMoved = regexp.MustCompile(
	`no Cluster of CloudNativePG's|choose one|needs its source's image|a replica cluster is not moved`)

// The folder may have a file refused.txt. Each line of it has the name of a file that must fail, and then the reason.
func TestUsersFilesConvertAndRender(t *testing.T) {
	files := usersfiles.All(t)
	refused, _ := os.ReadFile(filepath.Join(os.Getenv(usersfiles.Variable), "refused.txt"))
	counts := map[string]int{}
	for _, file := range files {
		t.Run(file.Name, func(t *testing.T) {
			converted, notes, err := execute(t, "", "convert", "-f", file.Path)
			switch {
			case strings.Contains("\n"+string(refused), "\n"+file.Name+" "):
				require.Error(t, err, "refused.txt lists it")
				counts["refused as listed"]++
				t.Log(err)
			case err != nil:
				for _, fault := range strings.Split(err.Error(), "\n")[1:] {
					require.Regexp(t, notOffered, fault, err)
				}
				require.Regexp(t, notOffered, err)
				counts["not offered"]++
				t.Log(err)
			default:
				assert.NotContains(t, notes, "could not be edited in place")
				requireConvertsToItself(t, converted)
				_, _, err := execute(t, usersfiles.FillVariables(converted), "render", "-f", "-")
				require.NoError(t, err)
				counts["converted and rendered"]++
				if requireMovesOrSaysWhy(t, file.Path) {
					counts["also moved"]++
				}
			}
		})
	}
	t.Logf("%d files: %v", len(files), counts)
}

func requireConvertsToItself(t *testing.T, converted string) {
	t.Helper()
	again, _, err := execute(t, converted, "convert", "-f", "-")
	require.NoError(t, err)
	require.Equal(t, converted, again)
}

func requireMovesOrSaysWhy(t *testing.T, path string) (isMoved bool) {
	t.Helper()
	moved, notes, err := execute(t, "", "convert", "-f", path, "--move-to", "moved")
	if err != nil {
		require.Regexp(t, notMoved, err)
		return false
	}
	assert.NotContains(t, notes, "could not be edited in place")
	requireConvertsToItself(t, moved)
	_, _, err = execute(t, usersfiles.FillVariables(moved), "render", "-f", "-")
	require.NoError(t, err)
	return true
}

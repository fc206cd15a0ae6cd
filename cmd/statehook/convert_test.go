package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/testing/manual"
)

const shop = "cloudnativepg/shop.yaml"

func TestConvertPrintsWhatRendersAndTellsTheChangesApart(t *testing.T) {
	converted, notes, err := execute(t, "", "convert", "-f", examples+shop)
	require.NoError(t, err)
	assert.Contains(t, converted, "size: 20Gi # enough for two years\n")
	assert.Contains(t, notes, examples+shop+":23: warning: ScheduledBackup shop: spec.schedule: ")
	requireConvertsToItself(t, converted)

	steps, _, err := execute(t, converted, "render", "-f", "-", "--steps")
	require.NoError(t, err)
	assert.Contains(t, steps, "Pod/shop-3")

	piped, _, err := execute(t, example(t, shop), "convert", "-f", "-")
	require.NoError(t, err)
	assert.Equal(t, converted, piped)
}

func TestTheManualShowsWhatConvertSays(t *testing.T) {
	t.Chdir(examples + "cloudnativepg")
	_, notes, err := execute(t, "", "convert", "-f", "shop.yaml")
	require.NoError(t, err)
	shown := 0
	for line := range strings.Lines(manual.Pages(t)["docs/cloudnativepg.md"]) {
		if strings.HasPrefix(line, "shop.yaml:") {
			assert.Contains(t, notes, line)
			shown++
		}
	}
	assert.Positive(t, shown)
}

func TestConvertPrintsNothingIfOneFileFails(t *testing.T) {
	const unknown = "{apiVersion: postgresql.cnpg.io/v1, kind: Widget, metadata: {name: p}}"
	for file, want := range map[string]string{
		"-":           `<stdin>:1: Widget p: kind: statehook has no kind "Widget"`,
		"absent.yaml": "absent.yaml: no such file",
		examples:      "is a directory",
	} {
		stdout, _, err := execute(t, unknown, "convert", "-f", examples+shop, file)
		require.ErrorContains(t, err, want)
		assert.Empty(t, stdout)
	}
}

func TestAnObjectStoreAloneRendersToNothing(t *testing.T) {
	const store = "{apiVersion: statehook.dev/v1alpha1, kind: ObjectStore, metadata: {name: o}, " +
		"spec: {configuration: {destinationPath: 's3://b/', s3Credentials: {inheritFromIAMRole: true}}}}"
	stdout, _, err := execute(t, store, "render", "-f", "-")
	require.NoError(t, err)
	assert.Empty(t, stdout)
	_, _, err = execute(t, store, "render", "-f", "-", "--request")
	assert.ErrorContains(t, err, "there is no request")
}

func TestTheReplicaOfARunningClusterRenders(t *testing.T) {
	moved, _, err := execute(t, "", "convert", "-f", examples+"cloudnativepg/shop.yaml", "--move-to", "store")
	require.NoError(t, err)
	children, _, err := execute(t, moved, "render", "-f", "-")
	require.NoError(t, err)
	assert.Contains(t, children, "name: store-rw")

	stdout, _, err := execute(t, moved, "convert", "-f", "-", "--move-to", "")
	require.ErrorContains(t, err, `--move-to: "" cannot be a Cluster's name`)
	assert.Empty(t, stdout)
}

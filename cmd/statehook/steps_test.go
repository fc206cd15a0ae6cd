package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// review returns the steps and the conditions for an edit of an example. The edits are pairs of old and new text.
func review(t *testing.T, name string, edits ...string) (steps, conditions string) {
	t.Helper()
	edited := strings.NewReplacer(edits...).Replace(example(t, name))
	steps, conditions, err := execute(t, edited, "render", "--steps", "--from", examples+name, "-f", "-")
	require.NoError(t, err)
	return steps, conditions
}

func TestRenderTellsTheSteps(t *testing.T) {
	stdout, stderr, err := execute(t, example(t, "database.yaml"), "render", "--steps", "-f", "-")
	require.NoError(t, err)
	assert.Equal(t, `1. Database/orders
     create Secret/orders-postgres
   # Waiting for the Secret orders-postgres, whose password is used once it is stored.
2. Database/orders
     update Secret/orders-postgres
         + metadata.annotations.statehook.dev/provisioned: "true"
         + metadata.annotations.statehook.dev/provisioned-at: "server/default/orders"
`, stdout)
	assert.Contains(t, stderr, "Database/orders: Ready=True")
}

func TestStepsOfAChangeNameEachFieldAndEachRestart(t *testing.T) {
	steps, _ := review(t, "cluster.yaml", "size: 1Gi", "size: 2Gi")
	assert.Contains(t, steps,
		"update PersistentVolumeClaim/pg-1-wal\n         ~ spec.resources.requests.storage: \"1Gi\" -> \"2Gi\"\n")
	assert.NotContains(t, steps, "delete")
	assert.NotContains(t, steps, "create")

	steps, _ = review(t, "cluster.yaml", "postgres:17", "postgres:17.2")
	assert.Regexp(t, `(?s)delete Pod/pg-1.*create Pod/pg-1\n`+
		` +~ spec.containers\[postgres\].image: "postgres:17" -> "postgres:17.2"\n`, steps)

	steps, _ = review(t, "cinder.yaml", "\n  api:", "\n  extraConfig: {DEFAULT: {quota_volumes: '5'}}\n  api:")
	assert.Regexp(t, `create ConfigMap/cinder-config-\w+\n +\+ data.cinder.conf\[DEFAULT\]quota_volumes: "5"\n`, steps)

	steps, _ = review(t, "cluster.yaml")
	assert.Equal(t, "# No child changes.\n", steps)
}

func TestStepsShowNoValueOfASecret(t *testing.T) {
	steps, _ := review(t, "cinder.yaml", "replace-this-password", "hunter2")
	assert.Contains(t, steps, "update Secret/cinder-db-connection\n         ~ data.connection\n")
}

func TestStepsWarnOfWhatIsLostOrLeftUndone(t *testing.T) {
	steps, _ := review(t, "cluster.yaml", "\n  storage:\n    size: 1Gi",
		"\n  storage:\n    size: 1Gi\n    replace: true\n    storageClass: fast")
	assert.Contains(t, steps, "delete PersistentVolumeClaim/pg-1\n         ! its data goes with it\n")

	_, conditions := review(t, "cluster.yaml", "size: 1Gi", "size: 900Mi")
	assert.Contains(t, conditions, "Cluster/pg: VolumesSized=False (ShrinkSkipped)")

	args := []string{
		"render", "--steps",
		"--from", examples + "database-on-cluster.yaml", "-f", examples + "cluster.yaml",
	}
	steps, _, err := execute(t, "", args...)
	require.NoError(t, err)
	assert.NotContains(t, steps, "finalize")
	steps, _, err = execute(t, "", append(args, "--prune")...)
	require.NoError(t, err)
	assert.Contains(t, steps,
		"finalize Database/orders\n         ! its data goes with it, as its deletionPolicy is Delete\n")
}

func TestStepsShowAMajorUpgrade(t *testing.T) {
	steps, conditions := review(t, "cluster.yaml", "postgres:17", "postgres:18")
	assert.Regexp(t, `(?s)create Job/pg-101-major-upgrade.*create Pod/pg-101.*delete Pod/pg-1\n`, steps)
	assert.NotContains(t, steps, "delete PersistentVolumeClaim/pg-1\n")
	assert.Contains(t, conditions, "Ready=True")
}

func TestPruningANamespaceNamesTheVolumesThatGoWithIt(t *testing.T) {
	namespace := "---\n{apiVersion: v1, kind: Namespace, metadata: {name: demo}}\n---\n"
	steps, _, err := execute(t, namespace+example(t, "cluster.yaml"),
		"render", "--steps", "--prune", "--from", "-", "-f", examples+"cluster.yaml")
	require.NoError(t, err)
	assert.Contains(t, steps, "# You delete Namespace/demo.\n")
	assert.Contains(t, steps, "! Kubernetes deletes PersistentVolumeClaim/pg-1-wal, and its data.\n")
}

func TestAChangeMayRemoveALabelOrStartFromNothing(t *testing.T) {
	_, conditions := review(t, "database.yaml", `statehook.dev/server: "true"`, "other: label")
	assert.Contains(t, conditions, "ServerSecretMissing")

	steps, _, err := execute(t, "", "render", "--steps", "--from", "-", "-f", examples+"cluster.yaml")
	require.NoError(t, err)
	assert.Contains(t, steps, "create Job/pg-1-initdb")
}

func TestAChangeThatIsRefusedFails(t *testing.T) {
	from := []string{"render", "--steps", "--from", examples + "cluster.yaml", "-f", "-"}
	_, _, err := execute(t, strings.Replace(example(t, "cluster.yaml"), "postgres:17", "postgres:16", 1), from...)
	require.ErrorContains(t, err, "spec.imageName")
	withoutMethod := strings.Replace(example(t, "backup.yaml"), "method: volumeSnapshot", "", 1)
	_, _, err = execute(t, withoutMethod, "render", "--from", examples+"backup.yaml", "-f", "-")
	require.ErrorContains(t, err, "Backup/snapped: spec.method cannot be changed")
	_, _, err = execute(t, "", "render", "--prune", "-f", examples+"cluster.yaml")
	require.ErrorContains(t, err, "--prune needs --from")
	_, _, err = execute(t, "", "render", "--from", "-", "-f", "-")
	require.ErrorContains(t, err, "not for both")
}

func TestStepsOfManifestsWithoutAParentNameWhatIsPruned(t *testing.T) {
	store, _, _ := strings.Cut(example(t, "object-store.yaml"), "---\n")
	to := filepath.Join(t.TempDir(), "store.yaml")
	require.NoError(t, os.WriteFile(to, []byte(store), 0o600))
	from := store + "---\n{apiVersion: v1, kind: Secret, metadata: {name: keys, namespace: demo}}"

	steps, _, err := execute(t, from, "render", "--steps", "--prune", "--from", "-", "-f", to)
	require.NoError(t, err)
	assert.Equal(t, "# You delete Secret/keys in demo.\n", steps)
}

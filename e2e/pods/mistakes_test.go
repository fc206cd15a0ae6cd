//go:build e2e

package pods

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/statehook/statehook/e2e/kube"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/backup"
)

func TestFullMistakesAreNamedAndCanBeCorrected(t *testing.T) {
	t.Parallel()
	c := newNamespace(t, "mistakes")
	edit := func(spec string) { c.Kubectl(t, "patch", "pgc/pg", "--type", "merge", "-p", `{"spec": `+spec+`}`) }

	t.Log("A Cluster without an image follows a corrected class")
	c.Apply(t, `
apiVersion: statehook.dev/v1alpha1
kind: Cluster
metadata: {name: pg}
spec: {storage: {size: 512Mi, storageClass: typo}}`)
	c.AwaitReason(t, clusters, "pg", "StorageClassMissing")
	edit(`{"storage": {"storageClass": null}}`)
	c.AwaitReady(t, clusters, "pg")
	running := kube.Await(t, c, mc.Pods, "pg-1").UID

	t.Log("Its Pod stays while the next would lack a volume or a PriorityClass")
	edit(`{"walStorage": {"size": "512Mi", "storageClass": "typo"}}`)
	c.AwaitReason(t, clusters, "pg", "StorageClassMissing")
	edit(`{"walStorage": {"storageClass": null}, "priorityClassName": "typo"}`)
	assert.Contains(t, c.AwaitReason(t, clusters, "pg", "ReferenceMissing"), "PriorityClass typo")
	assert.Equal(t, running, kube.Await(t, c, mc.Pods, "pg-1").UID)
	edit(`{"priorityClassName": "system-cluster-critical"}`)
	c.AwaitReady(t, clusters, "pg")
	assert.NotEqual(t, running, kube.Await(t, c, mc.Pods, "pg-1").UID)
}

func TestFullABackupOutlastsAnOutageOfItsStore(t *testing.T) {
	t.Parallel()
	c := newNamespace(t, "outage")
	c.Apply(t, fmt.Sprintf(`
apiVersion: statehook.dev/v1alpha1
kind: Cluster
metadata: {name: pg}
spec: {imageName: %s, storage: {size: 1Gi}, backup: {barmanObjectStore: %s}}`,
		image("statehook-postgres:17"), startS3(t, c)))
	c.AwaitReady(t, clusters, "pg")

	c.Kubectl(t, "patch", "service/s3", "-p", `{"spec": {"selector": {"away": "true"}}}`)
	c.Apply(t, backupOfPG("patient", "method: barmanObjectStore"))
	cause := c.AwaitReason(t, backup.Type.Resource, "patient", "Retrying")
	assert.Contains(t, cause, "s3://backups/pg at http://s3:8333")
	c.Kubectl(t, "patch", "service/s3", "-p", `{"spec": {"selector": {"away": null}}}`)
	awaitBackupStatus(t, c, "patient")
}

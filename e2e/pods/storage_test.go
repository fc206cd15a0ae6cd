//go:build e2e

package pods

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/e2e/kube"
	"github.com/statehook/statehook/internal/service/foreign"
	mc "github.com/statehook/statehook/metacontroller"
)

var storageVolumes = mc.NewType[corev1.PersistentVolume](mc.Resource{
	APIVersion:    "v1",
	Kind:          "PersistentVolume",
	Plural:        "persistentvolumes",
	ClusterScoped: true,
})

const storageClaim = `
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: %s}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: %s}}
`

const storagePod = `
apiVersion: v1
kind: Pod
metadata: {name: %s}
spec:
  terminationGracePeriodSeconds: 1
  securityContext: {runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000, seccompProfile: {type: RuntimeDefault}}
  containers:
    - name: shell
      image: %s
      command: [sleep, "3600"]
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
      volumeMounts: [{name: data, mountPath: /data}]
  volumes: [{name: data, %s}]
`

func TestStorageFillsUpAndGrows(t *testing.T) {
	c := newStorageNamespace(t)
	c.Apply(t, fmt.Sprintf(storageClaim, "data", "32Mi"))
	c.Apply(t, fmt.Sprintf(storagePod, "writer", image("busybox:1"), "persistentVolumeClaim: {claimName: data}"))
	const write = "dd if=/dev/zero of=/data/file bs=1M count=40"
	require.NoError(t, storageShell(t, c, "writer", "touch /data/old"))
	require.ErrorContains(t, storageShell(t, c, "writer", write), "No space left on device")

	c.Apply(t, fmt.Sprintf(storageClaim, "data", "64Mi"))
	claim := kube.Await(t, c, mc.Claims, "data", func(claim *corev1.PersistentVolumeClaim) bool {
		return claim.Status.Capacity.Storage().String() == "64Mi"
	})
	require.NoError(t, storageShell(t, c, "writer", write+" && test -e /data/old"))
	require.Equal(t, "64Mi", kube.Await(t, c, storageVolumes, claim.Spec.VolumeName).Spec.Capacity.Storage().String())
}

func TestStorageSnapshotsOneMoment(t *testing.T) {
	c := newStorageNamespace(t)
	c.Apply(t, fmt.Sprintf(storageClaim, "copy", "64Mi")+
		"  dataSource: {apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: moment}")
	c.Apply(t, fmt.Sprintf(storageClaim, "data", "64Mi"))
	c.Apply(t, fmt.Sprintf(storagePod, "writer", image("busybox:1"), "persistentVolumeClaim: {claimName: data}"))
	// Both files get each number. The ballast is copied between them, whichever comes first.
	require.NoError(t, storageShell(t, c, "writer",
		`cd /data; touch a; dd if=/dev/urandom of=ballast bs=1M count=20; touch b
		(while [ ! -e stop ]; do echo $((i += 1)) >>a; echo $i >>b; done) >/dev/null 2>&1 &`))
	require.Equal(t, corev1.ClaimPending, kube.Await(t, c, mc.Claims, "copy").Status.Phase)

	c.Apply(t, `{"apiVersion": "snapshot.storage.k8s.io/v1", "kind": "VolumeSnapshot", `+
		`"metadata": {"name": "moment"}, "spec": {"source": {"persistentVolumeClaimName": "data"}}}`)
	kube.Await(t, c, foreign.Snapshots, "moment", func(snapshot *foreign.VolumeSnapshot) bool {
		return snapshot.Status.ReadyToUse
	})
	require.NoError(t, storageShell(t, c, "writer", "touch /data/stop"))
	c.Apply(t, fmt.Sprintf(storagePod, "reader", image("busybox:1"), "persistentVolumeClaim: {claimName: copy}"))
	require.NoError(t, storageShell(t, c, "reader",
		`cd /data; set -ex; test ! -e stop; test -s b; `+
			`case $(($(wc -l <a) - $(wc -l <b))) in 0 | 1) ;; *) false ;; esac`))
}

func TestStorageBindsOtherClasses(t *testing.T) {
	c := newStorageNamespace(t)
	claim := func(size string) string {
		return fmt.Sprintf(storageClaim, "data", size) + "  storageClassName: fixed\n  volumeAttributesClassName: fast"
	}
	c.Apply(t, claim("1Mi"))
	kube.Await(t, c, mc.Claims, "data", func(claim *corev1.PersistentVolumeClaim) bool {
		return claim.Status.Phase == corev1.ClaimBound
	})
	_, err := c.Try(t.Context(), claim("2Mi"), "apply", "-f", "-")
	require.ErrorContains(t, err, "must support resize")
}

func TestStorageFollowsReclaimPolicy(t *testing.T) {
	c := newStorageNamespace(t)
	bind := func(name string) string {
		c.Apply(t, fmt.Sprintf(storageClaim, name, "1Mi"))
		return kube.Await(t, c, mc.Claims, name, func(claim *corev1.PersistentVolumeClaim) bool {
			return claim.Status.Phase == corev1.ClaimBound
		}).Spec.VolumeName
	}
	retained, deleted := bind("retained"), bind("deleted")
	c.Kubectl(t, "patch", "pv", retained, "-p", `{"spec": {"persistentVolumeReclaimPolicy": "Retain"}}`)
	released := func(volume *corev1.PersistentVolume) bool { return volume.Status.Phase == corev1.VolumeReleased }
	c.Kubectl(t, "delete", "pvc", "retained")
	kube.Await(t, c, storageVolumes, retained, released)

	// Volumes are handled in order, so once this one is gone the other has had its turn.
	c.Kubectl(t, "delete", "pvc", "deleted")
	c.AwaitGone(t, storageVolumes.Resource, deleted)
	c.Kubectl(t, "patch", "pv", retained, "-p", `{"spec": {"persistentVolumeReclaimPolicy": "Delete"}}`)
	c.AwaitGone(t, storageVolumes.Resource, retained)
}

func TestStorageSharesExports(t *testing.T) {
	c := newStorageNamespace(t)
	mount := func(pod, server, share string, readOnly bool) {
		source := fmt.Sprintf("csi: {driver: nfs.csi.k8s.io, readOnly: %t, volumeAttributes: {server: %s, share: %s}}",
			readOnly, server, share)
		c.Apply(t, fmt.Sprintf(storagePod, pod, image("busybox:1"), source))
	}
	share := "/" + c.Namespace
	mount("writer", "a.test", share, false)
	mount("reader", "a.test", share, true)
	mount("other-share", "a.test", share+"-other", false)
	mount("other-server", "b.test", share, false)

	require.NoError(t, storageShell(t, c, "writer", "echo hello >/data/file"))
	require.NoError(t, storageShell(t, c, "reader", "grep hello /data/file"))
	require.ErrorContains(t, storageShell(t, c, "reader", "touch /data/file"), "Read-only file system")
	require.NoError(t, storageShell(t, c, "other-share", "test ! -e /data/file"))
	require.NoError(t, storageShell(t, c, "other-server", "test ! -e /data/file"))
}

// newStorageNamespace skips the test on a cluster with real storage, of which it would prove nothing.
func newStorageNamespace(t *testing.T) *kube.Client {
	t.Helper()
	t.Parallel()
	c := newNamespace(t, "storage")
	if !strings.Contains(c.Kubectl(t, "get", "storageclasses"), "e2e.statehook.test/disk") {
		t.Skip("this cluster does not use e2e/storage")
	}
	return c
}

// storageShell runs a script in a Pod, once that has started.
func storageShell(t *testing.T, c *kube.Client, pod, script string) error {
	t.Helper()
	kube.Await(t, c, mc.Pods, pod, func(pod *corev1.Pod) bool { return pod.Status.Phase == corev1.PodRunning })
	_, err := c.Try(t.Context(), "", "exec", pod, "--", "sh", "-c", script)
	return err
}

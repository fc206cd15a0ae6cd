//go:build e2e

package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

var snapshotResource = schema.GroupVersionResource{
	Group:    "snapshot.storage.k8s.io",
	Version:  "v1",
	Resource: "volumesnapshots",
}

func (p *provisioner) snapshotImage(namespace, name string) string {
	return filepath.Join(p.snapshotsDir, namespace+"_"+name+imageSuffix)
}

func isReady(snapshot *unstructured.Unstructured) bool {
	ready, _, _ := unstructured.NestedBool(snapshot.Object, "status", "readyToUse")
	return ready
}

// syncSnapshot takes a new snapshot of a volume of this node, or removes the copy of a deleted one.
func (p *provisioner) syncSnapshot(ctx context.Context, namespace, name string) error {
	image := p.snapshotImage(namespace, name)
	client := p.snapshots.Namespace(namespace)
	snapshot, err := client.Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return os.RemoveAll(image)
	}
	if err != nil || isReady(snapshot) {
		return err
	}
	claim, _, _ := unstructured.NestedString(snapshot.Object, "spec", "source", "persistentVolumeClaimName")
	source, err := p.volumeOf(ctx, namespace, claim)
	if err != nil || !p.owns(source) {
		return err
	}
	if err := os.MkdirAll(p.snapshotsDir, 0o755); err != nil {
		return err
	}
	if err := p.disk(source.Name).copyTo(ctx, image); err != nil {
		return err
	}
	// The UID keeps this status off a namesake that was made in the meantime.
	status := fmt.Appendf(nil, `[{"op": "test", "path": "/metadata/uid", "value": %q},
		{"op": "add", "path": "/status", "value": {"readyToUse": true, "creationTime": %q, "restoreSize": %q}}]`,
		snapshot.GetUID(), time.Now().UTC().Format(time.RFC3339), source.Spec.Capacity.Storage())
	_, err = client.Patch(ctx, name, types.JSONPatchType, status, metav1.PatchOptions{}, "status")
	return err
}

func (p *provisioner) volumeOf(ctx context.Context, namespace, claimName string) (*corev1.PersistentVolume, error) {
	claim, err := p.core.PersistentVolumeClaims(namespace).Get(ctx, claimName, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	if claim.Status.Phase != corev1.ClaimBound {
		return nil, fmt.Errorf("the claim %s is not bound", claimName)
	}
	return p.core.PersistentVolumes().Get(ctx, claim.Spec.VolumeName, metav1.GetOptions{})
}

// copySource copies a claim's snapshot, or the volume on this node that it is a clone of. It fails while that
// cannot be used.
func (p *provisioner) copySource(ctx context.Context, claim *corev1.PersistentVolumeClaim, image string) error {
	source := claim.Spec.DataSource
	if source.Kind == "PersistentVolumeClaim" {
		original, err := p.volumeOf(ctx, claim.Namespace, source.Name)
		if err != nil {
			return err
		}
		return p.disk(original.Name).copyTo(ctx, image)
	}
	snapshot, err := p.snapshots.Namespace(claim.Namespace).Get(ctx, source.Name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if !isReady(snapshot) {
		return fmt.Errorf("the snapshot %s is not ready", source.Name)
	}
	return copyImage(ctx, p.snapshotImage(claim.Namespace, source.Name), image)
}

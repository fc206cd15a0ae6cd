//go:build e2e

package main

import (
	"cmp"
	"context"
	"path/filepath"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	storageclient "k8s.io/client-go/kubernetes/typed/storage/v1"
	"k8s.io/client-go/rest"
)

const (
	provisionerName = "e2e.statehook.test/disk"
	// Kubernetes hands a claim to a provisioner with the first, and leaves it a volume to delete with the second.
	claimProvisioner  = "volume.kubernetes.io/storage-provisioner"
	volumeProvisioner = "pv.kubernetes.io/provisioned-by"
	// The scheduler names a claim's node with this. A claim that is bound at once has none, and goes to the first.
	selectedNode = "volume.kubernetes.io/selected-node"
	firstNode    = "node-1"
)

// provisioner gives each claim on its node a disk of the size that it asks for.
type provisioner struct {
	core      coreclient.CoreV1Interface
	classes   storageclient.StorageClassInterface
	snapshots dynamic.NamespaceableResourceInterface

	node, disksDir, snapshotsDir string
}

func newProvisioner(config *rest.Config, node, disksDir, snapshotsDir string) (*provisioner, error) {
	core, err := coreclient.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	storage, err := storageclient.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	untyped, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	return &provisioner{
		core:         core,
		snapshots:    untyped.Resource(snapshotResource),
		classes:      storage.StorageClasses(),
		node:         node,
		disksDir:     disksDir,
		snapshotsDir: snapshotsDir,
	}, nil
}

func (p *provisioner) disk(volume string) disk { return disk(filepath.Join(p.disksDir, volume)) }

// owns is true of the volumes that this node has made.
func (p *provisioner) owns(volume *corev1.PersistentVolume) bool {
	return volume.Spec.Local != nil && volume.Spec.Local.Path == string(p.disk(volume.Name))
}

func (p *provisioner) isAskedFor(claim *corev1.PersistentVolumeClaim) bool {
	node := cmp.Or(claim.Annotations[selectedNode], firstNode)
	return claim.Annotations[claimProvisioner] == provisionerName && node == p.node
}

func (p *provisioner) syncClaim(ctx context.Context, namespace, name string) error {
	claim, err := p.core.PersistentVolumeClaims(namespace).Get(ctx, name, metav1.GetOptions{})
	switch {
	case err != nil:
		return ignore(err, apierrors.IsNotFound)
	case claim.Spec.VolumeName == "" && p.isAskedFor(claim):
		return p.provision(ctx, claim)
	case claim.Status.Phase == corev1.ClaimBound && asksForMore(claim):
		return p.grow(ctx, claim)
	}
	return nil
}

func asksForMore(claim *corev1.PersistentVolumeClaim) bool {
	requested := claim.Spec.Resources.Requests.Storage()
	return requested.Cmp(*claim.Status.Capacity.Storage()) > 0
}

func (p *provisioner) provision(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	name := "pvc-" + string(claim.UID)
	_, err := p.core.PersistentVolumes().Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		err = p.makeVolume(ctx, name, claim)
	}
	if err != nil || claim.Spec.VolumeAttributesClassName == nil {
		return err
	}
	// Only CSI volumes may have an attributes class, and Kubernetes compares it unless the claim names its volume.
	claim.Spec.VolumeName = name
	_, err = p.core.PersistentVolumeClaims(claim.Namespace).Update(ctx, claim, metav1.UpdateOptions{})
	return err
}

// makeVolume makes a local volume, since the kubelet applies fsGroup to those and not to a hostPath.
func (p *provisioner) makeVolume(ctx context.Context, name string, claim *corev1.PersistentVolumeClaim) error {
	class, err := p.classes.Get(ctx, *claim.Spec.StorageClassName, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if err := p.makeDisk(ctx, p.disk(name), claim); err != nil {
		return err
	}
	size := claim.Spec.Resources.Requests.Storage()
	onNode := corev1.NodeSelectorRequirement{
		Key:      corev1.LabelHostname,
		Operator: corev1.NodeSelectorOpIn,
		Values:   []string{p.node},
	}
	_, err = p.core.PersistentVolumes().Create(ctx, &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{volumeProvisioner: provisionerName}},
		Spec: corev1.PersistentVolumeSpec{
			PersistentVolumeSource: corev1.PersistentVolumeSource{
				Local: &corev1.LocalVolumeSource{Path: string(p.disk(name))},
			},
			Capacity:    corev1.ResourceList{corev1.ResourceStorage: *size},
			AccessModes: claim.Spec.AccessModes,
			ClaimRef: &corev1.ObjectReference{
				APIVersion: "v1",
				Kind:       "PersistentVolumeClaim",
				Namespace:  claim.Namespace,
				Name:       claim.Name,
				UID:        claim.UID,
			},
			StorageClassName:              class.Name,
			PersistentVolumeReclaimPolicy: *class.ReclaimPolicy,
			NodeAffinity: &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{
				NodeSelectorTerms: []corev1.NodeSelectorTerm{
					{MatchExpressions: []corev1.NodeSelectorRequirement{onNode}},
				},
			}},
		},
	}, metav1.CreateOptions{})
	return err
}

// makeDisk starts afresh, since an earlier attempt may have left a part.
func (p *provisioner) makeDisk(ctx context.Context, target disk, claim *corev1.PersistentVolumeClaim) error {
	if err := target.remove(); err != nil {
		return err
	}
	bytes := claim.Spec.Resources.Requests.Storage().Value()
	if claim.Spec.DataSource == nil {
		return target.format(ctx, bytes)
	}
	if err := p.copySource(ctx, claim, target.image()); err != nil {
		return err
	}
	return target.restore(ctx, bytes)
}

// grow reports the new size last, so that whoever sees it on the claim can use the space.
func (p *provisioner) grow(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	volume, err := p.core.PersistentVolumes().Get(ctx, claim.Spec.VolumeName, metav1.GetOptions{})
	if err != nil || !p.owns(volume) {
		return err
	}
	size := claim.Spec.Resources.Requests.Storage()
	if size.Cmp(*volume.Spec.Capacity.Storage()) > 0 {
		if err := p.disk(volume.Name).grow(ctx, size.Value()); err != nil {
			return err
		}
		volume.Spec.Capacity[corev1.ResourceStorage] = *size
		if _, err := p.core.PersistentVolumes().Update(ctx, volume, metav1.UpdateOptions{}); err != nil {
			return err
		}
	}
	claim.Status.Capacity = volume.Spec.Capacity
	_, err = p.core.PersistentVolumeClaims(claim.Namespace).UpdateStatus(ctx, claim, metav1.UpdateOptions{})
	return err
}

// syncVolume deletes a volume whose claim is gone, unless its policy is to retain it.
func (p *provisioner) syncVolume(ctx context.Context, _, name string) error {
	volume, err := p.core.PersistentVolumes().Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return ignore(err, apierrors.IsNotFound)
	}
	if !p.owns(volume) || volume.Status.Phase != corev1.VolumeReleased ||
		volume.Spec.PersistentVolumeReclaimPolicy != corev1.PersistentVolumeReclaimDelete {
		return nil
	}
	if err := p.disk(name).remove(); err != nil {
		return err
	}
	return ignore(p.core.PersistentVolumes().Delete(ctx, name, metav1.DeleteOptions{}), apierrors.IsNotFound)
}

// ignore returns nil in place of a harmless error.
func ignore(err error, harmless func(error) bool) error {
	if harmless(err) {
		return nil
	}
	return err
}

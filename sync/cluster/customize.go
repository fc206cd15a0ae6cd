package cluster

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/foreign"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
)

// Customize relates what the spec refers to, and the names that new children may need, so that a
// stranger who has one is noticed.
func (Settings) Customize(cluster *v1alpha1.Cluster) []mc.Rule {
	name, namespace := cluster.Name, cluster.Namespace
	references := observe.References(cluster.Spec.References())
	uses := []v1alpha1.ReferenceUse{
		v1alpha1.UsedByInstances,
		v1alpha1.UsedByBootstrap,
		v1alpha1.UsedAsLogin,
		v1alpha1.UsedByHooks,
	}

	secrets := append(objectNames(references.Secrets(uses...)),
		names.AppSecret(name),
		names.SuperuserSecret(name),
		names.AdminSecret(name),
		names.CASecret(name),
		names.ServerSecret(name),
		names.ReplicationSecret(name),
		names.InputSecret(name))
	for _, external := range cluster.Spec.ExternalClusters {
		// A Subscription may name any of them as its publisher.
		secrets = append(secrets, objectNames(external.SecretRefs())...)
	}
	configMaps := append(objectNames(references.ConfigMaps(uses...)),
		names.ConfigMap(name),
		names.BackupSource(name),
		names.Answers(name),
		BackupCatalogName(name))
	services := []string{
		names.WriteService(name),
		names.ReadOnlyService(name),
		names.ReadService(name),
		names.AnyService(name),
	}
	services = append(services, cluster.Spec.AdditionalServiceNames()...)
	if cluster.Spec.Restore != nil {
		services = append(services, names.StagedService(name))
	}
	claims, jobs, pods := instanceChildNames(cluster)

	optional := slices.Concat(
		recoveryRules(cluster),
		restoreRules(cluster),
		objectStoreRules(cluster),
		podRules(cluster, references),
		catalogRules(cluster),
		podSelectorRules(cluster),
		podMonitorRules(cluster),
		nodeRules(cluster))
	return slices.Concat(optional, []mc.Rule{
		mc.StorageClasses.Labelled("", nil),
		mc.Claims.Named(namespace, claims...),
		mc.Secrets.Named(namespace, secrets...),
		mc.ConfigMaps.Named(namespace, configMaps...),
		mc.Services.Named(namespace, services...),
		mc.ServiceAccounts.Named(namespace, name),
		mc.Roles.Named(namespace, name),
		mc.RoleBindings.Named(namespace, name),
		mc.Budgets.Named(namespace, name, names.PrimaryBudget(name)),
		mc.Jobs.Named(namespace, jobs...),
		mc.Pods.Named(namespace, pods...),
		foreign.Snapshots.Labelled(namespace, map[string]string{contract.SnapshotOfLabel: mc.LabelValue(name)}),
	})
}

// instanceChildNames covers one instance more than the spec asks for, because a replacement is added before the
// instance that it replaces has gone.
func instanceChildNames(cluster *v1alpha1.Cluster) (claims, jobs, pods []string) {
	volumes := contract.Volumes(&cluster.Spec)
	roles := []string{names.BootstrapRole(&cluster.Spec.Bootstrap), names.JobJoin, names.JobSnapshotRecovery}
	count := min(int(*cluster.Spec.Instances), v1alpha1.MaxInstances) + 1
	for serial := 1; serial <= count; serial++ {
		instance := names.Instance(cluster.Name, serial)
		pods = append(pods, instance)
		for _, volume := range volumes {
			claims = append(claims, instance+volume.Suffix)
		}
		for _, role := range roles {
			jobs = append(jobs, names.Job(instance, role))
		}
	}
	return claims, jobs, pods
}

// recoveryRules relate the Backup and the snapshots that spec.bootstrap.recovery names.
func recoveryRules(cluster *v1alpha1.Cluster) []mc.Rule {
	switch recovery := cluster.Spec.Bootstrap.Recovery; {
	case recovery == nil:
	case recovery.Backup != nil:
		ofBackup := map[string]string{Backups.ParentLabel(): mc.LabelValue(recovery.Backup.Name)}
		return []mc.Rule{
			Backups.Named(cluster.Namespace, recovery.Backup.Name),
			foreign.Snapshots.Labelled(cluster.Namespace, ofBackup),
		}
	case recovery.VolumeSnapshots != nil:
		var snapshots []string
		for _, volume := range contract.Volumes(&cluster.Spec) {
			snapshots = append(snapshots, observe.SnapshotName(recovery.VolumeSnapshots, volume))
		}
		return []mc.Rule{foreign.Snapshots.Named(cluster.Namespace, snapshots...)}
	}
	return nil
}

// restoreRules relate the Backup that spec.restore names. Its snapshots are among the Cluster's own.
func restoreRules(cluster *v1alpha1.Cluster) []mc.Rule {
	restore := cluster.Spec.Restore
	if restore == nil || restore.Backup == nil {
		return nil
	}
	return []mc.Rule{Backups.Named(cluster.Namespace, restore.Backup.Name)}
}

// objectStoreRules relate the ObjectStores that the Cluster archives to, recovers from or follows.
//
// The rules cannot depend on what those say, so the Secrets that they name are among all of the namespace. Helm's
// records of its releases are left out, which are large and many.
func objectStoreRules(cluster *v1alpha1.Cluster) []mc.Rule {
	var stores []string
	spec := &cluster.Spec
	for _, plugin := range []*v1alpha1.Plugin{spec.ArchivePlugin(), spec.RecoveryPlugin(), spec.ReplicaPlugin()} {
		if plugin != nil && plugin.ObjectStoreName() != "" {
			stores = append(stores, plugin.ObjectStoreName())
		}
	}
	if len(stores) == 0 {
		return nil
	}
	secrets := mc.Secrets.Labelled(cluster.Namespace, nil)
	secrets.LabelSelector.MatchExpressions = []metav1.LabelSelectorRequirement{
		{Key: "owner", Operator: metav1.LabelSelectorOpNotIn, Values: []string{"helm"}},
	}
	return []mc.Rule{
		ObjectStores.Named(cluster.Namespace, stores...),
		secrets,
		// An ObjectStore's variables may name Secrets. See podRules.
		mc.PriorityClasses.Labelled("", nil),
	}
}

// podRules relate the objects that the spec names, and without which no Pod starts.
//
// They ask for the PriorityClasses whenever they ask for anything. No earlier statehook related that kind, so it
// tells a request that covers these objects from one whose rules Metacontroller has cached.
func podRules(cluster *v1alpha1.Cluster, references observe.References) []mc.Rule {
	spec := &cluster.Spec
	secrets := objectNames(references.Secrets(v1alpha1.UsedAsEnvironment))
	configMaps := objectNames(references.ConfigMaps(v1alpha1.UsedAsEnvironment))
	if spec.PriorityClassName == "" && spec.ServiceAccountName == "" && len(secrets) == 0 && len(configMaps) == 0 {
		return nil
	}
	return []mc.Rule{
		mc.PriorityClasses.Labelled("", nil),
		mc.ServiceAccounts.Named(cluster.Namespace, spec.ServiceAccountName),
		mc.Secrets.Named(cluster.Namespace, secrets...),
		mc.ConfigMaps.Named(cluster.Namespace, configMaps...),
	}
}

// nodeRules relate all Nodes or none, because the rules cannot depend on where the Pods are.
func nodeRules(cluster *v1alpha1.Cluster) []mc.Rule {
	if !observe.NeedsNodes(&cluster.Spec) {
		return nil
	}
	return []mc.Rule{mc.Nodes.Labelled("", nil)}
}

func objectNames(refs []v1alpha1.KeyRef) []string {
	var objects []string
	for _, ref := range refs {
		objects = append(objects, ref.Name)
	}
	return objects
}

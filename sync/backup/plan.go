package backup

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/pgpod"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
)

// startJob asks for the Job, or says what keeps it from starting.
func (p *planner) startJob() {
	source := p.sourceCluster()
	if source == nil || !p.methodWorks(source) {
		return
	}
	primary := p.primary(source)
	if primary == nil {
		return
	}
	plan := pgpod.BackupPlan{
		Name: p.backup.Name, Address: primary.Status.PodIP, System: pgpod.ReadReport(primary.Annotations).System,
		Store: source.Spec.Backup.BarmanObjectStore.Named(source.Name), Retention: source.Spec.Backup.RetentionPolicy,
	}
	mounted := cluster.MountedClaims(&primary.Spec)
	for _, volume := range pgpod.Volumes(&source.Spec) {
		name := primary.Name + volume.Suffix
		if mc.Claims.Related(p.Observed, p.backup.Namespace, name) == nil || !slices.Contains(mounted, name) {
			p.res.Wait(ConditionCompleted, "WaitingForVolume", "Waiting for the primary %s to use the PVC %s.", primary.Name, name)
			return
		}
		if p.backup.Spec.Method == v1alpha1.MethodSnapshot {
			plan.Snapshots = append(plan.Snapshots, p.planSnapshot(&source.Spec.Backup.VolumeSnapshot, volume, name))
		}
	}
	p.wantJob(p.Clusters.BackupPod(source, primary.Name, "backup"), primary.Spec.NodeName, &plan)
	p.res.Wait(ConditionCompleted, "Starting", "Waiting for the Job %s to be made.", childName(p.backup))
}

// sourceCluster returns a copy of the Cluster, with its defaults.
func (p *planner) sourceCluster() *v1alpha1.Cluster {
	name := p.backup.Spec.Cluster.Name
	related := cluster.Sources.Related(p.Observed, p.backup.Namespace, name)
	if related == nil || related.DeletionTimestamp != nil {
		p.res.Hold(ConditionCompleted, "ClusterMissing", "The Cluster %s does not exist in this namespace, or is being deleted. Create it.", name)
		return nil
	}
	if related.Unreadable {
		p.res.Hold(ConditionCompleted, "ClusterInvalid", "Correct the spec of the Cluster %s. Its own conditions name the fault.", name)
		return nil
	}
	source := &v1alpha1.Cluster{}
	err := json.Unmarshal([]byte(toJSON(&related.Cluster)), source)
	source.Default()
	if err := cmp.Or(err, api.JoinFaults(source.Validate())); err != nil {
		p.res.Hold(ConditionCompleted, "ClusterInvalid", "Correct the spec of the Cluster %s: %v", name, err)
		return nil
	}
	return source
}

func (p *planner) methodWorks(source *v1alpha1.Cluster) bool {
	spec := &source.Spec
	switch {
	case spec.Backup.BarmanObjectStore != nil:
		return true
	case p.backup.Spec.Method == v1alpha1.MethodObjectStore:
		p.res.Stall(ConditionCompleted, "NoObjectStore", "The method %s needs spec.backup.barmanObjectStore in the Cluster %s.", v1alpha1.MethodObjectStore, source.Name)
	case spec.WalStorage != nil || len(spec.Tablespaces) > 0:
		p.res.Stall(ConditionCompleted, "NoWALArchive", "The Cluster %s has several volumes. Their snapshots are of different moments, and only archived WAL "+
			"makes them consistent. Set its spec.backup.barmanObjectStore.", source.Name)
	default:
		return true
	}
	return false
}

// primary returns the primary's Pod once it runs with the Cluster's present spec, and so archives where that says.
func (p *planner) primary(source *v1alpha1.Cluster) *corev1.Pod {
	pods := mc.Pods.AllRelated(p.Observed, source.Namespace, map[string]string{pgpod.ClusterLabel: source.Name, pgpod.RoleLabel: pgpod.Primary})
	pods = slices.DeleteFunc(pods, func(pod *corev1.Pod) bool { return !mc.PodReady(pod) || pod.Status.PodIP == "" })
	if len(pods) != 1 || source.Status.ObservedGeneration != source.Generation ||
		pgpod.ReadReport(pods[0].Annotations).Applied != pods[0].Annotations[pgpod.InputAnnotation] {
		p.res.Wait(ConditionCompleted, "WaitingForPrimary", "Waiting for the Cluster %s to have a ready primary that runs with its present spec.", source.Name)
		return nil
	}
	return pods[0]
}

// planSnapshot names a snapshot like its claim, with the Backup in place of the instance.
func (p *planner) planSnapshot(classes *v1alpha1.SnapshotSettings, volume pgpod.Volume, claim string) pgpod.PlannedSnapshot {
	own := classes.TablespaceClassName[volume.Tablespace]
	if volume.Role == pgpod.WALVolume {
		own = classes.WalClassName
	}
	return pgpod.PlannedSnapshot{Name: p.backup.Name + volume.Suffix, Claim: claim, Class: cmp.Or(own, classes.ClassName), Role: volume.Role, Tablespace: volume.Tablespace}
}

// isOwnSnapshot reports whether [planner.planSnapshot] can give that name.
func (p *planner) isOwnSnapshot(name string) bool {
	suffix, own := strings.CutPrefix(name, p.backup.Name)
	return own && (suffix == "" || suffix == pgpod.WALSuffix || strings.HasPrefix(suffix, "-tbs-"))
}

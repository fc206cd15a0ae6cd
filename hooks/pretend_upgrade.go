package hooks

import (
	"cmp"
	"encoding/json"
	"hash/crc32"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/simulator"
)

// IsUpgradeJob reports whether an object is the Job of a major upgrade. [PretendManagers] completes that.
func IsUpgradeJob(object *simulator.Object) bool {
	return object.GetKind() == mc.Jobs.Kind && object.GetLabels()["cnpg.io/jobRole"] == "major-upgrade"
}

// specFileOf names the file with the spec of a plan's generation.
func specFileOf(configMap *simulator.Object, plan contract.Plan) string {
	files, _, _ := unstructured.NestedStringMap(configMap.Object, "data")
	return contract.SpecFileFor(plan.Generation, files)
}

// pretendUpgradeCutOver answers the order for a cut-over. A primary's WAL ends somewhere else each time that it stops.
func pretendUpgradeCutOver(plan contract.Plan, pod *simulator.Object, isPrimary bool, report *contract.Report) {
	if !plan.Upgrade.IsOn() {
		return
	}
	report.Upgrade = contract.UpgradeReport{Obeys: plan.Upgrade, WasPrimary: isPrimary}
	if isPrimary {
		position := uint64(crc32.ChecksumIEEE([]byte(plan.Upgrade.Token + annotation(pod, contract.InputAnnotation))))
		last := contract.ReadReport(pod.GetAnnotations()).Upgrade.Final
		report.Upgrade.Final = cmp.Or(last, contract.FinalCheckpoint{Timeline: 1, LSN: position + 1})
	}
}

// pretendUpgradeJobs passes the checks at once, and completes each Job when the primary has shut down for it.
func pretendUpgradeJobs(world *simulator.World) {
	for key, job := range world.All(mc.Jobs.Resource) {
		_, hasEnded, _ := unstructured.NestedSlice(job.Object, "status", "conditions")
		if !IsUpgradeJob(job) || hasEnded || !hasItsClaim(world, job) {
			continue
		}
		report := contract.ReadUpgradeJobReport(job.GetAnnotations())
		if report.Upgraded.IsKnown() {
			complete := []any{map[string]any{"type": "Complete", "status": "True"}}
			world.SetStatus(key, map[string]any{"succeeded": int64(1), "conditions": complete})
			continue
		}
		report = contract.UpgradeJobReport{Checked: true, Upgraded: finalCheckpointFor(world, job)}
		annotations := job.GetAnnotations()
		annotations[contract.UpgradeAnnotation] = report.String()
		if archive := nextArchive(world, job); archive != "" && annotations[contract.ArchiveAnnotation] == "" {
			annotations[contract.ArchiveAnnotation] = archive
		}
		world.Amend(key, func(job *simulator.Object) { job.SetAnnotations(annotations) })
	}
}

func instanceOf(job *simulator.Object) string { return job.GetLabels()["cnpg.io/instanceName"] }

func hasItsClaim(world *simulator.World, job *simulator.Object) bool {
	claim := world.Peek(simulator.KeyFor(mc.Claims.Resource, job.GetNamespace(), instanceOf(job)))
	return claim != nil && claim.GetDeletionTimestamp() == nil
}

func finalCheckpointFor(world *simulator.World, job *simulator.Object) contract.FinalCheckpoint {
	for key, pod := range world.All(mc.Pods.Resource) {
		isOfCluster := key.Namespace == job.GetNamespace() &&
			pod.GetLabels()[contract.ClusterLabel] == job.GetLabels()[contract.ClusterLabel]
		answer := contract.ReadReport(pod.GetAnnotations()).Upgrade
		if isOfCluster && answer.Obeys.Generation == contract.GenerationOf(instanceOf(job)) && answer.Final.IsKnown() {
			return answer.Final
		}
	}
	return contract.FinalCheckpoint{}
}

// nextArchive is "" for a Cluster without an archive.
func nextArchive(world *simulator.World, job *simulator.Object) string {
	cluster := job.GetLabels()[contract.ClusterLabel]
	configMap := world.Peek(simulator.KeyFor(mc.ConfigMaps.Resource, job.GetNamespace(), cluster+"-config"))
	if configMap == nil {
		return ""
	}
	var spec v1alpha1.ClusterSpec
	_ = json.Unmarshal([]byte(text(configMap, "data", contract.StagedSpecFile)), &spec)
	if spec.Backup.BarmanObjectStore == nil {
		return ""
	}
	return contract.UpgradedArchive(spec.Backup.BarmanObjectStore.Named(cluster).ServerName, spec.MajorVersion(), 1)
}

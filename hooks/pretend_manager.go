package hooks

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/handover"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/simulator"
	"github.com/statehook/statehook/sync/cluster"
)

// PretendManagers is a simulator actor that does what the managers in a Cluster's Pods would do.
func PretendManagers(world *simulator.World) {
	pretendInstances(world)
	pretendAdoption(world)
	pretendUpgradeJobs(world)
}

// pretendInstances has the started Pods of each Cluster follow the plan in that Cluster's ConfigMap.
func pretendInstances(world *simulator.World) {
	podsByConfigMap := map[simulator.Key][]*simulator.Object{}
	for key, pod := range world.All(mc.Pods.Resource) {
		if annotation(pod, contract.InputAnnotation) == "" || podPhase(pod) == corev1.PodPending {
			continue
		}
		name := pod.GetLabels()[contract.ClusterLabel] + "-config"
		configMap := simulator.KeyFor(mc.ConfigMaps.Resource, key.Namespace, name)
		podsByConfigMap[configMap] = append(podsByConfigMap[configMap], pod)
	}
	for key, configMap := range world.All(mc.ConfigMaps.Resource) {
		byGeneration := map[int][]*simulator.Object{}
		for _, pod := range podsByConfigMap[key] {
			generation := contract.GenerationOf(pod.GetName())
			byGeneration[generation] = append(byGeneration[generation], pod)
		}
		for _, generation := range slices.Sorted(maps.Keys(byGeneration)) {
			if managers, ok := readManagerInput(configMap, generation); ok {
				managers.run(world, byGeneration[generation])
			}
		}
	}
}

func (m *pretendedManagers) run(world *simulator.World, pods []*simulator.Object) {
	m.elect(pods)
	m.site = pretendSite(m.plan.Site, pods)
	for _, pod := range pods {
		m.publish(world, pod)
	}
}

// pretendedManagers are the managers of one generation of a Cluster.
type pretendedManagers struct {
	plan       contract.Plan
	specHash   string
	hasArchive bool

	// The election decides these. The roster is the replicas that stream from the primary.
	primary string
	roster  []string
	// site is the primary's report.
	site contract.SiteReport
}

// readManagerInput fails on a ConfigMap without a readable plan for the generation.
func readManagerInput(configMap *simulator.Object, generation int) (managers *pretendedManagers, ok bool) {
	var plan contract.Plan
	if json.Unmarshal([]byte(text(configMap, "data", contract.PlanFile)), &plan) != nil {
		return nil, false
	}
	plan, ok = plan.For(generation)
	if !ok {
		return nil, false
	}
	specFile := text(configMap, "data", specFileOf(configMap, plan))
	var spec struct {
		Backup v1alpha1.BackupSettings `json:"backup"`
	}
	_ = json.Unmarshal([]byte(specFile), &spec)
	return &pretendedManagers{
		plan:       plan,
		specHash:   contract.SpecHash(specFile),
		hasArchive: spec.Backup.BarmanObjectStore != nil,
	}, true
}

// elect keeps the present primary, unless the plan asks for a switchover.
func (m *pretendedManagers) elect(pods []*simulator.Object) {
	var candidates []string
	for _, pod := range pods {
		report := contract.ReadReport(pod.GetAnnotations())
		if !report.Diverged && !report.Retired {
			candidates = append(candidates, pod.GetName())
		}
		if contract.IsPrimary(pod.GetLabels()[contract.RoleLabel]) {
			m.primary = pod.GetName()
		}
	}
	switch {
	case m.primary == "" && len(candidates) > 0:
		m.primary = cmp.Or(m.plan.Stay, candidates[0])
	case m.primary == m.plan.Switchover.From && slices.Contains(candidates, m.plan.Switchover.To):
		m.primary = m.plan.Switchover.To
	}
	m.roster = slices.DeleteFunc(candidates, func(name string) bool {
		return name == m.primary || slices.Contains(m.plan.Retiring, name)
	})
}

// pretendedStopWAL is where the data of every stopped instance stands.
var pretendedStopWAL = contract.SnapshotWAL{FirstWAL: "000000010000000000000001", Start: 0x1000028, End: 0x1000029}

// publish writes a Pod's role and report.
func (m *pretendedManagers) publish(world *simulator.World, pod *simulator.Object) {
	role := contract.Replica
	if pod.GetName() == m.primary {
		role = contract.Primary
	}
	role = m.plan.Generation.Label(role)
	isFenced := m.plan.Fences(pod.GetName())
	labels := pod.GetLabels()
	labels[contract.RoleLabel] = role
	labels[contract.ShortRoleLabel] = role
	annotations := pod.GetAnnotations()
	report := m.nextReport(pod.GetName(), annotations)
	if stop := m.plan.Stopped; stop.Instance == pod.GetName() && stop.IsInForce(world.Now) {
		report.Streaming = false
		report.Stopped = &contract.StopReport{Stop: stop, WAL: pretendedStopWAL}
	}
	if isFenced {
		report.Streaming = false
		report.Fenced = true
	}
	pretendUpgradeCutOver(m.plan, pod, pod.GetName() == m.primary, &report)
	if role == contract.Primary {
		report.Logical = pretendLogical(world, pod)
	}
	annotations[contract.ReportAnnotation] = report.String()
	world.Amend(simulator.KeyOf(pod), func(pod *simulator.Object) {
		pod.SetLabels(labels)
		pod.SetAnnotations(annotations)
	})
}

// nextReport keeps what the Pod's last report said of the data and the archive.
func (m *pretendedManagers) nextReport(name string, annotations map[string]string) contract.Report {
	last := contract.ReadReport(annotations)
	retires := name != m.primary && slices.Contains(m.plan.Retiring, name)
	report := contract.Report{
		Protocol:     contract.Protocol,
		Capabilities: contract.Capabilities(),
		Applied:      annotations[contract.InputAnnotation],
		Spec:         m.specHash,
		System:       "1",
		Streaming:    slices.Contains(m.roster, name),
		Diverged:     last.Diverged,
		TooSmall:     last.TooSmall,
		Growth:       last.Growth,
		Retired:      last.Retired || retires,
	}
	if m.hasArchive {
		report.Archive = cmp.Or(last.Archive, &contract.ArchiveReport{Checked: true})
	}
	if name == m.primary {
		report.Roster = m.roster
		report.Timeline = m.timeline()
		report.Site = m.site
	}
	return report
}

// timeline is 0 in a replica cluster. So it is in a Cluster that has never been one and has had no restore, where
// nothing depends on it.
func (m *pretendedManagers) timeline() uint64 {
	if m.site.Phase != contract.SiteWritable {
		return 0
	}
	generation := m.plan.Generation
	const aboveAllEarlier = 1000
	switch {
	case generation.FirstTimeline != 0:
		return generation.FirstTimeline
	case generation.IsStaged:
		return uint64(generation.Number) * aboveAllEarlier
	case generation.Number != 0 || m.site.Epoch != 0:
		// pg_upgrade begins a first timeline too.
		return 1
	}
	return 0
}

// pretendAdoption gives the parent's UID to whatever an adoption Job names in its arguments.
func pretendAdoption(world *simulator.World) {
	for _, job := range world.All(mc.Jobs.Resource) {
		containers, _, _ := unstructured.NestedSlice(job.Object, "spec", "template", "spec", "containers")
		if len(containers) == 0 {
			continue
		}
		container, _ := containers[0].(map[string]any)
		// Nobody deletes a Job that was orphaned, but it runs only once.
		isSpent := len(job.GetOwnerReferences()) == 0 && job.Object["status"] != nil
		if container["name"] != handover.ContainerName || isSpent {
			continue
		}
		arguments, _, _ := unstructured.NestedStringSlice(container, "args")
		uid := job.GetLabels()[mc.ControllerUIDLabel]
		setUID := func(object *simulator.Object) {
			_ = unstructured.SetNestedField(object.Object, uid, "metadata", "labels", mc.ControllerUIDLabel)
		}
		for _, resource := range cluster.Children {
			for key := range world.All(resource) {
				argument := path.Join(resource.APIVersion, resource.Plural, key.Name)
				if key.Namespace == job.GetNamespace() && slices.Contains(arguments, argument) {
					world.Amend(key, setUID)
				}
			}
		}
	}
}

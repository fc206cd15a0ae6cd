package pooler

import (
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
)

// withdrawn takes the place of the report of a Pod that is gone.
const withdrawn = "gone"

// descriptionAnnotation is always on the ConfigMap of the reports. With the last annotation that it has applied,
// Metacontroller would remove all the others too.
const descriptionAnnotation = "kubernetes.io/description"

func pods(req *Request) []*corev1.Pod {
	return mc.Pods.AllRelated(req.Observed, req.Parent.Namespace, selector(req.Parent))
}

// reports is the ConfigMap that the Pods annotate. Metacontroller removes only a key that it has applied. So the
// report that a Pod has left behind is first overwritten, and left out in the next sync.
func reports(req *Request) *corev1.ConfigMap {
	wanted := &corev1.ConfigMap{ObjectMeta: metadata(req.Parent, contract.PoolerReportsName(req.Parent.Name))}
	wanted.Annotations[descriptionAnnotation] = "Each Pod of the Pooler reports in an annotation of this ConfigMap."
	if !mc.Pods.Known(req.Observed) {
		return wanted
	}
	for key, report := range storedReports(req) {
		pod, isReport := strings.CutPrefix(key, contract.PoolerReportPrefix)
		if isReport && report != withdrawn && mc.Pods.Related(req.Observed, req.Parent.Namespace, pod) == nil {
			wanted.Annotations[key] = withdrawn
		}
	}
	return wanted
}

func storedReports(req *Request) map[string]string {
	if stored := mc.ConfigMaps.Child(req.Observed, contract.PoolerReportsName(req.Parent.Name)); stored != nil {
		return stored.Annotations
	}
	return nil
}

// reportManagers makes conditions of what the managers say. A Pod that is leaving takes no new client, and so does
// not count.
func reportManagers(req *Request, files contract.Input, answer *cluster.PoolerAnswer, res *mc.Response) {
	spec := &req.Parent.Spec
	hash := files.Hash()
	running := 0
	for _, pod := range pods(req) {
		if pod.DeletionTimestamp != nil || pod.Status.Phase != corev1.PodRunning {
			continue
		}
		running++
		switch report := contract.ReadPoolerReport(storedReports(req), pod.Name); {
		case report.Applied == "":
			awaitFirstReport(pod, res)
		case report.Applied != hash:
			res.Wait(ConditionConfigApplied, "Applying", "Waiting for Pod %s to reload.", pod.Name)
		case report.Refusal != "":
			res.Stall(ConditionConfigApplied, "SettingsRefused",
				"PgBouncer in Pod %s refuses the settings, and keeps any that it had: %.500s. Correct spec.pgbouncer.",
				pod.Name, report.Refusal)
		case spec.PgBouncer.Paused:
			res.Wait(ConditionLoginsWork, "Paused", "Clients wait, because spec.pgbouncer.paused is set.")
		case report.LoginProblem != "":
			res.Hold(ConditionLoginsWork, "LookupFailed", "PgBouncer in Pod %s cannot look passwords up: %.500s.%s",
				pod.Name, report.LoginProblem, replicaAdvice(req, answer))
		case !report.LoginsWork:
			res.Wait(ConditionLoginsWork, "WaitingForLookup", "Waiting for Pod %s to look a password up.", pod.Name)
		}
	}
	switch {
	case *spec.Instances == 0:
		res.Wait(ConditionLoginsWork, "ScaledToZero", "No client can log in, because spec.instances is 0.")
	case running == 0:
		res.Wait(ConditionInstancesReady, "WaitingForPods", "Waiting for a Pod to run.")
	default:
		res.Pass(ConditionConfigApplied, "Applied", "Every PgBouncer runs with the spec's settings.")
		res.Pass(ConditionLoginsWork, "LookupWorks", "Every PgBouncer can look passwords up.")
	}
}

func awaitFirstReport(pod *corev1.Pod, res *mc.Response) {
	if !res.Overdue(pod.CreationTimestamp.Time) {
		res.Wait(ConditionConfigApplied, "WaitingForReport", "Waiting for Pod %s to report.", pod.Name)
		return
	}
	res.Hold(ConditionConfigApplied, "NoReport",
		"Pod %s has not reported. It must be able to reach the API server; its log says why it does not.", pod.Name)
}

func replicaAdvice(req *Request, answer *cluster.PoolerAnswer) string {
	if answer == nil || !answer.IsReplica || req.Parent.Spec.PgBouncer.AuthQuery != "" {
		return ""
	}
	return " A replica cluster cannot make the role " + contract.PoolerRole + " or its function. " +
		"They come from the source once that has had a Pooler, or are made at the promotion."
}

// reportDeployment says whether the Pods are the ones that are wanted, and what keeps them from starting.
func reportDeployment(req *Request, wanted *appsv1.Deployment, res *mc.Response) {
	name := wanted.Name
	observed := mc.Deployments.Child(req.Observed, name)
	if observed == nil || hashOf(observed) != hashOf(wanted) || !hasCurrentService(req) {
		res.Wait(ConditionInstancesReady, "WaitingForDeployment", "Waiting for the Deployment and the Service %s. "+
			"If the API server refuses one, the Pooler's Events say why.", name)
		return
	}
	for _, pod := range pods(req) {
		res.HoldForPod(ConditionInstancesReady, pod, imageSetting)
		holdForCrash(pod, res)
	}
	status := &observed.Status
	for _, condition := range status.Conditions {
		if condition.Type == appsv1.DeploymentReplicaFailure && condition.Status == corev1.ConditionTrue {
			res.Hold(ConditionInstancesReady, "PodRefused", "The Deployment %[1]s gets no Pod, as for a quota, a "+
				"policy or a missing ServiceAccount. `kubectl -n %[2]s get events` shows why.",
				name, observed.Namespace)
		}
	}
	count := *wanted.Spec.Replicas
	isCurrent := status.ObservedGeneration >= observed.Generation && status.UpdatedReplicas == count
	if !isCurrent || status.Replicas != count || status.ReadyReplicas != count {
		res.Wait(ConditionInstancesReady, "WaitingForPods", "Waiting for all Pods to be current and ready.")
		return
	}
	res.Pass(ConditionInstancesReady, "PodsReady", "All Pods are current and ready.")
}

func hasCurrentService(req *Request) bool {
	observed := mc.Services.Child(req.Observed, req.Parent.Name)
	return observed != nil && observed.Annotations[hashAnnotation] == service(req.Parent).Annotations[hashAnnotation]
}

func holdForCrash(pod *corev1.Pod, res *mc.Response) {
	for _, container := range pod.Status.ContainerStatuses {
		last := container.LastTerminationState.Terminated
		if container.State.Waiting != nil && last != nil && pod.DeletionTimestamp == nil {
			res.Hold(ConditionInstancesReady, "PodCrashes", "Pod %s has ended with %s: %.500s",
				pod.Name, last.Reason, strings.TrimSpace(last.Message))
		}
	}
}

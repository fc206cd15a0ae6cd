package history

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/foreign"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/simulator"
)

type (
	object = simulator.Object
	key    = simulator.Key
)

// The parent kinds that have rules of their own.
const (
	kindCluster  = "Cluster"
	kindBackup   = "Backup"
	kindSchedule = "ScheduledBackup"
	kindDatabase = "Database"
	kindCinder   = "Cinder"
	kindBackend  = "CinderBackend"
)

// The objects of which a history has at most one.
var (
	clusterKey     = key{APIVersion: v1alpha1.APIVersion, Kind: kindCluster, Namespace: namespace, Name: clusterName}
	objectStoreKey = key{APIVersion: v1alpha1.APIVersion, Kind: "ObjectStore", Namespace: namespace, Name: "archive"}
)

const (
	clusterName      = "pg"
	clusterConfigMap = clusterName + "-config"
)

// Labels that the hooks set.
const (
	jobRoleLabel   = "cnpg.io/jobRole"
	instanceLabel  = "cnpg.io/instanceName"
	componentLabel = "app.kubernetes.io/component"
	jobOfLabel     = "statehook.dev/job-of"
	keptLabel      = "statehook.dev/kept"
)

// text returns the string at a path. It is "" if there is none, or no object.
func text(o *object, path ...string) string {
	if o == nil {
		return ""
	}
	value, _, _ := unstructured.NestedFieldNoCopy(o.Object, path...)
	found, _ := value.(string)
	return found
}

// items returns the objects in the list at a path. They are no copies.
func items(o *object, path ...string) []map[string]any {
	if o == nil {
		return nil
	}
	value, _, _ := unstructured.NestedFieldNoCopy(o.Object, path...)
	list, _ := value.([]any)
	found := make([]map[string]any, 0, len(list))
	for _, item := range list {
		if fields, ok := item.(map[string]any); ok {
			found = append(found, fields)
		}
	}
	return found
}

func label(o *object, name string) string      { return text(o, "metadata", "labels", name) }
func annotation(o *object, name string) string { return text(o, "metadata", "annotations", name) }
func isDeleting(o *object) bool                { return text(o, "metadata", "deletionTimestamp") != "" }
func isRunning(pod *object) bool               { return text(pod, "status", "phase") == "Running" }
func parentOf(child *object) types.UID         { return types.UID(label(child, mc.ControllerUIDLabel)) }

// isInstancePod tells the Pods that run PostgreSQL from all others.
func isInstancePod(pod *object) bool { return annotation(pod, contract.InputAnnotation) != "" }

// isReplica includes the replicas of a staged generation.
func isReplica(pod *object) bool {
	role := label(pod, contract.RoleLabel)
	return role == contract.Replica || role == contract.StagedReplica
}

func hasEnded(job *object) bool {
	conditions, _, _ := unstructured.NestedFieldNoCopy(job.Object, "status", "conditions")
	return conditions != nil
}

func hasFailed(job *object) bool {
	failed, _, _ := unstructured.NestedInt64(job.Object, "status", "failed")
	return failed > 0
}

// holdsData leaves out the Secrets that are only copies of others.
func holdsData(o *object) bool {
	if o.GetKind() == mc.Secrets.Kind {
		isRequest := label(o, mc.AddresseeLabel) != "" || isPoolerMessage(o)
		return !isRequest && (label(o, contract.ClusterLabel) != "" || text(o, "data", "password") != "")
	}
	return o.GetKind() == mc.Claims.Kind || o.GetKind() == foreign.Snapshots.Kind
}

// claimsOf returns the names of the claims that a Pod or a Job mounts.
func claimsOf(workload *object) []string {
	path := []string{"spec", "volumes"}
	if workload.GetKind() == mc.Jobs.Kind {
		path = []string{"spec", "template", "spec", "volumes"}
	}
	var names []string
	for _, volume := range items(workload, path...) {
		if name := text(&object{Object: volume}, "persistentVolumeClaim", "claimName"); name != "" {
			names = append(names, name)
		}
	}
	return names
}

func podImage(pod *object) string { return firstImage(items(pod, "spec", "containers")) }

// deploymentImage is "" for nil, and for another kind of object.
func deploymentImage(deployment *object) string {
	return firstImage(items(deployment, "spec", "template", "spec", "containers"))
}

func firstImage(containers []map[string]any) string {
	if len(containers) == 0 {
		return ""
	}
	image, _ := containers[0]["image"].(string)
	return image
}

func instancesOf(cluster *object) int64 {
	if count, given, _ := unstructured.NestedInt64(cluster.Object, "spec", "instances"); given {
		return count
	}
	return 1
}

// filterKeys keeps the keys that match. It reuses the slice.
func filterKeys(keys []key, matches func(key) bool) []key {
	return slices.DeleteFunc(keys, func(k key) bool { return !matches(k) })
}

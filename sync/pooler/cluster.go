package pooler

import (
	"encoding/json"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/service/bounded"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
)

// lastSpecKey is the request's one key. The Cluster does not read it: it is the Pooler's own memory.
const lastSpecKey = "spec.json"

func requestName(pooler string) string { return pooler + "-pooler-request" }

// request makes the Pooler known to its Cluster. It holds the part of the spec that the Pods' files are made from.
func request(parent *v1alpha1.Pooler) *corev1.Secret {
	spec := &parent.Spec
	kept, _ := json.Marshal(v1alpha1.PoolerSpec{
		Cluster:    spec.Cluster,
		Type:       spec.Type,
		PgBouncer:  spec.PgBouncer,
		Monitoring: v1alpha1.PoolerMonitoring{TLS: spec.Monitoring.TLS},
	})
	secret := &corev1.Secret{
		ObjectMeta: metadata(parent, requestName(parent.Name)),
		Data:       map[string][]byte{lastSpecKey: kept},
	}
	maps.Copy(secret.Labels, cluster.PoolerRequestLabels(parent))
	return secret
}

// lastValid returns the Pooler with the spec that its request holds, or nil.
func lastValid(req *Request) *v1alpha1.Pooler {
	stored := mc.Secrets.Child(req.Observed, requestName(req.Parent.Name))
	last := &v1alpha1.Pooler{ObjectMeta: req.Parent.ObjectMeta}
	if stored == nil || bounded.Unmarshal(stored.Data[lastSpecKey], &last.Spec) != nil {
		return nil
	}
	last.Default()
	if len(last.Validate()) > 0 {
		return nil
	}
	return last
}

// askCluster returns the Cluster's answer, or nil if there is none. It reports what keeps PgBouncer from the Cluster.
func askCluster(req *Request, res *mc.Response) *cluster.PoolerAnswer {
	parent := req.Parent
	name := parent.Spec.Cluster.Name
	if !cluster.Type.Known(req.Observed) {
		res.Hold(ConditionClusterReady, mc.ReasonRelatedUnknown,
			"The request's related objects lack the kind Cluster. Restart Metacontroller if this lasts.")
		return nil
	}
	host := cluster.Sources.Related(req.Observed, parent.Namespace, name)
	if host == nil || host.DeletionTimestamp != nil {
		res.Hold(ConditionClusterReady, "ClusterMissing",
			"The Cluster %s of %s is missing, or is being deleted.", name, v1alpha1.APIVersion)
		return nil
	}
	secret := mc.Secrets.Related(req.Observed, parent.Namespace, cluster.PoolerAnswerName(parent.Name))
	answer := cluster.ReadPoolerAnswer(secret, &host.Cluster)
	switch {
	case secret != nil && secret.Labels[cluster.PoolerAnswerLabel] == "":
		res.Stall(ConditionClusterReady, mc.ReasonNameConflict,
			"The Cluster cannot answer, because Secret %s is not its own. Remove it, or use another name.", secret.Name)
	case answer == nil:
		res.Wait(ConditionClusterReady, "WaitingForCluster",
			"Waiting for the Cluster %s to answer in Secret %s. If this lasts, see its conditions.",
			name, cluster.PoolerAnswerName(parent.Name))
	default:
		reportCluster(&parent.Spec, host, answer, res)
	}
	return answer
}

func reportCluster(
	spec *v1alpha1.PoolerSpec, host *cluster.Source, answer *cluster.PoolerAnswer, res *mc.Response,
) {
	name := spec.Cluster.Name
	if answer.OldManager != "" {
		const message = "Pod %s runs the manager of an earlier statehook, which does not let Poolers in. " +
			"Give the Cluster's annotation %s a new value to replace its Pods."
		if spec.PgBouncer.AuthQuery == "" {
			res.Stall(ConditionClusterReady, "ManagerTooOld", message, answer.OldManager, api.RestartAnnotation)
			return
		}
		res.Warn(ConditionPausesForSwitchover, "ManagerTooOld", message, answer.OldManager, api.RestartAnnotation)
	}
	switch {
	case slices.Contains(host.Spec.ManagedObjects.Services.DisabledDefaultServices, spec.Type):
		res.Stall(ConditionClusterReady, "ServiceDisabled",
			"The type %s needs the Service %s. Take it off the Cluster's disabledDefaultServices.",
			spec.Type, clusterService(spec))
	case answer.Hibernates:
		res.Hold(ConditionClusterReady, "Hibernated", "The Cluster %s hibernates. Waiting for it to wake up.", name)
	case spec.Type == v1alpha1.SelectReplicas && !host.Unreadable && ptr.Deref(host.Spec.Instances, 1) == 1:
		res.Hold(ConditionClusterReady, "NoReplica",
			"The type ro leads to replicas, and the Cluster %s has one instance. Add one, or use the type r.", name)
	case spec.Type == v1alpha1.SelectPrimary && !answer.HasPrimary:
		res.Wait(ConditionClusterReady, "WaitingForPrimary",
			"Waiting for the Cluster %s to have a primary. If this lasts, see its conditions.", name)
	default:
		res.Pass(ConditionClusterReady, "ClusterFound", "PgBouncer connects to the Service %s.", clusterService(spec))
	}
}

func clusterService(spec *v1alpha1.PoolerSpec) string {
	return spec.Cluster.Name + "-" + string(spec.Type)
}

package pooler

import (
	"cmp"
	"encoding/json"
	"maps"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/podspec"
	mc "github.com/statehook/statehook/metacontroller"
)

// selector picks the Pooler's Pods. statehook's own label keeps out those of a CloudNativePG Pooler of the same name.
func selector(parent *v1alpha1.Pooler) map[string]string {
	return map[string]string{Type.ParentLabel(): mc.LabelValue(parent.Name)}
}

// metadata is what every child starts from.
func metadata(parent *v1alpha1.Pooler, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Name: name,
		Labels: map[string]string{
			"cnpg.io/poolerName":           parent.Name,
			"cnpg.io/cluster":              parent.Spec.Cluster.Name,
			"app.kubernetes.io/name":       "pgbouncer",
			"app.kubernetes.io/instance":   parent.Name,
			"app.kubernetes.io/component":  "pooler",
			"app.kubernetes.io/managed-by": "statehook",
		},
		Annotations: map[string]string{},
	}
}

// metadataWith adds the user's keys, among which validation has refused statehook's own.
func metadataWith(parent *v1alpha1.Pooler, name string, own v1alpha1.PoolerMetadata) metav1.ObjectMeta {
	merged := metadata(parent, name)
	maps.Copy(merged.Labels, own.Labels)
	maps.Copy(merged.Annotations, own.Annotations)
	return merged
}

func service(parent *v1alpha1.Pooler) *corev1.Service {
	template := &parent.Spec.ServiceTemplate
	spec := template.Spec
	spec.Selector = selector(parent)
	spec.Ports = template.Ports()
	wanted := &corev1.Service{ObjectMeta: metadataWith(parent, parent.Name, template.Metadata), Spec: spec}
	// A hook is not told when the API server refuses a change. This shows whether it has taken the last one.
	encoded, _ := json.Marshal(template)
	wanted.Annotations[hashAnnotation] = mc.Hash(map[string][]byte{"template": encoded})
	return wanted
}

// budget lets drains take one Pod at a time. It never blocks a drain for good, not even with a single Pod.
func budget(parent *v1alpha1.Pooler) *policyv1.PodDisruptionBudget {
	return &policyv1.PodDisruptionBudget{
		ObjectMeta: metadata(parent, parent.Name),
		Spec: policyv1.PodDisruptionBudgetSpec{
			MaxUnavailable:             new(intstr.FromInt32(1)),
			Selector:                   &metav1.LabelSelector{MatchLabels: selector(parent)},
			UnhealthyPodEvictionPolicy: new(policyv1.AlwaysAllow),
		},
	}
}

func accountName(parent *v1alpha1.Pooler) string {
	return cmp.Or(parent.Spec.ServiceAccountName, parent.Name)
}

// grantAccess lets the Pods watch the Secret that they also mount, and report.
func grantAccess(req *Request, res *mc.Response) {
	parent := req.Parent
	role, binding := podspec.Grant(metadata(parent, parent.Name), parent.Namespace, accountName(parent),
		rbacv1.PolicyRule{
			APIGroups:     []string{corev1.GroupName},
			Resources:     []string{mc.Secrets.Plural},
			ResourceNames: []string{contract.PoolerInputName(parent.Name)},
			Verbs:         []string{"get", "watch"},
		},
		rbacv1.PolicyRule{
			APIGroups:     []string{corev1.GroupName},
			Resources:     []string{mc.ConfigMaps.Plural},
			ResourceNames: []string{contract.PoolerReportsName(parent.Name)},
			Verbs:         []string{"patch"},
		})
	res.Want(role, binding)
	// One that was generated earlier stays, since Pods may still run with it.
	if parent.Spec.ServiceAccountName == "" {
		res.Want(&corev1.ServiceAccount{ObjectMeta: metadata(parent, parent.Name)})
	}
}

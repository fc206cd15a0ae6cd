package metacontroller

import (
	"errors"
	"reflect"

	"github.com/go-json-experiment/json"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Object is a pointer to a Kubernetes object.
type Object interface {
	metav1.Object
	GetObjectKind() schema.ObjectKind
}

func setMetadata(object Object, metadata metav1.ObjectMeta) {
	if holder, ok := object.(metav1.ObjectMetaAccessor); ok {
		if stored, ok := holder.GetObjectMeta().(*metav1.ObjectMeta); ok {
			*stored = metadata
		}
	}
}

// Resource describes a kind of object.
type Resource struct {
	APIVersion, Kind, Plural string
	ClusterScoped            bool
	// CreateOnly children are never updated: they are replaced by another name, or by a release.
	CreateOnly bool
	// Dataless children remember nothing, so no harm comes from overlooking one that an earlier parent has left.
	Dataless bool
	// transient is set by [Resource.Transient].
	transient bool
	// Switch is set for a kind from a CRD that a cluster may lack. It is the key, in the chart's value
	// optionalKinds, that turns the kind on. See [Observed.Manages].
	Switch string

	newObject func() Object
	goType    reflect.Type
}

// Transient declares a kind of child that lasts for a moment, and is named after its parent's UID. What an earlier
// parent has left of it is not in the way, so no parent pays for a rule that looks for that.
func (r Resource) Transient() Resource {
	r.transient = true
	return r
}

// Optional reports whether the kind can be switched off.
func (r Resource) Optional() bool { return r.Switch != "" }

// key is how a request spells the kind.
func (r Resource) key() string { return r.Kind + "." + r.APIVersion }

// Group is the API group, empty for the core group.
func (r Resource) Group() string { return schema.FromAPIVersionAndKind(r.APIVersion, r.Kind).Group }

// Type is a Resource together with the pointer type that its objects are decoded into.
type Type[T Object] struct{ Resource }

// NewType ties the Go type T to a resource.
func NewType[T any, P interface {
	*T
	Object
}](resource Resource) Type[P] {
	resource.newObject = func() Object { return P(new(T)) }
	resource.goType = reflect.TypeFor[P]()
	return Type[P]{resource}
}

// New returns an empty object.
func (t Type[T]) New() T {
	object, _ := t.newObject().(T)
	return object
}

// CheckJSON says where an object does not fit the kind's Go type. It quotes no value.
func (r Resource) CheckJSON(object []byte) error {
	if err := json.Unmarshal(object, r.newObject(), decodeOptions); err != nil {
		return errors.New(describeJSONError(err))
	}
	return nil
}

// The built-in kinds.
var (
	ConfigMaps = NewType[corev1.ConfigMap](Resource{
		APIVersion: "v1", Kind: "ConfigMap", Plural: "configmaps",
	})
	Namespaces = NewType[corev1.Namespace](Resource{
		APIVersion: "v1", Kind: "Namespace", Plural: "namespaces", ClusterScoped: true,
	})
	Nodes = NewType[corev1.Node](Resource{
		APIVersion: "v1", Kind: "Node", Plural: "nodes", ClusterScoped: true,
	})
	Claims = NewType[corev1.PersistentVolumeClaim](Resource{
		APIVersion: "v1", Kind: "PersistentVolumeClaim", Plural: "persistentvolumeclaims",
	})
	Pods = NewType[corev1.Pod](Resource{
		APIVersion: "v1", Kind: "Pod", Plural: "pods",
	})
	Secrets = NewType[corev1.Secret](Resource{
		APIVersion: "v1", Kind: "Secret", Plural: "secrets",
	})
	Services = NewType[corev1.Service](Resource{
		APIVersion: "v1", Kind: "Service", Plural: "services",
	})
	ServiceAccounts = NewType[corev1.ServiceAccount](Resource{
		APIVersion: "v1", Kind: "ServiceAccount", Plural: "serviceaccounts",
	})
	Deployments = NewType[appsv1.Deployment](Resource{
		APIVersion: "apps/v1", Kind: "Deployment", Plural: "deployments",
	})
	Autoscalers = NewType[autoscalingv2.HorizontalPodAutoscaler](Resource{
		APIVersion: "autoscaling/v2", Kind: "HorizontalPodAutoscaler", Plural: "horizontalpodautoscalers",
	})
	CronJobs = NewType[batchv1.CronJob](Resource{
		APIVersion: "batch/v1", Kind: "CronJob", Plural: "cronjobs",
	})
	Jobs = NewType[batchv1.Job](Resource{
		APIVersion: "batch/v1", Kind: "Job", Plural: "jobs", CreateOnly: true,
	})
	NetworkPolicies = NewType[networkingv1.NetworkPolicy](Resource{
		APIVersion: "networking.k8s.io/v1", Kind: "NetworkPolicy", Plural: "networkpolicies",
	})
	Budgets = NewType[policyv1.PodDisruptionBudget](Resource{
		APIVersion: "policy/v1", Kind: "PodDisruptionBudget", Plural: "poddisruptionbudgets",
	})
	Roles = NewType[rbacv1.Role](Resource{
		APIVersion: "rbac.authorization.k8s.io/v1", Kind: "Role", Plural: "roles",
	})
	RoleBindings = NewType[rbacv1.RoleBinding](Resource{
		APIVersion: "rbac.authorization.k8s.io/v1", Kind: "RoleBinding", Plural: "rolebindings",
	})
	PriorityClasses = NewType[schedulingv1.PriorityClass](Resource{
		APIVersion: "scheduling.k8s.io/v1", Kind: "PriorityClass", Plural: "priorityclasses", ClusterScoped: true,
	})
	StorageClasses = NewType[storagev1.StorageClass](Resource{
		APIVersion: "storage.k8s.io/v1", Kind: "StorageClass", Plural: "storageclasses", ClusterScoped: true,
	})
)

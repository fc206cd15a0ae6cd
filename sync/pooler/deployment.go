package pooler

import (
	"cmp"
	"encoding/json"
	"maps"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/podspec"
	mc "github.com/statehook/statehook/metacontroller"
)

const (
	// hashAnnotation on the Pods changes with all that needs a new Pod, but not with statehook's own image.
	hashAnnotation = api.KeyPrefix + "spec-hash"
	// defaultGracePeriod is how many seconds a Pod has to see its transactions to their end.
	defaultGracePeriod = 120

	scratchVolume = "scratch-data"
	runVolume     = "run"
	inputVolume   = "input"
	metricsPort   = "metrics"
)

// defaultUser is the one in CloudNativePG's images of PgBouncer.
var defaultUser = podspec.User{UID: 998, GID: 996}

// deployment takes the role that looks passwords up, because PgBouncer never forgets an earlier one.
func (s Syncer) deployment(req *Request, image image, lookupUser string) *appsv1.Deployment {
	parent := req.Parent
	user := defaultUser
	if assigned, isAssigned := podspec.AssignedUser(req.Observed, parent.Namespace); isAssigned && s.AssignedUsers {
		user = assigned
	}
	template := podTemplate(parent, image.name, user)
	encoded, _ := json.Marshal(template)
	hash := mc.Hash(map[string]string{
		"template": string(encoded),
		"type":     string(parent.Spec.Type),
		"lookup":   lookupUser,
		"restart":  parent.Annotations[api.RestartAnnotation],
	})
	template.Annotations[hashAnnotation] = hash

	// An upgrade of statehook replaces no Pod. The new manager comes with the next change.
	manager := &template.Spec.InitContainers[0]
	manager.Image = s.OperatorImage
	if applied := mc.Deployments.Applied(req.Observed, parent.Name); applied != nil && hashOf(applied) == hash {
		manager.Image = cmp.Or(imageOf(applied.Spec.Template.Spec.InitContainers), s.OperatorImage)
	}

	deployment := &appsv1.Deployment{
		ObjectMeta: metadata(parent, parent.Name),
		Spec: appsv1.DeploymentSpec{
			Replicas: parent.Spec.Instances,
			Selector: &metav1.LabelSelector{MatchLabels: selector(parent)},
			Strategy: parent.Spec.Strategy(),
			Template: template,
		},
	}
	if image.isDefault {
		deployment.Annotations[defaultImageAnnotation] = "true"
	}
	return deployment
}

func hashOf(deployment *appsv1.Deployment) string {
	return deployment.Spec.Template.Annotations[hashAnnotation]
}

func imageOf(containers []corev1.Container) string {
	if len(containers) == 0 {
		return ""
	}
	return containers[0].Image
}

// podTemplate starts from the user's, in which validation has refused all that a Pooler does not pass on.
// All of it is hashed, so a change here that no field asks for replaces the Pods of every Pooler at an upgrade.
func podTemplate(parent *v1alpha1.Pooler, image string, user podspec.User) corev1.PodTemplateSpec {
	own := parent.Spec.Template.DeepCopy()
	spec := own.Spec
	spec.ServiceAccountName = accountName(parent)
	// The manager needs its token, whatever the account says.
	spec.AutomountServiceAccountToken = new(true)
	spec.EnableServiceLinks = new(false)
	spec.SecurityContext = podspec.PodSecurityOver(spec.SecurityContext, user)
	spec.Affinity = cmp.Or(spec.Affinity, spread(parent))
	spec.TerminationGracePeriodSeconds = cmp.Or(spec.TerminationGracePeriodSeconds, new(int64(defaultGracePeriod)))

	input := podspec.SecretVolume(inputVolume, contract.PoolerInputName(parent.Name))
	input.Secret.DefaultMode = new(int32(0o440))
	// PgBouncer's configuration holds keys, which must not reach the node's disk.
	spec.Volumes = []corev1.Volume{podspec.EmptyDir(scratchVolume), podspec.MemoryDir(runVolume), input}

	main := mainContainer(parent, own.Container(v1alpha1.PoolerContainer), *spec.TerminationGracePeriodSeconds)
	main.Image = image
	spec.Containers = []corev1.Container{main}
	spec.InitContainers = []corev1.Container{initContainer(own.Container(v1alpha1.PoolerInitContainer), main)}

	template := corev1.PodTemplateSpec{ObjectMeta: metadataWith(parent, "", own.Metadata), Spec: spec}
	maps.Copy(template.Labels, selector(parent))
	template.Labels["cnpg.io/podRole"] = "pooler"
	return template
}

// spread keeps the Pods on different nodes where it can.
func spread(parent *v1alpha1.Pooler) *corev1.Affinity {
	others := corev1.PodAffinityTerm{
		TopologyKey:   corev1.LabelHostname,
		LabelSelector: &metav1.LabelSelector{MatchLabels: selector(parent)},
	}
	return &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
		PreferredDuringSchedulingIgnoredDuringExecution: []corev1.WeightedPodAffinityTerm{
			{Weight: 100, PodAffinityTerm: others},
		},
	}}
}

func initContainer(own, main corev1.Container) corev1.Container {
	resources := own.Resources
	if len(resources.Requests)+len(resources.Limits) == 0 {
		// A quota may demand them of every container.
		resources = main.Resources
	}
	return corev1.Container{
		Name:            v1alpha1.PoolerInitContainer,
		Command:         []string{"/manager", "bootstrap", contract.Manager},
		VolumeMounts:    []corev1.VolumeMount{{Name: scratchVolume, MountPath: contract.ScratchMount}},
		Resources:       resources,
		SecurityContext: podspec.ContainerSecurityOver(cmp.Or(own.SecurityContext, main.SecurityContext)),
	}
}

func mainContainer(parent *v1alpha1.Pooler, own corev1.Container, gracePeriod int64) corev1.Container {
	return corev1.Container{
		Name:            v1alpha1.PoolerContainer,
		ImagePullPolicy: own.ImagePullPolicy,
		Command:         []string{contract.Manager, "pooler", "run"},
		Env:             append(managerEnv(parent, gracePeriod), own.Env...),
		Ports: []corev1.ContainerPort{
			{Name: v1alpha1.PoolerPortName, ContainerPort: contract.PostgresPort},
			{Name: metricsPort, ContainerPort: contract.PoolerMetricsPort},
		},
		VolumeMounts: []corev1.VolumeMount{
			{Name: scratchVolume, MountPath: contract.ScratchMount},
			{Name: runVolume, MountPath: contract.SocketDir},
			{Name: inputVolume, MountPath: contract.InputMount, ReadOnly: true},
		},
		ReadinessProbe:           probe("/readyz", 2, 6),
		LivenessProbe:            livenessProbe(),
		Resources:                own.Resources,
		SecurityContext:          podspec.ContainerSecurityOver(own.SecurityContext),
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
	}
}

func managerEnv(parent *v1alpha1.Pooler, gracePeriod int64) []corev1.EnvVar {
	atStart, _ := parent.Spec.PgBouncer.SplitParameters()
	parameters, _ := json.Marshal(atStart)
	return []corev1.EnvVar{
		podspec.FieldEnv(contract.EnvPodName, "metadata.name"),
		podspec.FieldEnv(contract.EnvNamespace, "metadata.namespace"),
		{Name: contract.EnvPooler, Value: parent.Name},
		{Name: contract.EnvGracePeriod, Value: strconv.FormatInt(gracePeriod, 10)},
		{Name: contract.EnvStartParameters, Value: podspec.Literal(string(parameters))},
		// These take psql to PgBouncer's console, under kubectl exec.
		{Name: "PGHOST", Value: contract.SocketDir},
		{Name: "PGUSER", Value: "pgbouncer"},
		{Name: "PGDATABASE", Value: "pgbouncer"},
	}
}

// livenessProbe has a short grace period of its own. What hangs finishes no transaction, and may be holding a pause.
func livenessProbe() *corev1.Probe {
	liveness := probe("/healthz", 10, 3)
	liveness.TerminationGracePeriodSeconds = new(int64(5))
	return liveness
}

func probe(path string, periodSeconds, failures int32) *corev1.Probe {
	return &corev1.Probe{
		ProbeHandler: corev1.ProbeHandler{
			HTTPGet: &corev1.HTTPGetAction{Path: path, Port: intstr.FromInt32(contract.StatusPort)},
		},
		PeriodSeconds:    periodSeconds,
		TimeoutSeconds:   5,
		FailureThreshold: failures,
	}
}

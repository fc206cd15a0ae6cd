package build

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/podspec"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
)

const (
	scratchVolume = "scratch-data"
	shmVolume     = "shm"
	inputVolume   = "input"
)

// mainContainer runs the manager in the PostgreSQL image.
type mainContainer struct {
	name      string
	args      []string
	resources corev1.ResourceRequirements
	// files are mounted beside those that every manager has.
	files []corev1.VolumeProjection
}

// podTemplate is the one shape that an instance's Pod and its Jobs share. The init container copies the manager
// into a volume, from which the main container runs it. It also writes that container's /etc/passwd there.
func podTemplate(cluster *observe.Cluster, one *observe.Instance, main mainContainer) corev1.PodTemplateSpec {
	spec := schedulablePod(cluster.Spec, accountName(cluster))
	spec.Affinity.PodAffinity = cluster.Spec.Affinity.AdditionalPodAffinity
	spec.Affinity.PodAntiAffinity = antiAffinity(cluster, one.Name)
	spec.TopologySpreadConstraints = cluster.Spec.TopologySpreadConstraints
	spec.Volumes = podVolumes(cluster, one.Volumes, main.files)
	spec.InitContainers = []corev1.Container{{
		Name:            names.InitContainer,
		Image:           cluster.Settings.OperatorImage,
		Command:         []string{"/manager", "bootstrap", contract.Manager},
		VolumeMounts:    []corev1.VolumeMount{{Name: scratchVolume, MountPath: contract.ScratchMount}},
		Resources:       main.resources,
		SecurityContext: observe.SecurityContext(cluster.Spec),
	}}
	env := slices.Concat(managerEnv(cluster.Name, one.Name), hugePagesEnv(main.resources), cluster.Spec.Env)
	spec.Containers = []corev1.Container{{
		Name:                     main.name,
		Image:                    cluster.Spec.ImageName,
		ImagePullPolicy:          cluster.Spec.ImagePullPolicy,
		Command:                  append([]string{contract.Manager}, main.args...),
		Env:                      env,
		EnvFrom:                  cluster.Spec.EnvFrom,
		VolumeMounts:             volumeMounts(one.Volumes),
		Resources:                main.resources,
		SecurityContext:          observe.SecurityContext(cluster.Spec),
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
	}}
	addProjectedVolume(&spec, cluster.Spec.ProjectedVolumeTemplate)
	addExtensions(&spec, cluster.Spec.PostgreSQL.Extensions)
	if cluster.Settings.CreateAnyService {
		spec.Hostname = one.Name
		spec.Subdomain = names.AnyService(cluster.Name)
	}
	return corev1.PodTemplateSpec{ObjectMeta: podMetadata(cluster, one, main.name), Spec: spec}
}

func podMetadata(cluster *observe.Cluster, one *observe.Instance, mainName string) metav1.ObjectMeta {
	metadata := instanceMetadata(cluster, one, "")
	metadata.Labels[contract.ClusterLabel] = cluster.Name
	metadata.Labels["app.kubernetes.io/version"] = strconv.Itoa(cluster.Spec.MajorVersion())
	metadata.Annotations[names.SpecHashAnnotation] = one.PodHash

	// A container without an AppArmor profile of its own gets that of postgres.
	fallback := cluster.Annotations[names.AppArmorPrefix+names.PostgresContainer]
	for _, container := range []string{names.InitContainer, mainName} {
		key := names.AppArmorPrefix + container
		if profile := cmp.Or(cluster.Annotations[key], fallback); profile != "" {
			metadata.Annotations[key] = profile
		}
	}
	return metadata
}

func managerEnv(cluster, instance string) []corev1.EnvVar {
	return []corev1.EnvVar{
		podspec.FieldEnv(contract.EnvPodName, "metadata.name"),
		podspec.FieldEnv(contract.EnvNamespace, "metadata.namespace"),
		podspec.FieldEnv(contract.EnvPodUID, "metadata.uid"),
		podspec.FieldEnv(contract.EnvPodIP, "status.podIP"),
		{Name: contract.EnvCluster, Value: cluster},
		{Name: contract.EnvInstance, Value: instance},
		// These make psql and pg_ctl work under kubectl exec.
		{Name: "PGDATA", Value: contract.DataDir},
		{Name: "PGHOST", Value: contract.SocketDir},
		{Name: "PGUSER", Value: contract.Superuser},
	}
}

// hugePagesEnv tells the manager which huge pages its container may use. The spec that the manager reads cannot:
// that changes before the Pod is replaced.
func hugePagesEnv(resources corev1.ResourceRequirements) []corev1.EnvVar {
	var sizes []string
	for name, limit := range resources.Limits {
		text, isHugePages := strings.CutPrefix(string(name), corev1.ResourceHugePagesPrefix)
		if !isHugePages || limit.IsZero() {
			continue
		}
		if size, err := resource.ParseQuantity(text); err == nil {
			sizes = append(sizes, fmt.Sprintf("%dkB", size.Value()/1024))
		}
	}
	slices.Sort(sizes)
	value := cmp.Or(strings.Join(sizes, " "), contract.NoHugePages)
	return []corev1.EnvVar{{Name: contract.EnvHugePages, Value: value}}
}

// schedulablePod has what every Pod of the Cluster needs in order to be admitted and scheduled.
func schedulablePod(spec *v1alpha1.ClusterSpec, account string) corev1.PodSpec {
	var pullSecrets []corev1.LocalObjectReference
	for _, secret := range spec.ImagePullSecrets {
		pullSecrets = append(pullSecrets, corev1.LocalObjectReference{Name: secret.Name})
	}
	return corev1.PodSpec{
		ServiceAccountName: account,
		EnableServiceLinks: new(false),
		ImagePullSecrets:   pullSecrets,
		SecurityContext:    observe.PodSecurityContext(spec),
		SchedulerName:      spec.SchedulerName,
		PriorityClassName:  spec.PriorityClassName,
		NodeSelector:       spec.Affinity.NodeSelector,
		Tolerations:        spec.Affinity.Tolerations,
		Affinity:           &corev1.Affinity{NodeAffinity: spec.Affinity.NodeAffinity},
	}
}

// antiAffinity has statehook's rule, and then the user's. It covers Jobs too, since a volume may be bound to the
// node where its Job ran.
func antiAffinity(cluster *observe.Cluster, instance string) *corev1.PodAntiAffinity {
	rules := awayFromOtherInstances(cluster, instance)
	additional := cluster.Spec.Affinity.AdditionalPodAntiAffinity
	if rules == nil || additional == nil {
		return cmp.Or(rules, additional)
	}
	return &corev1.PodAntiAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution: slices.Concat(
			rules.RequiredDuringSchedulingIgnoredDuringExecution,
			additional.RequiredDuringSchedulingIgnoredDuringExecution),
		PreferredDuringSchedulingIgnoredDuringExecution: slices.Concat(
			rules.PreferredDuringSchedulingIgnoredDuringExecution,
			additional.PreferredDuringSchedulingIgnoredDuringExecution),
	}
}

// awayFromOtherInstances is the rule of enablePodAntiAffinity, or nil.
func awayFromOtherInstances(cluster *observe.Cluster, instance string) *corev1.PodAntiAffinity {
	settings := &cluster.Spec.Affinity
	if !ptr.Deref(settings.EnablePodAntiAffinity, true) {
		return nil
	}
	otherInstances := corev1.PodAffinityTerm{
		TopologyKey: cmp.Or(settings.TopologyKey, corev1.LabelHostname),
		LabelSelector: &metav1.LabelSelector{
			MatchLabels: map[string]string{contract.ClusterLabel: cluster.Name},
			MatchExpressions: []metav1.LabelSelectorRequirement{
				{Key: names.InstanceLabel, Operator: metav1.LabelSelectorOpNotIn, Values: []string{instance}},
			},
		},
	}
	if settings.PodAntiAffinityType == "required" {
		return &corev1.PodAntiAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{otherInstances},
		}
	}
	return &corev1.PodAntiAffinity{
		PreferredDuringSchedulingIgnoredDuringExecution: []corev1.WeightedPodAffinityTerm{
			{Weight: 100, PodAffinityTerm: otherInstances},
		},
	}
}

func podVolumes(
	cluster *observe.Cluster, ofInstance []observe.Volume, extraFiles []corev1.VolumeProjection,
) []corev1.Volume {
	files := []corev1.VolumeProjection{
		configMapFiles(names.ConfigMap(cluster.Name)),
		secretFiles(names.InputSecret(cluster.Name)),
	}
	input := &corev1.ProjectedVolumeSource{
		// PostgreSQL accepts a key that root owns if at most the group can read it.
		DefaultMode: new(int32(0o440)),
		Sources:     append(files, extraFiles...),
	}
	volumes := []corev1.Volume{
		scratchSpace(cluster.Spec),
		sharedMemory(cluster.Spec),
		{Name: inputVolume, VolumeSource: corev1.VolumeSource{Projected: input}},
	}
	for _, volume := range ofInstance {
		source := &corev1.PersistentVolumeClaimVolumeSource{ClaimName: volume.ClaimName}
		volumes = append(volumes, corev1.Volume{
			Name:         volume.Name,
			VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: source},
		})
	}
	return volumes
}

func volumeMounts(ofInstance []observe.Volume) []corev1.VolumeMount {
	mounts := []corev1.VolumeMount{
		{Name: scratchVolume, MountPath: contract.ScratchMount},
		{Name: scratchVolume, MountPath: "/run"},
		// PostgreSQL needs a name for the user that it runs as, and the image may have none.
		{Name: scratchVolume, MountPath: "/etc/passwd", SubPath: contract.PasswdFile, ReadOnly: true},
		{Name: shmVolume, MountPath: "/dev/shm"},
		{Name: inputVolume, MountPath: contract.InputMount, ReadOnly: true},
	}
	for _, volume := range ofInstance {
		mounts = append(mounts, corev1.VolumeMount{Name: volume.Name, MountPath: volume.Mount})
	}
	return mounts
}

// secretFiles mounts the given keys of a Secret, or all of them.
func secretFiles(name string, keys ...corev1.KeyToPath) corev1.VolumeProjection {
	object := corev1.LocalObjectReference{Name: name}
	return corev1.VolumeProjection{Secret: &corev1.SecretProjection{LocalObjectReference: object, Items: keys}}
}

// configMapFiles mounts the given keys of a ConfigMap, or all of them.
func configMapFiles(name string, keys ...corev1.KeyToPath) corev1.VolumeProjection {
	object := corev1.LocalObjectReference{Name: name}
	return corev1.VolumeProjection{ConfigMap: &corev1.ConfigMapProjection{LocalObjectReference: object, Items: keys}}
}

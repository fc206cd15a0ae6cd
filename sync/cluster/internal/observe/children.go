package observe

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/names"
)

// maxRemembered is more instances than a Cluster has while all of them are being replaced.
const maxRemembered = 4 * v1alpha1.MaxInstances

// groupChildren sorts the PVCs, Jobs and Pods into instances, by the serial in their names.
func groupChildren(cluster *Cluster, objects *mc.Observed, memory Memory) Instances {
	bySerial := map[int]*Instance{}
	instanceOf := func(child string) *Instance {
		serial := names.Serial(cluster.Name, child)
		if bySerial[serial] == nil {
			bySerial[serial] = cluster.NewInstance(serial)
		}
		return bySerial[serial]
	}

	claims := map[string]*Claim{}
	for _, object := range mc.Claims.Children(objects) {
		claim := readClaim(object, cluster.UID, objects, memory)
		claims[claim.Name] = claim
		one := instanceOf(claim.Name)
		one.Claims = append(one.Claims, claim)
	}
	var jobs []Job
	for _, object := range mc.Jobs.Children(objects) {
		job := ReadJob(object, objects)
		jobs = append(jobs, job)
		one := instanceOf(job.Name)
		one.Jobs = append(one.Jobs, job)
	}
	pods := mc.Pods.Children(objects)
	for _, name := range claimsWithData(memory, claims, jobs, pods) {
		// Users can edit that list, and each name in it would cost as much as an instance.
		withinLimit := len(bySerial) < maxRemembered || bySerial[names.Serial(cluster.Name, name)] != nil
		if withinLimit && claims[name] == nil {
			one := instanceOf(name)
			one.LostClaims = append(one.LostClaims, name)
		}
	}
	for _, pod := range pods {
		if isInstancePod(cluster.Name, pod) {
			one := instanceOf(pod.Name)
			one.Pod = pod
			one.Report = contract.ReadReport(pod.Annotations)
		}
	}
	// The serial 0 has gathered the children that belong to no instance.
	delete(bySerial, 0)

	var instances Instances
	for _, serial := range slices.Sorted(maps.Keys(bySerial)) {
		one := bySerial[serial]
		one.DataClaim = claims[one.Name]
		one.Filled = isFilled(one)
		for i := range one.Volumes {
			volume := &one.Volumes[i]
			volume.Claim = claims[volume.ClaimName]
			volume.Mismatch = findMismatch(*volume, &cluster.Spec.Storage)
		}
		instances = append(instances, one)
	}
	return instances
}

// isInstancePod is false for the orphaned Pod of a Job, which is no sign of data.
func isInstancePod(cluster string, pod *corev1.Pod) bool {
	return pod.Name == names.Instance(cluster, names.Serial(cluster, pod.Name))
}

// isFilled takes any sign of a finished data directory, because the mark on the PVC may lag.
func isFilled(one *Instance) bool {
	if one.DataClaim == nil {
		return false
	}
	if one.DataClaim.IsReady() || one.DataClaim.IsDetached() || one.DataClaim.HasHeldData || one.Pod != nil {
		return true
	}
	return slices.ContainsFunc(one.Jobs, func(job Job) bool { return job.filledClaims })
}

// claimsWithData names the PVCs that no empty one may replace. The ConfigMap lists them, but it may lag, or be
// lost along with one. So every other child that knows of some is asked too.
func claimsWithData(memory Memory, claims map[string]*Claim, jobs []Job, pods []*corev1.Pod) []string {
	found := memory.FilledClaims.UnsortedList()
	for _, claim := range claims {
		for partner := range strings.FieldsSeq(claim.Annotations[names.PartnersAnnotation]) {
			if strings.HasPrefix(partner, claim.Name+"-") {
				found = append(found, partner)
			}
		}
	}
	for _, job := range jobs {
		dataClaim := claims[job.Labels[names.InstanceLabel]]
		if dataClaim != nil && job.filledClaims {
			found = append(found, MountedClaims(&job.Spec.Template.Spec)...)
		}
	}
	for _, pod := range pods {
		if pod.Name == pod.Labels[names.InstanceLabel] {
			found = append(found, MountedClaims(&pod.Spec)...)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// MountedClaims returns the names of a Pod's PVCs.
func MountedClaims(pod *corev1.PodSpec) []string {
	var claims []string
	for _, volume := range pod.Volumes {
		if volume.PersistentVolumeClaim != nil {
			claims = append(claims, volume.PersistentVolumeClaim.ClaimName)
		}
	}
	return claims
}

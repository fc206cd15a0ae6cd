package cluster

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	mc "github.com/statehook/statehook/metacontroller"
)

// claimsWithData names the claims that no empty one may replace. The ConfigMap lists them, but it may
// lag, or be lost along with one. So every other child that knows of some is asked too.
func (p *planner) claimsWithData() []string {
	names := p.filledClaims()
	for _, claim := range mc.Claims.Children(p.Observed) {
		for partner := range strings.FieldsSeq(claim.Annotations[annotationPartners]) {
			if strings.HasPrefix(partner, claim.Name+"-") {
				names = append(names, partner)
			}
		}
	}
	for _, job := range mc.Jobs.Children(p.Observed) {
		if mc.Claims.Child(p.Observed, job.Labels[labelInstance]) != nil && p.hasFilled(job) {
			names = append(names, MountedClaims(&job.Spec.Template.Spec)...)
		}
	}
	for _, pod := range mc.Pods.Children(p.Observed) {
		if pod.Name == pod.Labels[labelInstance] {
			names = append(names, MountedClaims(&pod.Spec)...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// MountedClaims returns the names of a Pod's claims.
func MountedClaims(pod *corev1.PodSpec) (names []string) {
	for _, volume := range pod.Volumes {
		if volume.PersistentVolumeClaim != nil {
			names = append(names, volume.PersistentVolumeClaim.ClaimName)
		}
	}
	return names
}

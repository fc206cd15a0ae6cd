package cluster

import (
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	mc "github.com/statehook/statehook/metacontroller"
)

// hasData reports whether the instance's data volume holds a finished data directory.
func (p *planner) hasData(of *instance) bool {
	return of.data != nil && (isReady(of.data) || of.pod != nil || p.filledClaims.Has(of.name) ||
		slices.ContainsFunc(of.jobs, p.hasFilled))
}

// hasFilled is false for a Job that is older than one of its claims. It may have filled another volume of that name, so it runs again.
func (p *planner) hasFilled(job *batchv1.Job) bool {
	succeeded, _ := p.outcome(job)
	return succeeded && !slices.ContainsFunc(MountedClaims(&job.Spec.Template.Spec), func(name string) bool {
		claim := mc.Claims.Child(p.Observed, name)
		return claim != nil && job.CreationTimestamp.Before(&claim.CreationTimestamp)
	})
}

// claimsWithData names the claims that no empty one may replace. The ConfigMap lists them, but it may
// lag, or be lost along with one. So every other child that knows of some is asked too.
func (p *planner) claimsWithData() []string {
	names := p.filledClaims.UnsortedList()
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

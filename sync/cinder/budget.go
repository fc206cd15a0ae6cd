package cinder

import (
	batchv1 "k8s.io/api/batch/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

func (p *planner) wantBudget() {
	budget := &policyv1.PodDisruptionBudget{ObjectMeta: childMeta(p.name, p.name, apiComponent)}
	budget.Spec.Selector = &metav1.LabelSelector{
		MatchLabels:      selector(p.name, apiComponent),
		MatchExpressions: []metav1.LabelSelectorRequirement{{Key: batchv1.JobNameLabel, Operator: metav1.LabelSelectorOpDoesNotExist}},
	}
	fewest := p.spec.API.Deployment.Replicas
	if p.spec.Autoscaling != nil {
		fewest = p.spec.Autoscaling.MinReplicas
	}
	// A lone Pod that had to stay would block every drain of its node.
	if one := new(intstr.FromInt32(1)); *fewest > 1 {
		budget.Spec.MinAvailable = one
	} else {
		budget.Spec.MaxUnavailable = one
	}
	p.res.Want(budget)
}

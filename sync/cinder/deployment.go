package cinder

import (
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/statehook/statehook/api"
	mc "github.com/statehook/statehook/metacontroller"
)

// surgeFirst replaces a Pod only once its successor is ready.
func surgeFirst() appsv1.DeploymentStrategy {
	return appsv1.DeploymentStrategy{
		Type:          appsv1.RollingUpdateDeploymentStrategyType,
		RollingUpdate: &appsv1.RollingUpdateDeployment{MaxSurge: new(intstr.FromInt32(1)), MaxUnavailable: new(intstr.FromInt32(0))},
	}
}

func (p *pod) deployment(name string, strategy appsv1.DeploymentStrategy) *appsv1.Deployment {
	p.restartOn(api.RestartAnnotation, p.process.Restart)
	spec := appsv1.DeploymentSpec{
		Replicas: new(p.process.Replicas),
		Selector: &metav1.LabelSelector{MatchLabels: selector(p.cinder, p.component)},
		Strategy: strategy,
		Template: p.PodTemplateSpec,
	}
	return &appsv1.Deployment{ObjectMeta: p.workloadMeta(name, spec), Spec: spec}
}

// progress names the condition that follows a Deployment, and its two reasons.
type progress struct{ condition, ready, waiting string }

func wantDeployment(observed *mc.Observed, res *mc.Response, wanted *appsv1.Deployment, report progress) {
	res.Want(wanted)
	if current := mc.Deployments.Child(observed, wanted.Name); current != nil && sameSpec(current, wanted) && rolledOut(current) {
		res.Pass(report.condition, report.ready, "Deployment %s is up to date and ready.", wanted.Name)
	} else {
		res.Wait(report.condition, report.waiting, "Waiting for all Pods of Deployment %s to be up to date and ready.", wanted.Name)
	}
}

// rolledOut reports whether a Deployment has all of its Pods, ready and current, and no others.
func rolledOut(deployment *appsv1.Deployment) bool {
	status, replicas := deployment.Status, deployment.Spec.Replicas
	return deployment.DeletionTimestamp == nil && status.ObservedGeneration >= deployment.Generation && replicas != nil &&
		status.Replicas == *replicas && status.UpdatedReplicas == *replicas && status.ReadyReplicas == *replicas
}

package cinder

import (
	"maps"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"

	mc "github.com/statehook/statehook/metacontroller"
)

func (p *planner) wantAutoscaler() {
	scaling := p.spec.Autoscaling
	if scaling == nil {
		p.res.Release(mc.Autoscalers.Child(p.Observed, p.name))
		p.res.Pass(ConditionAutoscaler, "HPANotRequired", "spec.autoscaling is not set.")
		return
	}
	autoscaler := &autoscalingv2.HorizontalPodAutoscaler{ObjectMeta: childMeta(p.name, p.name, apiComponent), Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
		ScaleTargetRef: autoscalingv2.CrossVersionObjectReference{APIVersion: mc.Deployments.APIVersion, Kind: mc.Deployments.Kind, Name: p.name},
		MinReplicas:    scaling.MinReplicas, MaxReplicas: scaling.MaxReplicas, Behavior: scaling.Behavior,
	}}
	targets := scaling.Targets()
	// The API server hands them back with the CPU last.
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(targets))) {
		autoscaler.Spec.Metrics = append(autoscaler.Spec.Metrics, autoscalingv2.MetricSpec{Type: autoscalingv2.ResourceMetricSourceType, Resource: &autoscalingv2.ResourceMetricSource{
			Name: name, Target: autoscalingv2.MetricTarget{Type: autoscalingv2.UtilizationMetricType, AverageUtilization: new(targets[name])},
		}})
	}
	wantAsIs(p, mc.Autoscalers, autoscaler, ConditionAutoscaler, "HPAReady")
}

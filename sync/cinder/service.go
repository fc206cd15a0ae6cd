package cinder

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

func apiService(cinder string) *corev1.Service {
	return &corev1.Service{
		ObjectMeta: childMeta(cinder, cinder, apiComponent),
		Spec: corev1.ServiceSpec{
			Selector: selector(cinder, apiComponent),
			Ports:    []corev1.ServicePort{{Name: apiPortName, Port: apiPort, TargetPort: intstr.FromString(apiPortName)}},
		},
	}
}

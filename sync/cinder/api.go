package cinder

import (
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	cinderv1 "github.com/statehook/statehook/api/cinder/v1alpha1"
	mc "github.com/statehook/statehook/metacontroller"
)

const (
	apiPort     = 8776
	apiPortName = "http"
)

func wantAPI(req *Request, res *mc.Response, process Process) {
	res.Want(apiService(req.Parent.Name))
	wantDeployment(req.Observed, res, apiDeployment(req.Parent, process), progress{ConditionAPI, "APIHealthy", "WaitingForDeployment"})
}

func apiService(cinder string) *corev1.Service {
	return &corev1.Service{
		ObjectMeta: childMeta(cinder, cinder, apiComponent),
		Spec: corev1.ServiceSpec{
			Selector: selector(cinder, apiComponent),
			Ports:    []corev1.ServicePort{{Name: apiPortName, Port: apiPort, TargetPort: intstr.FromString(apiPortName)}},
		},
	}
}

func apiDeployment(cinder *cinderv1.Cinder, process Process) *appsv1.Deployment {
	pod := newPod(cinder.Name, apiComponent, process, uwsgiCommand(cinder.Spec.API.UWSGI)...)
	container := pod.container()
	container.Ports = []corev1.ContainerPort{{Name: apiPortName, ContainerPort: apiPort}}
	// Workers block until the database answers, so a start may take minutes.
	container.StartupProbe = healthCheck(2, 150)
	container.ReadinessProbe = healthCheck(3, 3)
	container.LivenessProbe = healthCheck(20, 6)
	// The Service needs a moment to stop sending requests to a Pod that ends.
	container.Lifecycle = &corev1.Lifecycle{PreStop: &corev1.LifecycleHandler{Sleep: &corev1.SleepAction{Seconds: 5}}}
	return pod.deployment(cinder.Name, surgeFirst())
}

func uwsgiCommand(size cinderv1.UWSGI) []string {
	return []string{
		"uwsgi",
		"--http-socket", ":" + strconv.Itoa(apiPort),
		// This socket closes after each response. Without the header, clients would try to reuse it.
		"--add-header", "Connection: close",
		"--buffer-size", "65535",
		"--module", "cinder.wsgi.api:application",
		"--master", "--lazy-apps", "--need-app", "--enable-threads",
		// By default SIGTERM means reload.
		"--die-on-term",
		"--processes", strconv.Itoa(int(*size.Processes)),
		"--threads", strconv.Itoa(int(*size.Threads)),
		"--pyargv", "--config-dir " + configDir,
	}
}

func healthCheck(periodSeconds, failures int32) *corev1.Probe {
	return &corev1.Probe{
		ProbeHandler:  corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: "/healthcheck", Port: intstr.FromString(apiPortName)}},
		PeriodSeconds: periodSeconds, TimeoutSeconds: 8, FailureThreshold: failures,
	}
}

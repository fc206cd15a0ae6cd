package cinder

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	cinderv1 "github.com/statehook/statehook/api/cinder/v1alpha1"
	mc "github.com/statehook/statehook/metacontroller"
)

const (
	apiPort     = 8776
	apiPortName = "http"
)

func (p *planner) wantAPI(process *Process) {
	if process.MaxReplicas > 0 {
		// The autoscaler's number is repeated. To leave it out would set it to 1 when autoscaling begins.
		scaled, replicas := *process, process.MinReplicas
		if current := mc.Deployments.Child(p.Observed, p.name); current != nil {
			replicas = min(max(replicas, ptr.Deref(current.Spec.Replicas, 0)), process.MaxReplicas)
		}
		scaled.Deployment.Replicas, process = &replicas, &scaled
	}
	pod := newPod(p.name, apiComponent, process, process.Deployment.PodSettings, uwsgiCommand(process.UWSGI)...)
	container := pod.container()
	container.Ports = []corev1.ContainerPort{{Name: apiPortName, ContainerPort: apiPort}}
	// Workers block until the database answers, so a start may take minutes.
	container.StartupProbe = healthCheck(2, 150)
	container.ReadinessProbe = healthCheck(3, 3)
	container.LivenessProbe = healthCheck(20, 6)
	p.res.Want(apiService(p.name))
	wantDeployment(p.Observed, p.res, pod.deployment(p.name, p.published, apiComponent),
		progress{ConditionDeployment, "DeploymentReady", "WaitingForDeployment"}, progress{ConditionAPI, "APIHealthy", "EndpointNotReady"})
}

func uwsgiCommand(server cinderv1.UWSGI) []string {
	number := func(value *int32) string { return strconv.Itoa(int(ptr.Deref(value, 1))) }
	command := []string{
		"uwsgi",
		"--http", ":" + strconv.Itoa(apiPort), "--http-to", "/tmp/uwsgi.socket", "--socket", "/tmp/uwsgi.socket",
		"--buffer-size", "65535", "--log-master",
		"--module", "cinder.wsgi.api:application",
		"--master", "--lazy-apps", "--need-app", "--enable-threads",
		// By default SIGTERM means reload.
		"--die-on-term",
		"--processes", number(server.Processes), "--threads", number(server.Threads),
		"--pyargv", "--config-dir " + configDir,
	}
	if ptr.Deref(server.HTTPKeepAlive, true) {
		// Above 1, the value is the timeout.
		command = append(command, "--http-keepalive="+number(server.HTTPKeepAliveTimeout), "--http-auto-chunked")
	} else {
		command = append(command, "--add-header", "Connection: close")
	}
	if server.Harakiri != nil {
		command = append(command, "--harakiri", number(server.Harakiri))
	}
	return command
}

func healthCheck(periodSeconds, failures int32) *corev1.Probe {
	return &corev1.Probe{
		ProbeHandler:  corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: "/healthcheck", Port: intstr.FromString(apiPortName)}},
		PeriodSeconds: periodSeconds, TimeoutSeconds: 8, FailureThreshold: failures,
	}
}

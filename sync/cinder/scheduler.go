package cinder

import (
	"github.com/statehook/statehook/internal/podspec"
	mc "github.com/statehook/statehook/metacontroller"
)

const schedulerDir = "/etc/cinder/scheduler.conf.d"

func wantScheduler(req *Request, res *mc.Response, rollout *Rollout) {
	cinder, process := req.Parent.Name, rollout.Processes.Scheduler
	pod := newPod(cinder, schedulerComponent, process, "cinder-scheduler", "--config-dir", configDir, "--config-dir", schedulerDir)
	pod.mountConfig(schedulerDir, podspec.ConfigMapVolume("scheduler-config", process.ConfigMap, file(schedulerConf)))
	pod.listenOnBroker(rollout.Schema.Release)
	wantDeployment(req.Observed, res, pod.deployment(schedulerName(cinder), surgeFirst()), progress{ConditionScheduler, "SchedulerReady", "WaitingForScheduler"})
}

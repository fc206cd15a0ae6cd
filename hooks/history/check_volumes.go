package history

import (
	"reflect"

	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
)

// volumeChecker follows a Cluster's Jobs and Pods on their disks, and judges what happens to the volumes.
type volumeChecker struct {
	world       world
	disks       *disks
	requests    *requests
	generations *generations
	verdict     *verdict
}

// mayRelease lets a hook delete a claim that PostgreSQL has not used, one of a restore that no client has
// reached, that of a replica from before an upgrade, or that of a retired instance which can be spared.
func (c volumeChecker) mayRelease(claim *object) bool {
	data := c.disks.withPartOn(claim)
	if !data.served || c.generations.isUnused(generationOf(claim)) || c.generations.isSpare(claim) {
		return true
	}
	if !data.retired {
		return false
	}
	enoughRemain := c.filledInstancesOtherThan(label(claim, instanceLabel)) >= c.requests.fewestInstances
	return enoughRemain || data.diverged || c.requests.did[destroyedData]
}

// filledInstancesOtherThan counts within the instance's generation.
func (c volumeChecker) filledInstancesOtherThan(instance string) int64 {
	var count int64
	for k, claim := range c.world.All(mc.Claims.Resource) {
		isPeer := k.Name != instance && generationOf(claim) == contract.GenerationOf(instance)
		if isPeer && c.disks.ofDataClaim(claim).filled && !isDeleting(claim) {
			count++
		}
	}
	return count
}

// checkJob lets the Job that fills a volume be repeated until PostgreSQL has used its work.
// The Job itself leaves a finished data directory alone.
func (c volumeChecker) checkJob(w write) {
	job := w.after
	if label(job, instanceLabel) == "" {
		return
	}
	if w.completesJob() {
		c.disks.write(job, func(data *disk) { data.filled, data.major = true, majorOf(jobImage(job)) })
	}
	if !w.creates() {
		return
	}
	if c.disks.ofInstance(job).served {
		c.verdict.fail(RuleFilledOnce, "Job %s is made for a volume that a server has used", w.key.Name)
	}
	if label(job, jobRoleLabel) != "initdb" {
		return
	}
	for k, claim := range c.world.All(mc.Claims.Resource) {
		if c.disks.ofDataClaim(claim).served && !isDeleting(claim) {
			c.verdict.fail(RuleFilledOnce, "Job %s starts a new database beside %s", w.key.Name, k)
		}
	}
}

func (c volumeChecker) checkPod(w write) {
	pod := w.after
	isUpdateByHook := !w.creates() && w.by == byMetacontroller
	if isUpdateByHook && !reflect.DeepEqual(w.before.Object["spec"], pod.Object["spec"]) {
		c.verdict.fail(RuleConverges, "the spec of Pod %s is changed", w.key.Name)
	}
	if !isInstancePod(pod) || !isRunning(pod) {
		return
	}
	if !isRunning(w.before) {
		c.checkStart(pod)
		c.disks.write(pod, func(data *disk) { data.served = true })
	}
	isNewReport := annotation(pod, contract.ReportAnnotation) != annotation(w.before, contract.ReportAnnotation)
	if !isNewReport {
		return
	}
	report := contract.ReadReport(pod.GetAnnotations())
	if report.Retired {
		c.disks.write(pod, func(data *disk) { data.retired = true })
	}
	if report.Stopped != nil {
		c.verdict.count(ReachedStop)
	}
}

func (c volumeChecker) checkStart(pod *object) {
	if !c.disks.ofInstance(pod).filled {
		c.verdict.fail(RuleReadyVolumes, "Pod %s starts on a volume that no Job has filled", pod.GetName())
	}
	if replaced := c.disks.replacedClaim(pod); replaced != "" {
		c.verdict.fail(RuleReadyVolumes, "Pod %s starts with an empty volume in the place of %s",
			pod.GetName(), replaced)
	}
}

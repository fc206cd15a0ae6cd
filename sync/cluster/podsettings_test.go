package cluster_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/sync/cluster"
)

func TestProbesReachThePodAndNoneWeakensARuleInSilence(t *testing.T) {
	t.Parallel()
	w := readyWorld(t)
	w.editYAML(t, `probes: {liveness: {isolationCheck: {enabled: false, requestTimeout: 1000}}}`)
	assert.Empty(t, w.settleWorkloads())
	w.requireFinding(t, cluster.ConditionSafeSettings, "PodSettings", "cut off still stops", true)

	plain := w.pod("pg-1").Spec.Containers[0]
	assert.Nil(t, plain.StartupProbe)
	assert.Equal(t, "/healthz?startDelay=3600", plain.LivenessProbe.HTTPGet.Path)

	w.editYAML(t, `livenessProbeTimeout: 10`)
	w.MustSettle()
	assert.NotNil(t, w.pod("pg-1").Spec.Containers[0].StartupProbe)

	w.editYAML(t, `
livenessProbeTimeout: 695
probes:
  startup: {periodSeconds: 7}
  readiness: {type: streaming, maximumLag: 16Mi, failureThreshold: 4}
  liveness: {timeoutSeconds: 9}`)
	assert.Equal(t, restart, w.settleWorkloads())
	summary := func(probe *corev1.Probe) []any {
		return []any{probe.HTTPGet.Path, int(probe.PeriodSeconds), int(probe.FailureThreshold)}
	}
	postgres := w.pod("pg-1").Spec.Containers[0]
	assert.Equal(t, []any{"/startupz", 7, 515}, summary(postgres.StartupProbe))
	assert.Equal(t, []any{"/readyz?maximumLag=16777216&type=streaming", 10, 4}, summary(postgres.ReadinessProbe))
	assert.Equal(t, []any{"/healthz?timeout=9", 10, 70}, summary(postgres.LivenessProbe))
	w.requireFinding(t, cluster.ConditionSafeSettings, "PodSettings", "keep its role for 700 seconds", true)

	w.editYAML(t, `{livenessProbeTimeout: 60, probes: {liveness: {terminationGracePeriodSeconds: 900}}}`)
	w.MustSettle()
	w.requireFinding(t, cluster.ConditionSafeSettings, "PodSettings", "keep its role for 960 seconds", true)
}

func TestAReplicaThatLagsHoldsUpDrainsAndTheRoll(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.editYAML(t, `{instances: 2, probes: {readiness: {type: streaming, maximumLag: 1Mi}}}`)
	w.MustSettle()
	require.Equal(t, 1, w.minAvailable())

	w.withoutManagers()
	w.setConditions("pg-2", corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionFalse})
	w.report("pg-1", func(report *contract.Report) { report.NeedsRestart = true })
	assert.Empty(t, w.wait(2*time.Minute))
	w.requireFinding(t, cluster.ConditionInstancesReady, "ReplicaLagging", "Pod pg-2", false)
	assert.Equal(t, 2, w.minAvailable())
	assert.Empty(t, w.managersPlan(t).Restart)
}

func TestSecurityContextsAreMergedAndTheDataKeepsItsOwner(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.editYAML(t, `
podSecurityContext: {runAsUser: 70, supplementalGroups: [5]}
securityContext: {capabilities: {drop: [ALL], add: [NET_BIND_SERVICE]}}`)
	w.MustSettle()
	pod := w.pod("pg-1").Spec
	assert.EqualValues(t, 70, *pod.SecurityContext.RunAsUser)
	assert.EqualValues(t, 999, *pod.SecurityContext.FSGroup)
	assert.Equal(t, []int64{5}, pod.SecurityContext.SupplementalGroups)
	assert.True(t, *pod.Containers[0].SecurityContext.ReadOnlyRootFilesystem)
	assert.Equal(t, pod.Containers[0].SecurityContext, pod.InitContainers[0].SecurityContext)
	assert.Nil(t, meta.FindStatusCondition(w.status().Conditions, cluster.ConditionSafeSettings))

	w.editYAML(t, `seccompProfile: {type: Unconfined}`)
	assert.Equal(t, restart, w.settleWorkloads())
	w.requireFinding(t, cluster.ConditionSafeSettings, "PodSettings", "restricted: seccompProfile", true)

	w.editYAML(t, `securityContext: {runAsUser: 71}`)
	assert.Empty(t, w.settleWorkloads())
	assert.Contains(t, w.ready().Message, "spec.securityContext.runAsUser: Forbidden: must be 70")
	w.editYAML(t, `{securityContext: null, podSecurityContext: null}`)
	assert.Empty(t, w.settleWorkloads())
	assert.Contains(t, w.ready().Message, "spec.podSecurityContext.runAsUser: Forbidden: must be 70")
}

func TestNoPodIsReplacedWhileAProjectedSourceIsMissing(t *testing.T) {
	t.Parallel()
	w := readyWorld(t)
	w.editYAML(t, `
projectedVolumeTemplate:
  sources:
    - configMap: {name: files, items: [{key: words, path: words}]}
    - secret: {name: absent, optional: true}`)
	assert.Empty(t, w.settleWorkloads())
	w.requireFinding(t, cluster.ConditionReferencesFound, "ReferenceMissing", "without ConfigMap files.", false)

	const files = `{apiVersion: v1, kind: ConfigMap, metadata: {name: files, namespace: demo}, binaryData: `
	w.ApplyYAML(files + `{other: AA==}}`)
	assert.Empty(t, w.settleWorkloads())
	w.requireFinding(t, cluster.ConditionReferencesFound, "ReferenceMissing", "the key words of ConfigMap", false)

	w.ApplyYAML(files + `{words: AA==}}`)
	assert.Equal(t, restart, w.settleWorkloads())
	w.RequireReady(pg)
}

func TestADrillGetsNoProjectedTokenForTheAPIServer(t *testing.T) {
	forStore := corev1.VolumeProjection{ServiceAccountToken: &corev1.ServiceAccountTokenProjection{Audience: "sts"}}
	forAPI := corev1.VolumeProjection{ServiceAccountToken: &corev1.ServiceAccountTokenProjection{}}
	source := &v1alpha1.Cluster{}
	source.Spec.ProjectedVolumeTemplate = &corev1.ProjectedVolumeSource{
		Sources: []corev1.VolumeProjection{forAPI, forStore},
	}
	source.Default()
	noClaim := func(contract.Volume) corev1.PersistentVolumeClaimSpec { return corev1.PersistentVolumeClaimSpec{} }

	volumes := cluster.Settings{}.DrillPod(source, nil, noClaim).Spec.Volumes
	assert.Equal(t, []corev1.VolumeProjection{forStore}, volumes[len(volumes)-1].Projected.Sources)
	assert.Len(t, source.Spec.ProjectedVolumeTemplate.Sources, 2)
}

func TestTheSizeLimitsReachThePodsAndTheJobs(t *testing.T) {
	t.Parallel()
	limits := func(pod corev1.PodSpec) map[string]string {
		byVolume := map[string]string{}
		for _, volume := range pod.Volumes {
			if volume.EmptyDir != nil && volume.EmptyDir.SizeLimit != nil {
				byVolume[volume.Name] = volume.EmptyDir.SizeLimit.String()
			}
		}
		return byVolume
	}
	w := readyWorld(t)
	require.Empty(t, limits(w.pod("pg-1").Spec))
	w.editYAML(t, `ephemeralVolumesSizeLimit: {temporaryData: 1Gi, shm: 64Mi}`)
	assert.Equal(t, restart, w.settleWorkloads())
	wanted := map[string]string{"scratch-data": "1Gi", "shm": "64Mi"}
	assert.Equal(t, wanted, limits(w.pod("pg-1").Spec))

	w.Pending["Job/pg-2-join"] = true
	w.editYAML(t, `instances: 2`)
	w.MustSettle()
	assert.Equal(t, wanted, limits(w.job("pg-2-join").Spec.Template.Spec))
}

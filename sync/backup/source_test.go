package backup_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/hooktest"
	"github.com/statehook/statehook/sync/backup"
	"github.com/statehook/statehook/sync/cluster"
)

const summarizing = `, postgresql: {parameters: {summarize_wal: "on"}}`

// start applies the Backup b with more fields of its spec, whose Job then does nothing by itself.
func (w *world) start(fields string) {
	w.jobRuns = false
	w.ApplyYAML(`{apiVersion: statehook.dev/v1alpha1, kind: Backup, metadata: {name: b},
		spec: {cluster: {name: pg}` + fields + `}}`)
	w.MustSettle()
}

func (w *world) plan() contract.BackupPlan { return w.planOf(child) }

func (w *world) planOf(name string) (plan contract.BackupPlan) {
	w.t.Helper()
	job := hooktest.Get(w.Harness, mc.Jobs, namespace, name)
	require.NotNil(w.t, job)
	require.NoError(w.t, json.Unmarshal([]byte(job.Annotations[backup.PlanAnnotation]), &plan))
	return plan
}

func (w *world) address(pod string) string {
	return hooktest.Get(w.Harness, mc.Pods, namespace, pod).Status.PodIP
}

// report changes what a manager says. All but the archive's part lasts only in a world without actors.
func (w *world) report(pod string, change func(*contract.Report)) {
	hooktest.Edit(w.Harness, mc.Pods, namespace, pod, func(pod *corev1.Pod) {
		report := contract.ReadReport(pod.Annotations)
		change(&report)
		pod.Annotations[contract.ReportAnnotation] = report.String()
	})
	w.MustSettle()
}

func TestTheJobMountsNoVolumeAndGoesWhereTheClusterMay(t *testing.T) {
	w := newWorld(t, moreVolumes+archive+`, inheritedMetadata: {labels: {azure.workload.identity/use: "true"}},
		affinity: {nodeSelector: {pool: db}, tolerations: [{key: db, operator: Exists}], podAntiAffinityType: required,
		nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [
			{weight: 1, preference: {matchExpressions: [{key: fast, operator: Exists}]}}]}}`)
	w.start("")
	template := w.job().Spec.Template
	assert.NotContains(t, template.Labels, contract.ClusterLabel)
	assert.Contains(t, template.Labels, "azure.workload.identity/use")
	assert.Empty(t, cluster.MountedClaims(&template.Spec))
	instance := hooktest.Get(w.Harness, mc.Pods, namespace, "pg-1").Spec
	assert.Equal(t, &corev1.Affinity{NodeAffinity: instance.Affinity.NodeAffinity}, template.Spec.Affinity)
	assert.Equal(t, instance.NodeSelector, template.Spec.NodeSelector)
	assert.Equal(t, instance.Tolerations, template.Spec.Tolerations)
	assert.Equal(t, "pg", template.Spec.ServiceAccountName)
}

func TestTheTargetChoosesTheInstance(t *testing.T) {
	const plugin = ", method: plugin, pluginConfiguration: {name: " + v1alpha1.BarmanCloudPlugin + "}"
	for name, test := range map[string]struct {
		clusterTarget, fields, want string
		pod                         string
		change                      func(*contract.Report)
	}{
		"by default":          {want: "pg-2"},
		"for the plugin":      {fields: plugin, want: "pg-2"},
		"by the Cluster":      {clusterTarget: "primary", want: "pg-1"},
		"by the Backup":       {fields: ", target: primary", want: "pg-1"},
		"against the Cluster": {clusterTarget: "primary", fields: ", target: prefer-standby", want: "pg-2"},
		"for snapshots":       {fields: ", method: volumeSnapshot", want: "pg-1"},
		"that has caught up": {
			pod: "pg-1", change: func(r *contract.Report) { r.Roster = []string{"pg-3"} }, want: "pg-3",
		},
		"with the present spec": {pod: "pg-2", change: func(r *contract.Report) { r.Applied = "old" }, want: "pg-3"},
		"under an old primary":  {pod: "pg-1", change: func(r *contract.Report) { r.Capabilities = nil }, want: "pg-1"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, archive+", instances: 3")
			w.editCluster(func(c *v1alpha1.Cluster) { c.Spec.Backup.Target = test.clusterTarget })
			w.MustSettle()
			w.Actors = nil
			if test.change != nil {
				w.report(test.pod, test.change)
			}
			w.start(test.fields)
			plan := w.plan()
			assert.Equal(t, []string{test.want, w.address(test.want)}, []string{plan.Instance, plan.Address})
			assert.Equal(t, test.want != "pg-1", plan.PrimaryAddress == w.address("pg-1"))
			assert.Equal(t, test.want, w.status().Instance)
			assert.Contains(t, w.job().Spec.Template.Spec.Containers[0].Env,
				corev1.EnvVar{Name: contract.EnvInstance, Value: test.want})
		})
	}
}

func TestAnAttemptEndsOnlyWhenItsReplicaHasGone(t *testing.T) {
	w := startedWorld(t, ", instances: 3")
	w.setContainer(corev1.PodRunning, running)
	w.Actors = nil
	w.report("pg-1", func(r *contract.Report) { r.Roster = []string{"pg-3"} })
	w.require(v1alpha1.BackupRunning, "Running")

	hooktest.Edit(w.Harness, mc.Pods, namespace, "pg-2", func(pod *corev1.Pod) { pod.Status.PodIP = "10.9.9.9" })
	w.MustSettle()
	assert.Contains(t, w.require(v1alpha1.BackupRunning, "Retrying"), "the replica pg-2 is no longer at")
	w.wait(10 * time.Second)
	assert.Equal(t, "pg-3", w.plan().Instance)
}

func TestTheLastAttemptsGoToThePrimary(t *testing.T) {
	w := startedWorld(t, ", instances: 2")
	for range backup.MaxAttempts / 2 {
		assert.Equal(t, "pg-2", w.plan().Instance)
		w.setContainer(corev1.PodFailed, ended(1, "the replica cannot read a block"))
		w.MustSettle()
		w.wait(5 * time.Minute)
	}
	assert.Equal(t, "pg-1", w.plan().Instance)
}

func TestAnIncrementalBackupNamesItsParentOrWhyItIsFull(t *testing.T) {
	for _, test := range []struct{ result, parent, words string }{
		{`"parentID": "20300101T000000"`, "20300101T000000", "since the backup 20300101T000000"},
		{`"whyFull": "the store has no backup"`, "", "A full backup was taken: the store has no backup."},
	} {
		w := newWorld(t, archive+summarizing)
		w.start(", incremental: true")
		assert.True(t, w.plan().Incremental)
		w.setContainer(corev1.PodSucceeded, ended(0, `{"stoppedAt": "2030-01-01T01:00:00Z", `+test.result+`}`))
		w.MustSettle()
		w.require(v1alpha1.BackupCompleted, mc.ReasonAllReady)
		assert.Equal(t, []string{test.parent, "pg-1"}, []string{w.status().ParentBackupID, w.status().Instance})
		assert.Contains(t, w.Condition(theBackup, backup.ConditionIncremental).Message, test.words)
	}
}

func TestAnIncrementalBackupIsRefusedWithTheCure(t *testing.T) {
	w := newWorld(t, archive+`, postgresql: {parameters: {Summarize_WAL: "off"}}`)
	w.start(", incremental: true")
	assert.Contains(t, w.require(v1alpha1.BackupPending, "IncrementalUnavailable"), `summarize_wal: "on"`)
	w.editCluster(func(c *v1alpha1.Cluster) { c.Spec.PostgreSQL.Parameters["Summarize_WAL"] = "true" })
	w.MustSettle()
	w.require(v1alpha1.BackupRunning, "Running")

	w = newWorld(t, archive)
	w.ApplyYAML(`{apiVersion: statehook.dev/v1alpha1, kind: Cluster, metadata: {name: old},
		spec: {imageName: "postgres:16", storage: {size: 1Gi}` + archive + `}}`)
	w.ApplyYAML(`{apiVersion: statehook.dev/v1alpha1, kind: Backup, metadata: {name: b},
		spec: {cluster: {name: old}, incremental: true}}`)
	w.MustSettle()
	assert.Contains(t, w.require(v1alpha1.BackupPending, "IncrementalUnavailable"), "needs PostgreSQL 17")
}

func TestAnUploadMayTellItsProgressAndNothingElse(t *testing.T) {
	w := startedWorld(t, "")
	rules := hooktest.Get(w.Harness, mc.Roles, namespace, child).Rules
	require.Len(t, rules, 1)
	assert.Equal(t, []string{"patch", "jobs", child},
		slices.Concat(rules[0].Verbs, rules[0].Resources, rules[0].ResourceNames))
	assert.Equal(t, "pg", hooktest.Get(w.Harness, mc.RoleBindings, namespace, child).Subjects[0].Name)

	w.setContainer(corev1.PodRunning, running)
	hooktest.Edit(w.Harness, mc.Jobs, namespace, child, func(job *batchv1.Job) {
		job.Annotations[contract.ProgressAnnotation] = "uploaded 3 GiB of 9 GiB"
	})
	w.MustSettle()
	assert.Contains(t, w.require(v1alpha1.BackupRunning, "Running"), "reports: uploaded 3 GiB of 9 GiB.")

	hooktest.Edit(w.Harness, mc.Jobs, namespace, child, func(job *batchv1.Job) {
		plan := job.Annotations[backup.PlanAnnotation]
		job.Annotations[backup.PlanAnnotation] = strings.Replace(plan, "s3://backups/", "s3://other/", 1)
	})
	w.MustSettle()
	assert.Contains(t, w.require(v1alpha1.BackupFailed, "JobFailed"), "has a changed annotation")
}

func TestAJobThatTheAPIServerRefusesIsNamed(t *testing.T) {
	w := startedWorld(t, "")
	// Each step makes the Job, and the next one finds none.
	refuse := func() {
		w.Delete(theJob, "")
		w.MustStep()
	}
	refuse()
	w.require(v1alpha1.BackupPending, "Starting")
	w.Now = w.Now.Add(time.Minute)
	refuse()
	assert.Contains(t, w.require(v1alpha1.BackupPending, "JobRefused"), "describe pgb/b")
	w.MustSettle()
	assert.Empty(t, w.Condition(theBackup, backup.ConditionJobCreated).Reason)
}

package cluster_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/hooktest"
	"github.com/statehook/statehook/sync/cluster"
)

// putQueries writes the key q of the ConfigMap or the Secret named extra.
func (w world) putQueries(kind, text string) {
	field := map[string]string{"ConfigMap": "data", "Secret": "stringData"}[kind]
	w.ApplyYAML(fmt.Sprintf("{apiVersion: v1, kind: %s, metadata: {name: extra, namespace: demo}, %s: {q: %q}}",
		kind, field, text))
}

// monitoringProblem settles, and requires that the Cluster is Ready with the same Pods.
func (w world) monitoringProblem(t *testing.T) string {
	t.Helper()
	require.Empty(t, w.settleWorkloads())
	w.RequireReady(pg)
	if found := meta.FindStatusCondition(w.status().Conditions, cluster.ConditionMonitoring); found != nil {
		return found.Message
	}
	return ""
}

func TestCustomQueriesReachTheManagersAndTheirFaultsStopNothing(t *testing.T) {
	w := readyWorld(t)
	w.editYAML(t, "monitoring: {customQueriesConfigMap: [{name: cnpg-default-monitoring, key: queries}]}")
	assert.Empty(t, w.monitoringProblem(t))

	w.editYAML(t, "monitoring: {customQueriesConfigMap: [{name: extra, key: q}], "+
		"customQueriesSecret: [{name: extra, key: q}]}")
	assert.Equal(t, "The key q of ConfigMap extra: it does not exist. The key q of Secret extra: it does not exist.",
		w.monitoringProblem(t))

	w.putQueries("ConfigMap", "a: {query: SELECT 1}")
	w.putQueries("Secret", "b: {query: SELECT 2}")
	assert.Empty(t, w.monitoringProblem(t))
	working := w.secret("pg-input")
	assert.Contains(t, string(working["qc_extra_q"]), "SELECT 1")
	assert.Contains(t, string(working["qs_extra_q"]), "SELECT 2")

	t.Log("A file that cannot be used at all stays as it was")
	w.putQueries("ConfigMap", "a: {query: "+strings.Repeat("x", 128<<10)+"}")
	w.putQueries("Secret", "hunter2")
	assert.Equal(t, "The key q of ConfigMap extra: a Cluster's queries may take 128 KiB together. "+
		"The key q of Secret extra: line 1: it must map names to queries.", w.monitoringProblem(t))
	assert.Equal(t, working, w.secret("pg-input"))

	w.editYAML(t, "monitoring: {customQueriesConfigMap: [], customQueriesSecret: []}")
	assert.Empty(t, w.monitoringProblem(t))
	assert.NotContains(t, w.secret("pg-input"), "qs_extra_q")
}

func TestAManagerWithoutMetricsIsNamed(t *testing.T) {
	w := readyWorld(t)
	w.editYAML(t, "monitoring: {tls: {enabled: true}}")
	require.Empty(t, w.monitoringProblem(t))
	w.withoutManagers()
	w.report("pg-1", func(report *contract.Report) {
		report.Capabilities = slices.DeleteFunc(report.Capabilities, func(capability contract.Capability) bool {
			return capability == contract.Metrics
		})
	})
	assert.Contains(t, w.monitoringProblem(t), "Pod pg-1 runs the manager of an earlier statehook, which serves no")
}

func (w world) facts(t *testing.T) (facts contract.Facts) {
	t.Helper()
	text := hooktest.Get(w.Harness, mc.ConfigMaps, "demo", "pg-config").Data[contract.FactsFile]
	require.NoError(t, json.Unmarshal([]byte(text), &facts))
	return facts
}

func TestTheManagersLearnWhatOnlyTheHooksKnow(t *testing.T) {
	w := readyWorld(t)
	input := w.pod("pg-1").Annotations[contract.InputAnnotation]
	hooktest.Edit(w.Harness, mc.Pods, "demo", "pg-1", func(pod *corev1.Pod) { pod.Spec.NodeName = "a" })
	w.ApplyYAML("{apiVersion: batch/v1, kind: Job, metadata: {name: nightly-backup, namespace: demo}}")
	failedAt := w.Now.UTC().Truncate(time.Second)
	hooktest.Edit(w.Harness, mc.Jobs, "demo", "nightly-backup", func(job *batchv1.Job) {
		job.Labels = cluster.BackupJobLabels("pg")
		job.Status.Conditions = []batchv1.JobCondition{
			{Type: batchv1.JobFailed, Status: corev1.ConditionTrue, LastTransitionTime: metav1.NewTime(failedAt)},
		}
	})
	w.MustSettle()
	w.remove(mc.Jobs.Resource, "nightly-backup")
	w.MustSettle()
	w.RequireReady(pg)
	assert.Equal(t, contract.Facts{Nodes: 1, LastFailedBackup: failedAt}, w.facts(t))
	assert.Equal(t, input, w.pod("pg-1").Annotations[contract.InputAnnotation], "no manager has to apply them")

	w.editYAML(t, "{primaryUpdateStrategy: supervised, env: [{name: A, value: b}]}")
	w.MustSettle()
	assert.Equal(t, "pg-1", w.facts(t).AwaitsUser)

	w.hibernate("on")
	w.hibernate("off")
	assert.Equal(t, failedAt, w.facts(t).LastFailedBackup, "it outlasts a hibernation")
}

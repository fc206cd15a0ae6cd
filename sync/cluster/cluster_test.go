package cluster_test

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/hooks"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/hooktest"
	"github.com/statehook/statehook/metacontroller/simulator"
	"github.com/statehook/statehook/sync/cluster"
)

const example = "../../examples/cluster.yaml"

var pg = simulator.KeyFor(cluster.Type.Resource, "demo", "pg")

type world struct {
	*hooktest.Harness
	settings *cluster.Settings
}

// newWorld holds the example Cluster, not yet synced. Its settings can be changed at any time.
func newWorld(t *testing.T) world {
	t.Helper()
	settings := &cluster.Settings{OperatorImage: "statehook:1", OperatorVersion: "1"}
	controller := hooks.Cluster(*settings)
	controller.Sync = func(ctx context.Context, req *cluster.Request, res *mc.Response) { settings.Sync(ctx, req, res) }
	w := world{hooktest.New(t, controller), settings}
	w.Actors = append(w.Actors, hooks.PretendManagers)
	w.ApplyFile(example)
	return w
}

func readyWorld(t *testing.T) world {
	t.Helper()
	w := newWorld(t)
	w.MustSettle()
	w.RequireReady(pg)
	return w
}

func (w world) edit(change func(*v1alpha1.Cluster)) {
	hooktest.Edit(w.Harness, cluster.Type, "demo", "pg", change)
}

func (w world) remove(resource mc.Resource, name string) {
	w.Delete(simulator.KeyFor(resource, "demo", name), metav1.DeletePropagationBackground)
}

// editYAML merges fields into the spec.
func (w world) editYAML(t *testing.T, spec string) {
	t.Helper()
	w.edit(func(c *v1alpha1.Cluster) { require.NoError(t, yaml.UnmarshalStrict([]byte(spec), &c.Spec)) })
}

func (w world) claim(name string) *corev1.PersistentVolumeClaim {
	return hooktest.Get(w.Harness, mc.Claims, "demo", name)
}

func (w world) pod(name string) *corev1.Pod  { return hooktest.Get(w.Harness, mc.Pods, "demo", name) }
func (w world) job(name string) *batchv1.Job { return hooktest.Get(w.Harness, mc.Jobs, "demo", name) }

func (w world) status() v1alpha1.ClusterStatus {
	return hooktest.Get(w.Harness, cluster.Type, "demo", "pg").Status
}

// report changes what a manager says about its present input.
func (w world) report(name string, change func(*contract.Report)) {
	hooktest.Edit(w.Harness, mc.Pods, "demo", name, func(pod *corev1.Pod) {
		report := contract.ReadReport(pod.Annotations)
		report.Applied = pod.Annotations[contract.InputAnnotation]
		change(&report)
		pod.Annotations[contract.ReportAnnotation] = report.String()
	})
}

func (w world) plan() string {
	return hooktest.Get(w.Harness, mc.ConfigMaps, "demo", "pg-config").Data[contract.PlanFile]
}

func (w world) ready() metav1.Condition { return w.Condition(pg, api.ConditionReady) }

// settleWorkloads returns only the creations and deletions of Jobs and Pods.
func (w world) settleWorkloads() []string {
	return slices.DeleteFunc(w.MustSettle(), func(event string) bool {
		return strings.HasPrefix(event, "update") ||
			!strings.Contains(event, " Job/") && !strings.Contains(event, " Pod/")
	})
}

var restart = []string{"delete Pod/pg-1", "create Pod/pg-1"}

func TestWholeResponses(t *testing.T) {
	w := newWorld(t)
	w.MustStep()
	hooktest.Golden(t, "first", withoutKeys(w.Last(pg).Response))
	w.MustSettle()
	hooktest.Golden(t, "settled", withoutKeys(w.Last(pg).Response))
}

// withoutKeys leaves out the PEM blocks and their hash, as their encoding is Go's to change.
func withoutKeys(response []byte) []byte {
	return regexp.MustCompile(`"LS0tLS1CRUdJTi[^"]*"|"[0-9a-f]{16}"`).ReplaceAll(response, []byte(`"PEM"`))
}

func TestThePodStartsOnlyOnAnInitializedVolume(t *testing.T) {
	w := newWorld(t)
	w.Pending["Job/pg-1-initdb"] = true
	assert.Equal(t, []string{"create Job/pg-1-initdb"}, w.settleWorkloads())
	assert.Equal(t, "initializing", hooktest.Get(w.Harness, mc.Claims, "demo", "pg-1").Annotations["cnpg.io/pvcStatus"])

	w.remove(mc.Jobs.Resource, "pg-1-initdb")
	assert.Equal(t, []string{"create Job/pg-1-initdb"}, w.settleWorkloads(), "a lost Job is made again")

	w.edit(func(c *v1alpha1.Cluster) { c.Spec.ImageName = "postgres:18" })
	assert.Equal(t, []string{"delete Job/pg-1-initdb", "create Job/pg-1-initdb"}, w.settleWorkloads(),
		"so is one with a wrong image")

	clear(w.Pending)
	assert.Equal(t, []string{"delete Job/pg-1-initdb", "create Pod/pg-1"}, w.settleWorkloads())
}

func TestAFailedJobStaysUntilItIsDeleted(t *testing.T) {
	w := newWorld(t)
	w.MustStep()
	hooktest.Edit(w.Harness, mc.Jobs, "demo", "pg-1-initdb", func(job *batchv1.Job) {
		job.Status = batchv1.JobStatus{
			Conditions: []batchv1.JobCondition{{Type: batchv1.JobFailed, Status: corev1.ConditionTrue}},
		}
	})
	assert.Empty(t, w.settleWorkloads())
	assert.Contains(t, w.Condition(pg, api.ConditionStalled).Message, "kubectl -n demo logs job/pg-1-initdb")

	w.remove(mc.Jobs.Resource, "pg-1-initdb")
	w.MustSettle()
	w.RequireReady(pg)
}

func TestAJobThatFilledAnotherVolumeDoesNotCount(t *testing.T) {
	w := newWorld(t)
	w.MustStep()
	w.remove(mc.Claims.Resource, "pg-1")
	assert.Equal(t, []string{
		"delete Job/pg-1-initdb", "create Job/pg-1-initdb", "delete Job/pg-1-initdb", "create Pod/pg-1",
	}, w.settleWorkloads())
}

func TestALostVolumeIsNeverReplacedByAnEmptyOne(t *testing.T) {
	for _, claim := range []string{"pg-1", "pg-1-wal", "pg-1-tbs-archive"} {
		w := readyWorld(t)
		w.remove(mc.Pods.Resource, "pg-1")
		w.remove(mc.Claims.Resource, claim)
		assert.Equal(t, []string{"update ConfigMap/pg-config"}, w.MustSettle())
		assert.Equal(t, "DataLost", w.ready().Reason)
		assert.Contains(t, w.ready().Message, ": "+claim+".")
	}
}

func TestRetainedVolumesBindTheNextClusterToTheirSpec(t *testing.T) {
	w := readyWorld(t)
	w.Delete(pg, metav1.DeletePropagationBackground)
	w.MustSettle()
	w.ApplyFile(example)
	w.edit(func(c *v1alpha1.Cluster) { c.Spec.WalStorage = nil })
	assert.Contains(t, w.settleWorkloads(), "create Pod/pg-1")
	assert.Contains(t, w.ready().Message, "spec.walStorage: Forbidden")
}

func TestThePodIsReplacedOnlyForItsOwnConfiguration(t *testing.T) {
	w := readyWorld(t)
	w.settings.OperatorImage, w.settings.OperatorVersion = "statehook:2", "2"
	w.edit(func(c *v1alpha1.Cluster) { c.Spec.PostgreSQL.Parameters["work_mem"] = "8MB" })
	assert.Empty(t, w.settleWorkloads())

	for name, change := range map[string]func(*v1alpha1.Cluster){
		"image":      func(c *v1alpha1.Cluster) { c.Spec.ImageName = "postgres:17.9" },
		"annotation": func(c *v1alpha1.Cluster) { c.Annotations = map[string]string{api.RestartAnnotation: "now"} },
		"resources": func(c *v1alpha1.Cluster) {
			c.Spec.Resources.Limits = corev1.ResourceList{"memory": *c.Spec.Storage.Size}
		},
		"tablespace": func(c *v1alpha1.Cluster) {
			cold := v1alpha1.Tablespace{Name: "_Cold$1", Storage: c.Spec.Storage}
			c.Spec.Tablespaces = append(c.Spec.Tablespaces, cold)
		},
	} {
		w.edit(change)
		assert.Equal(t, restart, w.settleWorkloads(), name)
	}
	assert.NotNil(t, hooktest.Get(w.Harness, mc.Claims, "demo", "pg-1-tbs-1cold-1"))

	hooktest.Edit(w.Harness, mc.Pods, "demo", "pg-1", func(pod *corev1.Pod) { pod.Status.Phase = corev1.PodFailed })
	assert.Equal(t, restart, w.settleWorkloads(), "evicted")
}

func TestARestartNeverFinishesOffADeletedClaim(t *testing.T) {
	w := readyWorld(t)
	hooktest.Edit(w.Harness, mc.Claims, "demo", "pg-1", func(c *corev1.PersistentVolumeClaim) {
		c.Finalizers = []string{"kubernetes.io/pvc-protection"}
	})
	w.remove(mc.Claims.Resource, "pg-1")
	w.edit(func(c *v1alpha1.Cluster) { c.Spec.ImageName = "postgres:17.9" })
	assert.Empty(t, w.settleWorkloads())
	assert.Equal(t, "VolumeDeleted", w.ready().Reason)
}

func TestAnInvalidSpecChangesNothingButStillGetsItsPod(t *testing.T) {
	for field, change := range map[string]func(*v1alpha1.Cluster){
		"spec.storage.size": func(c *v1alpha1.Cluster) { c.Spec.Storage.Size = nil },
		"spec.instances":    func(c *v1alpha1.Cluster) { c.Spec.Instances = new(int32(0)) },
		"spec.imageName":    func(c *v1alpha1.Cluster) { c.Spec.ImageName = "postgres:16" },
		"spec.walStorage":   func(c *v1alpha1.Cluster) { c.Spec.WalStorage = nil },
		"spec.tablespaces":  func(c *v1alpha1.Cluster) { c.Spec.Tablespaces = nil },
		"spec.postgresUID":  func(c *v1alpha1.Cluster) { c.Spec.PostgresUID = nil },
		"spec.bootstrap.initdb.owner": func(c *v1alpha1.Cluster) {
			c.Spec.Bootstrap.InitDB = &v1alpha1.InitDB{Application: v1alpha1.Application{Owner: "other"}}
		},
	} {
		t.Run(field, func(t *testing.T) {
			w := readyWorld(t)
			before := hooktest.Get(w.Harness, mc.Pods, "demo", "pg-1")
			w.edit(change)
			assert.Empty(t, w.MustSettle())
			assert.Contains(t, w.Condition(pg, api.ConditionStalled).Message, field)

			w.remove(mc.Pods.Resource, "pg-1")
			assert.Equal(t, []string{"create Pod/pg-1"}, w.settleWorkloads())
			assert.Equal(t, before.Spec, hooktest.Get(w.Harness, mc.Pods, "demo", "pg-1").Spec)
		})
	}
}

func TestNoJobRunsOnAStrangersVolume(t *testing.T) {
	w := newWorld(t)
	w.ApplyYAML(`---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: pg-1, namespace: demo, labels: {cnpg.io/cluster: pg}}`)
	assert.Empty(t, w.settleWorkloads())
	assert.Equal(t, mc.ReasonNameConflict, w.ready().Reason)
}

func TestTheAnyServiceFollowsItsFlag(t *testing.T) {
	w := readyWorld(t)
	w.settings.CreateAnyService = true
	require.Contains(t, w.MustSettle(), "create Service/pg-any")
	assert.Equal(t, "pg-any", hooktest.Get(w.Harness, mc.Pods, "demo", "pg-1").Spec.Subdomain)
	w.settings.CreateAnyService = false
	assert.Contains(t, w.MustSettle(), "delete Service/pg-any")
}

func TestReadyWaitsForTheManagerAndRepeatsItsProblem(t *testing.T) {
	w := readyWorld(t)
	w.Actors = nil
	w.edit(func(c *v1alpha1.Cluster) { c.Spec.PostgreSQL.Parameters["work_mem"] = "plenty" })
	for range 3 {
		w.MustStep()
		assert.Equal(t, "Applying", w.ready().Reason)
	}
	w.report("pg-1", func(report *contract.Report) {
		report.Applied = ""
		report.Problem = "a chore has not ended"
	})
	w.MustSettle()
	assert.Equal(t, "Applying", w.ready().Reason)
	assert.Contains(t, w.ready().Message, "a chore has not ended")

	w.report("pg-1", func(report *contract.Report) { report.Problem = "invalid value" })
	w.MustSettle()
	assert.Equal(t, "Pod pg-1 reports: invalid value", w.ready().Message)
}

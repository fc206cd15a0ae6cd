package logical_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/hooks"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/hooktest"
	"github.com/statehook/statehook/metacontroller/simulator"
	"github.com/statehook/statehook/sync/cluster"
	"github.com/statehook/statehook/sync/logical"
)

const sink = `
{apiVersion: v1, kind: Secret, metadata: {name: reader, namespace: demo}, stringData: {password: the-first-password}}
---
apiVersion: statehook.dev/v1alpha1
kind: Cluster
metadata: {name: pg, namespace: demo}
spec:
  imageName: postgres:17
  storage: {size: 1Gi}
  externalClusters:
    - {name: source, connectionParameters: {host: source-rw}, password: {name: reader, key: password}}`

var (
	pg           = simulator.KeyFor(cluster.Type.Resource, "demo", "pg")
	publication  = simulator.KeyFor(logical.Publications.Resource, "demo", "orders")
	subscription = simulator.KeyFor(logical.Subscriptions.Resource, "demo", "orders")
	passwordFile = contract.SecretFile(v1alpha1.KeyRef{Name: "reader", Key: "password"})
)

type world struct {
	*hooktest.Harness
	t *testing.T
}

func newWorld(t *testing.T) world {
	t.Helper()
	t.Parallel()
	settings := cluster.Settings{OperatorImage: "statehook:1", OperatorVersion: "1"}
	w := world{hooktest.New(t, hooks.Cluster(settings), hooks.Publication(), hooks.Subscription()), t}
	w.Actors = append(w.Actors, hooks.PretendManagers)
	w.ApplyYAML(sink)
	w.MustSettle()
	return w
}

func (w world) apply(key simulator.Key, fields string) {
	w.ApplyYAML(fmt.Sprintf(`{apiVersion: statehook.dev/v1alpha1, kind: %s, metadata: {name: %s, namespace: demo},
  spec: {cluster: {name: pg}, dbname: app, name: orders, %s}}`, key.Kind, key.Name, fields))
	w.MustSettle()
}

func (w world) subscribe(policy string) {
	w.apply(subscription, "externalClusterName: source, publicationName: all, subscriptionReclaimPolicy: "+policy)
}

func (w world) remove(key simulator.Key) {
	w.Delete(key, metav1.DeletePropagationBackground)
	w.MustSettle()
}

func (w world) files() map[string][]byte {
	return hooktest.Get(w.Harness, mc.Secrets, "demo", "pg-input").Data
}

func (w world) requests() []contract.LogicalRequest {
	var input contract.LogicalInput
	if file, exists := w.files()[contract.LogicalFile]; exists {
		require.NoError(w.t, json.Unmarshal(file, &input))
	}
	return input.Requests
}

// report takes the place of the pretended manager, from now on.
func (w world) report(change func(*contract.Report)) {
	w.Actors = w.Actors[:1]
	hooktest.Edit(w.Harness, mc.Pods, "demo", "pg-1", func(pod *corev1.Pod) {
		report := contract.ReadReport(pod.Annotations)
		report.Applied = pod.Annotations[contract.InputAnnotation]
		change(&report)
		pod.Annotations[contract.ReportAnnotation] = report.String()
	})
	w.MustSettle()
}

func (w world) reportOutcome(outcome contract.LogicalOutcome) {
	outcomes := map[string]contract.LogicalOutcome{w.requests()[0].Version: outcome}
	w.report(func(report *contract.Report) { report.Logical.Outcomes = outcomes })
}

func (w world) requireReason(key simulator.Key, reason, words string) {
	w.t.Helper()
	ready := w.Condition(key, api.ConditionReady)
	require.Equal(w.t, metav1.ConditionFalse, ready.Status)
	require.Equal(w.t, reason, ready.Reason, ready.Message)
	require.Contains(w.t, ready.Message, words)
}

func (w world) status() v1alpha1.LogicalStatus {
	return hooktest.Get(w.Harness, logical.Subscriptions, "demo", "orders").Status
}

func TestASubscriptionIsReadyOnlyWhileThePrimarySaysThatItReplicates(t *testing.T) {
	w := newWorld(t)
	w.subscribe("retain")
	w.RequireReady(subscription)

	w.reportOutcome(contract.LogicalOutcome{Reason: "ApplyFailing", Message: "A conflict.", Applied: true})
	w.requireReason(subscription, "ApplyFailing", "A conflict.")
	assert.True(t, *w.status().Applied)
	w.reportOutcome(contract.LogicalOutcome{Reason: contract.LogicalNotOurs, Message: "No mark."})
	assert.Equal(t, "NotOurs", w.Condition(subscription, api.ConditionStalled).Reason)
	assert.False(t, *w.status().Applied)
	assert.Equal(t, "No mark.", w.status().Message)
	w.RequireReady(pg)

	t.Log("What the primary said of the last request does not count for the next")
	w.reportOutcome(contract.LogicalOutcome{Reason: contract.LogicalReplicating, Message: "Fine.", Applied: true})
	w.RequireReady(subscription)
	hooktest.Edit(w.Harness, logical.Subscriptions, "demo", "orders", func(s *v1alpha1.Subscription) {
		s.Annotations = map[string]string{v1alpha1.LogicalAdoptAnnotation: "orders"}
	})
	w.MustSettle()
	w.requireReason(subscription, "Applying", "pg-1")
	assert.True(t, w.requests()[0].Adopt)

	w.report(func(report *contract.Report) { report.Capabilities = []contract.Capability{contract.RequestedRoles} })
	w.requireReason(subscription, "ManagerTooOld", "knows no Subscription")
}

func TestAPublishersSecretFollowsItsRotationAndOutlastsARetainedSubscription(t *testing.T) {
	w := newWorld(t)
	assert.NotContains(t, w.files(), passwordFile, "nothing needs it yet")
	w.apply(subscription, "externalClusterName: elsewhere, publicationName: all")
	w.requireReason(subscription, "ExternalClusterMissing", "elsewhere")
	w.subscribe("retain")
	assert.Equal(t, "the-first-password", string(w.files()[passwordFile]))

	w.remove(simulator.KeyFor(mc.Secrets.Resource, "demo", "reader"))
	w.requireReason(subscription, "SecretMissing", "Secret reader")
	w.RequireReady(pg)
	assert.Equal(t, "the-first-password", string(w.files()[passwordFile]))

	w.remove(subscription)
	assert.Nil(t, w.Peek(subscription))
	assert.Empty(t, w.requests())
	w.ApplyYAML(strings.ReplaceAll(sink, "first", "second"))
	w.MustSettle()
	assert.Equal(t, "the-second-password", string(w.files()[passwordFile]))

	hooktest.Edit(w.Harness, cluster.Type, "demo", "pg", func(c *v1alpha1.Cluster) { c.Spec.ExternalClusters = nil })
	w.MustSettle()
	assert.NotContains(t, w.files(), passwordFile)
	assert.NotContains(t, w.files(), contract.LogicalFile)
}

func TestADeletedSubscriptionWaitsForItsDropAndSaysHowToLetItGo(t *testing.T) {
	w := newWorld(t)
	w.subscribe("delete")
	w.report(func(*contract.Report) {})
	for _, release := range []func(){
		func() { w.reportOutcome(contract.LogicalOutcome{Reason: contract.LogicalDropped, Message: "Gone."}) },
		func() {
			w.reportOutcome(contract.LogicalOutcome{Reason: contract.LogicalNothingDropped, Message: "No."})
		},
		func() { w.subscribe("retain") },
		func() { w.remove(pg) },
	} {
		w.subscribe("delete")
		w.remove(subscription)
		require.True(t, w.requests()[0].Drop)
		w.reportOutcome(contract.LogicalOutcome{Reason: contract.LogicalPublisherUnavailable, Message: "Its slot."})
		assert.Regexp(t, "Its slot.*subscriptionReclaimPolicy to retain",
			w.Condition(subscription, mc.ConditionFinalized).Message)
		release()
		assert.Nil(t, w.Peek(subscription))
	}
}

func TestAParentThatIsMadeAgainNeedsNothingOfItsPredecessor(t *testing.T) {
	w := newWorld(t)
	const spec = "target: {allTables: true}, publicationReclaimPolicy: delete"
	w.apply(publication, spec)
	first := w.requests()[0].Owner
	w.Delete(publication, metav1.DeletePropagationOrphan)
	w.MustSettle()
	assert.Empty(t, w.requests())

	w.apply(publication, spec)
	w.RequireReady(publication)
	second := w.requests()[0].Owner
	assert.True(t, second.IsNamesake(first))
	assert.NotEqual(t, first.UID, second.UID)
}

func TestOneThatCannotWorkHoldsUpNoOther(t *testing.T) {
	w := newWorld(t)
	w.subscribe("retain")
	for fields, fault := range map[string]string{
		"target: {}": "spec.target",
		"target: {allTables: true, objects: [{tablesInSchema: a}]}":                  "either allTables or objects",
		"target: {objects: [{}]}":                                                    "spec.target.objects[0]",
		"target: {objects: [{tablesInSchema: a}, {table: {name: b, columns: [c]}}]}": "both tablesInSchema and",
		"target: {allTables: true}, parameters: {publish: 'insert, upsert'}":         "upsert",
		"target: {allTables: true}, parameters: {'x); DROP': 'y'}":                   "spec.parameters",
	} {
		w.apply(publication, fields)
		w.requireReason(publication, mc.ReasonInvalidSpec, fault)
	}
	table := "{table: {name: " + strings.Repeat("t", 60) + "}},"
	w.apply(publication, "target: {objects: ["+strings.Repeat(table, 700)+"]}")
	w.requireReason(publication, "RefusedByCluster", "48 KiB")
	w.RequireReady(subscription)
	w.RequireReady(pg)

	w.apply(subscription, "externalClusterName: source, publicationName: other, parameters: {slot_name: NONE}")
	w.requireReason(subscription, mc.ReasonInvalidSpec, "slot_name")
	assert.False(t, *w.status().Applied)
	assert.Equal(t, "all", w.requests()[0].Subscription.PublicationName, "the last valid request stays")
}

func TestTheyWaitOnAReplicaCluster(t *testing.T) {
	w := newWorld(t)
	w.subscribe("retain")
	w.ApplyYAML(sink + "\n  replica: {enabled: true, source: source}")
	w.MustSettle()
	w.requireReason(subscription, "ReplicaCluster", "promotion")
}

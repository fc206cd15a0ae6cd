package cluster_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/hooktest"
	"github.com/statehook/statehook/metacontroller/simulator"
	"github.com/statehook/statehook/sync/cluster"
)

func (w world) service(name string) *corev1.Service {
	return hooktest.Get(w.Harness, mc.Services, "demo", name)
}

// setServices replaces spec.managed.services.
func (w world) setServices(t *testing.T, services string) {
	t.Helper()
	w.edit(func(c *v1alpha1.Cluster) { c.Spec.ManagedObjects.Services = v1alpha1.ManagedServices{} })
	w.editYAML(t, "managed: {services: {"+services+"}}")
}

func outsideService(strategy, spec string) string {
	return fmt.Sprintf(`additional: [{selectorType: rw, updateStrategy: %s, serviceTemplate: {
  metadata: {name: outside, labels: {a: b, app.kubernetes.io/name: mine}}, spec: {%s}}}]`, strategy, spec)
}

func TestAdditionalServicesComeChangeAndGo(t *testing.T) {
	t.Parallel()
	w := readyWorld(t)
	w.setServices(t, `disabledDefaultServices: [ro, r], `+outsideService("patch", "type: LoadBalancer"))
	assert.Empty(t, w.settleWorkloads())
	w.RequireReady(pg)
	assert.Equal(t, []string{"outside", "pg-rw"}, w.names(mc.Services.Resource))
	first := w.service("outside")
	assert.Equal(t, w.service("pg-rw").Spec.Ports, first.Spec.Ports)
	assert.Subset(t, first.Labels, map[string]string{"a": "b", "app.kubernetes.io/name": "postgresql"})

	w.setServices(t, outsideService("patch", "type: NodePort"))
	w.MustSettle()
	assert.Equal(t, corev1.ServiceTypeNodePort, w.service("outside").Spec.Type)
	assert.Equal(t, first.UID, w.service("outside").UID)

	t.Log("The API server refuses a change, which replace can make")
	w.Refuse = func(verb simulator.Verb, key simulator.Key) bool { return key.Name == "outside" && verb == "update" }
	w.setServices(t, outsideService("patch", "clusterIP: None"))
	w.MustStep()
	w.MustStep()
	w.Now = w.Now.Add(2 * time.Minute)
	w.MustStep()
	w.requireFinding(t, cluster.ConditionServicesReady, "ServiceNotApplied", "updateStrategy: replace", false)
	w.setServices(t, outsideService("replace", "clusterIP: None"))
	w.MustSettle()
	w.RequireReady(pg)
	assert.NotEqual(t, first.UID, w.service("outside").UID)

	w.setServices(t, outsideService("replace", "externalIPs: [192.0.2.1]"))
	assert.Empty(t, w.MustSettle(), "an invalid spec changes nothing")
	assert.Contains(t, w.ready().Message, "externalIPs")

	w.setServices(t, "")
	w.MustSettle()
	assert.Equal(t, []string{"pg-r", "pg-ro", "pg-rw"}, w.names(mc.Services.Resource))
}

func TestAStrangersServiceIsAConflict(t *testing.T) {
	t.Parallel()
	w := readyWorld(t)
	w.ApplyYAML(`{apiVersion: v1, kind: Service, metadata: {name: outside, namespace: demo}, spec: {selector: {a: b}}}`)
	w.setServices(t, outsideService("replace", ""))
	w.MustSettle()
	w.requireFinding(t, cluster.ConditionServicesReady, mc.ReasonNameConflict, "Service outside", false)
	assert.Equal(t, map[string]string{"a": "b"}, w.service("outside").Spec.Selector)

	w.remove(mc.Services.Resource, "outside")
	w.MustSettle()
	w.RequireReady(pg)
}

func TestAnAdditionalServiceFollowsAFailoverAndARestoreInPlace(t *testing.T) {
	t.Parallel()
	w := restorableWorld(t)
	w.setServices(t, outsideService("replace", ""))
	w.MustSettle()
	uid := w.service("outside").UID
	w.failOver("pg-2")
	require.Equal(t, []string{"pg-2"}, w.endpoints("outside"))

	w.editYAML(t, restoreToNoon)
	w.MustSettle()
	w.RequireReady(pg)
	assert.Equal(t, w.service("pg-rw").Spec.Selector, w.service("outside").Spec.Selector)
	assert.Equal(t, []string{w.status().CurrentPrimary}, w.endpoints("outside"))
	assert.Equal(t, uid, w.service("outside").UID, "a load balancer would lose its address")
}

func TestAClusterWhoseDefaultServiceIsRefusedIsNotReady(t *testing.T) {
	w := newWorld(t)
	w.editYAML(t, "instances: 1")
	w.Refuse = func(verb simulator.Verb, key simulator.Key) bool {
		return verb == simulator.Create && key.Kind == mc.Services.Kind
	}
	for range 20 {
		w.MustStep()
	}
	w.requireFinding(t, cluster.ConditionServicesReady, "Applying", "Service pg-rw", false)

	w.Refuse = nil
	w.MustSettle()
	w.RequireReady(pg)
}

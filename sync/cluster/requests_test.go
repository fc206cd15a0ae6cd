package cluster_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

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
)

const dropsDante = "name: dante, databaseRoleReclaimPolicy: delete"

// worldWithRoles has a Ready Cluster of two instances, and the controller of DatabaseRoles.
func worldWithRoles(t *testing.T) world {
	t.Helper()
	settings := &cluster.Settings{OperatorImage: "statehook:1", OperatorVersion: "1"}
	w := world{hooktest.New(t, hooks.Cluster(*settings), hooks.DatabaseRole()), settings}
	w.Actors = append(w.Actors, hooks.PretendManagers)
	w.ApplyFile(example)
	w.editYAML(t, "instances: 2")
	w.MustSettle()
	w.RequireReady(pg)
	return w
}

func roleKey(name string) simulator.Key {
	return simulator.KeyFor(cluster.DatabaseRoles.Resource, "demo", name)
}

func (w world) applyRole(name, spec string) {
	w.Now = w.Now.Add(time.Second)
	w.ApplyYAML(fmt.Sprintf(`{apiVersion: statehook.dev/v1alpha1, kind: DatabaseRole,
  metadata: {name: %s, namespace: demo}, spec: {cluster: {name: pg}, %s}}`, name, spec))
	w.MustSettle()
}

func (w world) deleteRole(name string) {
	w.remove(cluster.DatabaseRoles.Resource, name)
	w.MustSettle()
}

func (w world) requireRole(t *testing.T, name, reason, words string) {
	t.Helper()
	ready := w.Condition(roleKey(name), api.ConditionReady)
	require.Equal(t, metav1.ConditionFalse, ready.Status)
	require.Equal(t, reason, ready.Reason, ready.Message)
	require.Contains(t, ready.Message, words)
}

func (w world) requestedRoles(t *testing.T) (roles []v1alpha1.ManagedRole) {
	t.Helper()
	if file, exists := w.secret("pg-input")[contract.RequestedRolesFile]; exists {
		require.NoError(t, json.Unmarshal(file, &roles))
	}
	return roles
}

// reportRoleProblems has a Pod apply its input, with these problems.
func (w world) reportRoleProblems(pod string, problems map[string]string) {
	w.report(pod, func(report *contract.Report) { report.RoleProblems = problems })
	w.MustSettle()
}

func TestADatabaseRoleIsReadyOnceThePrimaryHasThatVeryEntry(t *testing.T) {
	w := worldWithRoles(t)
	uid := w.pod("pg-1").UID
	w.applyRole("dante", "name: dante, login: true, passwordSecret: {name: login}")
	w.applyRole("virgil", "name: virgil")
	w.requireRole(t, "dante", "SecretMissing", "Secret login")
	w.RequireReady(roleKey("virgil"))
	w.RequireReady(pg)
	assert.Len(t, w.requestedRoles(t), 2)

	w.putLogin("login", "dante\r\n", "the-first-password\r\n")
	w.RequireReady(roleKey("dante"))
	w.putLogin("login", "beatrice", "the-wrong-password")
	w.requireRole(t, "dante", "WrongUsername", "Secret login")
	assert.Equal(t, "the-first-password", w.rolePassword("dante"))

	t.Log("The primary changes before it has the new password, and the next one refuses that")
	resume := w.withoutManagers()
	w.putLogin("login", "dante", "the-second-password")
	w.requireRole(t, "dante", "Applying", "pg-1")
	w.RequireReady(roleKey("virgil"))
	w.failOver("")
	w.MustSettle()
	w.requireRole(t, "dante", "WaitingForPrimary", "Cluster pg")
	w.failOver("pg-2")
	w.MustSettle()
	w.requireRole(t, "dante", "Applying", "pg-2")
	w.reportRoleProblems("pg-2", map[string]string{"dante": "lock timeout"})
	w.requireRole(t, "dante", "RefusedByPostgreSQL", "Pod pg-2 reports: lock timeout")
	w.RequireReady(roleKey("virgil"))
	resume()
	w.MustSettle()
	w.RequireReady(roleKey("dante"))
	assert.Equal(t, "the-second-password", w.rolePassword("dante"))
	assert.Equal(t, uid, w.pod("pg-1").UID)

	w.hibernate("on")
	w.requireRole(t, "dante", "ClusterHibernated", "wake up")
	w.hibernate("off")
	w.RequireReady(roleKey("dante"))
	w.runReleasedManagers()
	w.requireRole(t, "dante", "ManagerTooOld", api.RestartAnnotation)
}

func TestTheSpecAndThenTheOlderDatabaseRoleHasARole(t *testing.T) {
	w := worldWithRoles(t)
	w.applyRole("older", dropsDante+", login: true")
	w.applyRole("newer", dropsDante)
	w.requireRole(t, "newer", "RoleConflict", "the DatabaseRole older")
	assert.Equal(t, []v1alpha1.ManagedRole{{Name: "dante", Login: true}}, w.requestedRoles(t))

	resume := w.withoutManagers()
	w.deleteRole("older")
	assert.Nil(t, w.Peek(roleKey("older")))
	assert.Equal(t, []v1alpha1.ManagedRole{{Name: "dante"}}, w.requestedRoles(t), "the role is not dropped")
	resume()

	w.editYAML(t, "managed: {roles: [{name: dante}]}")
	w.MustSettle()
	w.requireRole(t, "newer", "RoleConflict", "spec.managed.roles")
	assert.Empty(t, w.requestedRoles(t))

	w.applyRole("long", "name: long, comment: "+strings.Repeat("x", 65<<10))
	w.requireRole(t, "long", "RefusedByCluster", "64 KiB")
	w.applyRole("reserved", "name: postgres")
	w.requireRole(t, "reserved", mc.ReasonInvalidSpec, "spec.name")
	w.RequireReady(pg)
}

func TestADeletedDatabaseRoleWaitsForItsDrop(t *testing.T) {
	w := worldWithRoles(t)
	w.applyRole("dante", dropsDante)
	resume := w.withoutManagers()
	w.deleteRole("dante")
	assert.Equal(t, []v1alpha1.ManagedRole{{Name: "dante", Ensure: v1alpha1.EnsureAbsent}}, w.requestedRoles(t))
	w.reportRoleProblems("pg-1", map[string]string{"dante": "it owns a table"})
	assert.Regexp(t, "it owns a table.*to retain", w.Condition(roleKey("dante"), mc.ConditionFinalized).Message)
	w.reportRoleProblems("pg-1", nil)
	assert.Nil(t, w.Peek(roleKey("dante")))
	assert.Empty(t, w.requestedRoles(t))
	resume()

	t.Log("A deletion in the foreground takes the request first")
	w.applyRole("dante", dropsDante)
	resume = w.withoutManagers()
	w.Delete(roleKey("dante"), metav1.DeletePropagationForeground)
	w.MustSettle()
	assert.Equal(t, []v1alpha1.ManagedRole{{Name: "dante", Ensure: v1alpha1.EnsureAbsent}}, w.requestedRoles(t))
	resume()
	w.MustSettle()
	assert.Nil(t, w.Peek(roleKey("dante")))

	t.Log("The application's owner is never dropped")
	w.applyRole("app", "name: app, login: true, databaseRoleReclaimPolicy: delete")
	w.deleteRole("app")
	assert.Contains(t, w.Condition(roleKey("app"), mc.ConditionFinalized).Message, "the owner in spec.bootstrap")
	assert.Empty(t, w.requestedRoles(t))
	w.applyRole("app", "name: app, login: true, databaseRoleReclaimPolicy: retain")
	assert.Nil(t, w.Peek(roleKey("app")))

	w.applyRole("dante", dropsDante)
	w.remove(cluster.Type.Resource, "pg")
	w.MustSettle()
	w.requireRole(t, "dante", "ClusterMissing", "Cluster pg")
	w.deleteRole("dante")
	assert.Nil(t, w.Peek(roleKey("dante")))
}

func TestADatabaseRolesCertificateTakesNoStrangersSecret(t *testing.T) {
	w := worldWithRoles(t)
	w.putLogin("poet-client-cert", "left", "by-another-operator")
	w.applyRole("poet", "name: dante, login: true, clientCertificate: {enabled: true}")
	w.requireRole(t, "poet", mc.ReasonNameConflict, "poet-client-cert")
	w.RequireReady(pg)

	w.remove(mc.Secrets.Resource, "poet-client-cert")
	w.MustSettle()
	w.RequireReady(roleKey("poet"))
	assert.NotEmpty(t, w.secret("poet-client-cert")[corev1.TLSCertKey])

	w.MayRelease = []string{"Secret/poet-client-cert"}
	w.applyRole("poet", "name: dante, login: true, clientCertificate: {enabled: false}")
	w.RequireReady(roleKey("poet"))
	assert.NotContains(t, w.names(mc.Secrets.Resource), "poet-client-cert")
}

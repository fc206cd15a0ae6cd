package metacontroller_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/internal/service/podspec"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/hooktest"
)

func TestAStrangersObjectIsNeitherTakenNorUsed(t *testing.T) {
	h := hooktest.New(t, controller(onlyAtFirst(
		login(), podUsing("uses-login", podspec.SecretVolume("v", "login")), podUsing("unrelated"),
		&rbacv1.Role{ObjectMeta: named("rights")},
		&rbacv1.RoleBinding{ObjectMeta: named("rights"), RoleRef: rbacv1.RoleRef{Kind: "Role", Name: "rights"}})))
	h.ApplyYAML(widgetYAML + `
---
{apiVersion: v1, kind: Secret, metadata: {name: login, namespace: ns}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: rights, namespace: ns}}`)

	assert.Equal(t, []string{"create Pod/unrelated"}, h.MustSettle())
	stalled := h.Condition(theWidget, api.ConditionStalled)
	assert.Equal(t, mc.ReasonNameConflict, stalled.Reason)
	assert.Contains(t, stalled.Message, "Role rights, Secret login")
}

func TestARestoredParentHoldsUntilItGetsItsChildrenBack(t *testing.T) {
	h := settled(t, onlyAtFirst(login(), podUsing("p")))
	h.Delete(theWidget, metav1.DeletePropagationOrphan)
	h.MustSettle()
	h.ApplyYAML(widgetYAML)

	assert.Empty(t, h.MustSettle())
	uid := string(h.Get(theWidget).GetUID())
	assert.Contains(t, h.Condition(theWidget, api.ConditionStalled).Message,
		"kubectl -n ns label pod/p secret/login controller-uid="+uid+" --overwrite")

	hooktest.Edit(h, mc.Pods, "ns", "p", func(p *corev1.Pod) { p.Labels[mc.ControllerUIDLabel] = uid })
	hooktest.Edit(h, mc.Secrets, "ns", "login", func(s *corev1.Secret) { s.Labels[mc.ControllerUIDLabel] = uid })
	h.MustSettle()
	h.RequireReady(theWidget)
}

func TestANewParentWaitsForItsPredecessorsChildren(t *testing.T) {
	h := settled(t, onlyAtFirst(login()))
	hooktest.Edit(h, widgets, "ns", "w", func(w *widget) { w.Finalizers = nil })
	h.Delete(theWidget, metav1.DeletePropagationBackground)
	h.ApplyYAML(widgetYAML)

	require.NoError(t, h.Sync(t.Context(), theWidget))
	assert.Equal(t, mc.ReasonWaitingForPredecessor, h.Condition(theWidget, api.ConditionReady).Reason)
	assert.Equal(t, []string{"create Secret/login"}, h.MustSettle())
}

func TestFinalizeDestroysOnlyWhenAsked(t *testing.T) {
	const ours = `"metacontroller.io/compositecontroller-statehook-widgets"`
	const deleted = `"deletionTimestamp": "2030-01-01T00:00:00Z", `
	const orphan = `{"Secret.v1": {"login": {"apiVersion": "v1", "kind": "Secret",
		"metadata": {"name": "login", "namespace": "ns",
			"labels": {"statehook.dev/widget": "w", "controller-uid": "u"}}}}}`
	for name, tc := range map[string]struct{ metadata, related, want string }{
		"deleted": {deleted + `"finalizers": [` + ours + `]`, `{}`, "Destroying"},
		"deleted in the foreground": {
			deleted + `"finalizers": ["foregroundDeletion", ` + ours + `]`, `{}`, "Destroying",
		},
		"not deleted":           {`"finalizers": [` + ours + `]`, `{}`, "no deletionTimestamp"},
		"without our finalizer": {deleted + `"finalizers": ["example.com/other"]`, `{}`, "lacks the finalizer"},
		"orphaning":             {deleted + `"finalizers": ["orphan", ` + ours + `]`, `{}`, "cascade=orphan"},
		"already orphaned":      {deleted + `"finalizers": [` + ours + `]`, orphan, "cascade=orphan"},
	} {
		t.Run(name, func(t *testing.T) {
			response := string(call(t, controller(nil), mc.Finalize, `{"finalizing": true, "related": `+tc.related+`,
				"parent": {"apiVersion": "test.example/v1", "kind": "Widget",
					"metadata": {"name": "w", "namespace": "ns", "uid": "u", `+tc.metadata+`}}}`))
			assert.Contains(t, response, tc.want)
			assert.Equal(t, tc.want != "Destroying", strings.Contains(response, `"finalized":true`))
		})
	}
}

func TestCustomizeNeverAsksForEverything(t *testing.T) {
	hooktest.Golden(t, "customize", call(t, controller(nil), mc.Customize,
		`{"parent": {"apiVersion": "test.example/v1", "kind": "Widget", `+
			`"metadata": {"name": "w", "namespace": "ns", "uid": "u"}, "spec": {"count": "invalid"}}}`))
}

func TestLabelValueFitsAnyName(t *testing.T) {
	long := strings.Repeat("a", 252)
	assert.Equal(t, "short.name", mc.LabelValue("short.name"))
	assert.Empty(t, validation.IsValidLabelValue(mc.LabelValue(long)))
	assert.NotEqual(t, mc.LabelValue(long+"a"), mc.LabelValue(long+"b"))
}

func TestUnknownLeftoversAreNotNone(t *testing.T) {
	const declared = `"controller": {"spec": {"childResources": [{"apiVersion": "v1", "resource": "secrets"}]}}, `
	const withSecrets = declared + `"related": {"Secret.v1": {}}, `
	cases := map[string]bool{
		declared:    false,
		withSecrets: true,
		``:          true,
	}
	for members, generates := range cases {
		body := "{" + members + parentWith(`"spec": {"count": 1}`) + "}"
		response := string(call(t, controller(onlyAtFirst(login())), mc.Sync, body))
		assert.Equal(t, generates, strings.Contains(response, `"name":"login"`), members)
		assert.Equal(t, !generates, strings.Contains(response, mc.ReasonRelatedUnknown), members)
	}
}

func TestLeftoversOfATransientKindAreSoughtOnlyDuringADeletion(t *testing.T) {
	kind := controller(onlyAtFirst())
	kind.Children = []mc.Resource{mc.Jobs.Transient()}
	kind.Customize = func(*widget) []mc.Rule { return nil }
	rules := func(metadata string) string {
		body := `{"parent": {"apiVersion": "test.example/v1", "kind": "Widget", "metadata": {` + metadata + `}}}`
		return string(call(t, kind, mc.Customize, body))
	}
	const living = `"name": "w", "namespace": "ns"`
	assert.NotContains(t, rules(living), "jobs")
	const deleted = living + `, "deletionTimestamp": "2030-01-01T00:00:00Z"`
	assert.Contains(t, rules(deleted), "jobs", "it may show an orphaning")
}

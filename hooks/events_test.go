package hooks_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/statehook/statehook/hooks"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/hooktest"
	"github.com/statehook/statehook/metacontroller/simulator"
)

// eventWorld is a world in which all kinds emit Events.
type eventWorld struct {
	*hooktest.Harness
	// log has a line for each Event, such as "Cluster Normal NewPrimary: Pod pg-1 is now the primary."
	log strings.Builder
}

func newEventWorld(t *testing.T) *eventWorld {
	t.Helper()
	options := hooks.Offline()
	options.Events = true
	w := &eventWorld{Harness: hooktest.New(t, hooks.All(options)...)}
	w.Actors = hooks.PretendEverything(w.World)
	w.NoReplay = true
	w.MayReleaseAll = true
	w.OnWrite = func(before, after *simulator.Object) {
		if before == nil && after.GetKind() == mc.Events.Kind {
			event := after.Object
			kind, _, _ := unstructured.NestedString(event, "involvedObject", "kind")
			fmt.Fprintf(&w.log, "%s %s %s: %s\n", kind, event["type"], event["reason"], event["message"])
		}
	}
	return w
}

// eventsOf applies manifests, and returns the Events that follow.
func (w *eventWorld) eventsOf(manifests string) string {
	w.log.Reset()
	w.ApplyYAML(manifests)
	w.MustSettle()
	return w.log.String()
}

func TestEveryKindSaysThatItIsReadyAndThenFallsSilent(t *testing.T) {
	var all strings.Builder
	examples := []string{
		"backup.yaml", "scheduled-backup.yaml", "database.yaml", "database-role.yaml", "cinder.yaml",
		"logical-replication.yaml", "pooler.yaml",
	}
	for _, example := range examples {
		w := newEventWorld(t)
		all.WriteString(w.eventsOf(exampleText(t, example)))

		// Events have expired by then, and the schedule's next run is not yet due.
		w.Now = w.Now.Add(90 * time.Minute)
		assert.Empty(t, w.eventsOf(""), example)
		assert.Empty(t, w.List(mc.Events.Resource), example)
	}
	for _, kind := range hooks.All(hooks.Offline()) {
		assert.Regexp(t, "(?m)^"+kind.Definition().Parent.Kind+" Normal AllReady", all.String())
	}
}

func TestAClusterTellsOfItsPrimaryItsSizeAndItsImage(t *testing.T) {
	w := newEventWorld(t)
	manifest := exampleText(t, "cluster.yaml")
	assert.Contains(t, w.eventsOf(manifest), "Cluster Normal NewPrimary: Pod pg-1 is now the primary.")

	manifest += "  instances: 2\n"
	assert.Contains(t, w.eventsOf(manifest), "Cluster Normal Scaled: The number of instances is now 2.")

	manifest = strings.Replace(manifest, "postgres:17", "postgres:17.1", 1)
	roll := w.eventsOf(manifest)
	assert.Contains(t, roll, "Cluster Normal ImageChosen: The instances are to run the image postgres:17.1.")
	assert.Regexp(t, `(?s)Restarting: Pod pg-2.*Pod pg-1.*AllReady`, roll)

	manifest = strings.Replace(manifest, "metadata:", "metadata:\n  annotations: {statehook.dev/switchover: pg-2}", 1)
	assert.Contains(t, w.eventsOf(manifest), "Cluster Normal NewPrimary: Pod pg-2 is now the primary.")

	invalid := strings.Replace(manifest, "max_connections", "port", 1)
	assert.Contains(t, w.eventsOf(invalid), "Cluster Warning InvalidSpec")
}

func TestAClusterTellsOfRenewedCertificatesAndOfANewPassword(t *testing.T) {
	w := newEventWorld(t)
	pg := w.ApplyYAML(exampleText(t, "cluster.yaml"))[0]
	assert.NotContains(t, w.eventsOf(""), mc.ReasonUpdatingSecret)

	w.Now = w.Now.Add(85 * 24 * time.Hour)
	assert.Regexp(t, `(?s)Secret pg-server gets new values for: tls.crt, tls.key.*Normal Applied`, w.eventsOf(""))

	w.Delete(simulator.KeyFor(mc.Secrets.Resource, pg.Namespace, "pg-app"), metav1.DeletePropagationBackground)
	assert.Contains(t, w.eventsOf(""), "Secret pg-input gets new values for: app-password.")
}

func TestSwitchingEventsOnOrOffChangesOnlyTheManagersRole(t *testing.T) {
	writes := map[string]string{"backup.yaml": "update Role/pg", "database.yaml": "", "cinder.yaml": ""}
	for example, want := range writes {
		options := hooks.Offline()
		var kinds []mc.Kind
		for i, kind := range hooks.All(options) {
			kinds = append(kinds, reconfigurable{Kind: kind, index: i, options: &options})
		}
		h := hooktest.New(t, kinds...)
		h.NoReplay = true
		h.Actors = hooks.PretendEverything(h.World)
		h.ApplyYAML(exampleText(t, example))
		h.MustSettle()
		require.Empty(t, h.List(mc.Events.Resource), "Events are off")

		for _, events := range []bool{true, false} {
			options.Events = events
			assert.Equal(t, want, strings.Join(h.MustStep(), ", "), example)
		}
	}
}

// reconfigurable is one of the kinds of a service whose options may change.
type reconfigurable struct {
	mc.Kind
	index   int
	options *hooks.Options
}

func (k reconfigurable) Call(ctx context.Context, hook mc.Hook, body []byte, env mc.Env) (mc.Answer, error) {
	return hooks.All(*k.options)[k.index].Call(ctx, hook, body, env)
}

func TestACinderTellsOfEachPhaseOfAnUpgrade(t *testing.T) {
	w := newEventWorld(t)
	manifests := exampleText(t, "cinder.yaml")
	w.eventsOf(manifests)
	assert.Regexp(t, `(?s)UpgradeStarted: [^\n]*2025\.2.*phase Expanding.*phase Migrating.*phase RollingUpdate`+
		`.*phase Contracting.*ReleaseInstalled: Release 2025\.2.*Cinder Normal AllReady`,
		w.eventsOf(strings.ReplaceAll(manifests, "2025.1", "2025.2")))
}

func TestEventsNeitherHoldUpADeletionNorCountAsLeftovers(t *testing.T) {
	w := newEventWorld(t)
	manifests := exampleText(t, "database.yaml")
	database := w.ApplyYAML(manifests)[1]
	w.MustSettle()
	w.Delete(database, metav1.DeletePropagationForeground)
	w.MustSettle()
	require.Nil(t, w.Get(database))
	require.NotEmpty(t, w.List(mc.Events.Resource))
	assert.Contains(t, w.eventsOf(manifests), "Database Normal AllReady")
}

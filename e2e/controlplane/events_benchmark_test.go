//go:build e2e

package controlplane

import (
	"flag"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/e2e/kube"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/simulator"
)

var (
	eventParents  = flag.Int("event-parents", 200, "the size of the fleets that measure Events, a multiple of 50")
	foreignEvents = flag.Int("foreign-events", 10000, "how many Events of other programs are added")
)

// BenchmarkScaleOfEvents measures what Events cost Metacontroller. Each fleet has its own control plane.
func BenchmarkScaleOfEvents(b *testing.B) {
	b.Run("off", func(b *testing.B) {
		for b.Loop() {
			f := startFleet(b, *eventParents, settings{withoutEvents: true})
			measureEvents(b, f)
		}
	})
	b.Run("on", func(b *testing.B) {
		for b.Loop() {
			f := startFleet(b, *eventParents, settings{})
			measureEvents(b, f)

			f.addForeignEvents(b)
			f.resyncAll(b)
			report(b, residentMiB(b, f.metacontroller.Process), "with-foreign-MiB")

			f.watchEvents(b)
			report(b, residentMiB(b, f.metacontroller.Process), "if-watched-MiB")
		}
	})
}

func measureEvents(b *testing.B, f *fleet) {
	b.Helper()
	measureConvergence(b, f)
	stored, err := kube.FindAll(b.Context(), f.In(metav1.NamespaceAll), mc.Events, mc.ControllerUIDLabel)
	require.NoError(b, err)
	report(b, float64(len(stored))/float64(len(f.parents())), "events/parent")

	start := time.Now()
	f.resyncAll(b)
	assert.False(b, slices.ContainsFunc(f.requestsSince(b, start), kube.Request.IsWrite), "writes at rest")
	report(b, residentMiB(b, f.metacontroller.Process), "metacontroller-MiB")
}

// addForeignEvents spreads Events like a kubelet's over the tenants.
func (f *fleet) addForeignEvents(b *testing.B) {
	b.Helper()
	var writers sync.WaitGroup
	for _, tenant := range f.tenants {
		writers.Go(func() {
			for i := range *foreignEvents / len(f.tenants) {
				event := kubeletEvent(tenant.Namespace, fmt.Sprint("web-", i))
				_, err := tenant.Resource(mc.Events.Resource).Create(b.Context(), event, metav1.CreateOptions{})
				if !assert.NoError(b, err) {
					return
				}
			}
		})
	}
	writers.Wait()
}

func kubeletEvent(namespace, pod string) *simulator.Object {
	now := time.Now().UTC().Format(time.RFC3339)
	return &simulator.Object{Object: map[string]any{
		"apiVersion":     mc.Events.APIVersion,
		"kind":           mc.Events.Kind,
		"metadata":       map[string]any{"name": pod + ".pulled"},
		"involvedObject": map[string]any{"apiVersion": "v1", "kind": "Pod", "namespace": namespace, "name": pod},
		"type":           "Normal",
		"reason":         "Pulled",
		"message":        `Container image "registry.example.com/web:1.0" already present on machine`,
		"source":         map[string]any{"component": "kubelet", "host": "node-1"},
		"firstTimestamp": now,
		"lastTimestamp":  now,
		"count":          int64(1),
	}}
}

// watchEvents shows the cost that statehook avoids: it declares Events as a kind of child. It does so last, and for
// Backups alone, since a hook refuses a request that holds an Event.
func (f *fleet) watchEvents(b *testing.B) {
	b.Helper()
	f.Kubectl(b, "patch", "compositecontroller", "statehook-backups", "--type=json", "--patch",
		`[{"op": "add", "path": "/spec/childResources/-", "value": {"apiVersion": "v1", "resource": "events"}}]`)
	f.metacontroller.awaitControllers(b, len(parentResources)+1)
	// A controller syncs no parent before its caches are full.
	f.apply(b, `---
{apiVersion: statehook.dev/v1alpha1, kind: Backup, metadata: {name: probe, namespace: default},
  spec: {cluster: {name: none}}}`)
	f.Kubectl(b, "wait", "backups.statehook.dev/probe", "--for=condition=Reconciling",
		"--timeout", kube.Patience.String())
}

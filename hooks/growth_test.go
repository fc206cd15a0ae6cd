package hooks_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/statehook/statehook/internal/manifest"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/simulator"
)

func numbered(format string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i+1)
	}
	return text.String()
}

// BenchmarkGrowth runs each input at a size and at ten times that. Compare ns/op and B/op of a pair.
func BenchmarkGrowth(b *testing.B) {
	cluster, cinder := exampleText(b, "cluster.yaml"), exampleText(b, "cinder.yaml")
	backend := "---\n{apiVersion: cinder.openstack.c5c3.io/v1alpha1, kind: CinderBackend, metadata: {name: n%[1]d, namespace: demo}, " +
		"spec: {cinderRef: {name: cinder}, type: NFS, nfs: {server: nfs, path: /%[1]d}}}\n"
	for _, tc := range []struct {
		name, kind string
		size       int
		manifests  func(size int) string
		edit       func(size int, object *simulator.Object)
	}{
		{name: "instances", kind: "Cluster", size: 3, manifests: func(n int) string { return cluster + fmt.Sprintf("  instances: %d\n", n) }},
		{name: "tablespaces", kind: "Cluster", size: 3, manifests: func(n int) string {
			return strings.Replace(cluster, "tablespaces:\n", "tablespaces:\n"+numbered("    - {name: t%d, storage: {size: 1Gi}}\n", n-1), 1)
		}},
		{name: "parameters", kind: "Cluster", size: 100, manifests: func(n int) string { return cluster + numbered("      my.p%d: x\n", n) }},
		{name: "faults", kind: "Cluster", size: 1000, manifests: func(n int) string { return cluster + numbered("      bad-%d: x\n", n) }},
		{name: "faulty-tablespaces", kind: "Cluster", size: 1000, manifests: func(n int) string {
			return strings.Replace(cluster, "tablespaces:\n", "tablespaces:\n"+numbered("    - {name: pg_%d}\n", n), 1)
		}},
		{name: "remembered-volumes", kind: "Cluster", size: 1000, manifests: func(int) string { return cluster }, edit: func(n int, o *simulator.Object) {
			if o.GetName() == "pg-config" {
				_ = unstructured.SetNestedField(o.Object, numbered("pg-%d\n", n), "data", "volumes")
			}
		}},
		{name: "faulty-options", kind: "Cinder", size: 1000, manifests: func(n int) string {
			return strings.Replace(cinder, "  api:\n", "  extraConfig:\n    DEFAULT:\n"+numbered("      a b%d: x\n", n)+"  api:\n", 1)
		}},
		{name: "backends", kind: "Cinder", size: 3, manifests: func(n int) string { return cinder + numbered(backend, n-1) }},
	} {
		for _, size := range []int{tc.size, 10 * tc.size} {
			b.Run(fmt.Sprintf("%s/%d", tc.name, size), func(b *testing.B) {
				h, _ := settledWorld(b, tc.manifests(size))
				body, kind := h.Last(h.Parents()[0]).Request, kindsWith(&spyAdmin{})[tc.kind]
				if tc.edit != nil {
					body = edited(b, body, func(o *simulator.Object) { tc.edit(size, o) })
				}
				b.ReportAllocs()
				for b.Loop() {
					_, err := kind.Call(b.Context(), mc.Sync, body, mc.Env{Now: h.Now, Rand: h.Rand})
					require.NoError(b, err)
				}
				b.ReportMetric(float64(len(body))/1024, "KiB")
			})
		}
	}
	for _, size := range []int{10, 100} {
		b.Run(fmt.Sprintf("manifests/%d", size), func(b *testing.B) {
			text := numbered(backend, size)
			b.ReportAllocs()
			for b.Loop() {
				_, err := manifest.Read(strings.NewReader(text))
				require.NoError(b, err)
			}
		})
	}
}

package hooks_test

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/simulator"
)

// catalogAndQueries has the references that no example has.
const catalogAndQueries = `
apiVersion: statehook.dev/v1alpha1
kind: ImageCatalog
metadata: {name: images, namespace: demo}
spec: {images: [{major: 17, image: "postgres:17.6"}]}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: queries, namespace: demo}
data: {q: "one: {query: SELECT 1 AS n, metrics: [{n: {usage: GAUGE, description: One}}]}"}
---
apiVersion: v1
kind: Secret
metadata: {name: queries, namespace: demo}
stringData: {q: "two: {query: SELECT 2 AS n, metrics: [{n: {usage: GAUGE, description: Two}}]}"}
---
apiVersion: statehook.dev/v1alpha1
kind: Cluster
metadata: {name: pg, namespace: demo}
spec:
  storage: {size: 1Gi}
  imageCatalogRef: {kind: ImageCatalog, name: images, major: 17}
  monitoring:
    customQueriesConfigMap: [{name: queries, key: q}]
    customQueriesSecret: [{name: queries, key: q}]
`

func manifestsWithReferences(t *testing.T) map[string]string {
	t.Helper()
	manifests := map[string]string{"catalog and queries": catalogAndQueries}
	for _, example := range []string{
		"object-store.yaml", "replica-cluster.yaml", "pooler.yaml", "logical-replication.yaml",
		"database-role.yaml", "database-on-cluster.yaml", "scheduled-backup.yaml",
	} {
		manifests[example] = exampleText(t, example)
	}
	return manifests
}

// withRelatedMoved takes the related objects of one kind out of the namespace demo, to another or to none.
func withRelatedMoved(t *testing.T, request []byte, kind, namespace string) []byte {
	t.Helper()
	var body hookBody
	require.NoError(t, json.Unmarshal(request, &body))
	for key, object := range maps.Clone(body.Related[kind]) {
		if object.GetNamespace() != "demo" {
			continue
		}
		delete(body.Related[kind], key)
		if namespace != "" {
			object.SetNamespace(namespace)
			body.Related[kind][namespace+"/"+object.GetName()] = object
		}
	}
	encoded, err := json.Marshal(body)
	require.NoError(t, err)
	return encoded
}

func TestANamesakeInAnotherNamespaceCountsAsMissing(t *testing.T) {
	missed := map[string]bool{}
	for name, manifests := range manifestsWithReferences(t) {
		h, _ := settledWorld(t, manifests)
		for _, parent := range h.Parents() {
			request := h.Last(parent).Request
			answer := func(request []byte) string {
				// The same random bytes make the same new passwords.
				env := mc.Env{Now: h.Now, Rand: rand.NewChaCha8([32]byte{})}
				reply, err := kindsWith(&spyAdmin{})[parent.Kind].Call(t.Context(), mc.Sync, request, env)
				require.NoError(t, err)
				return string(reply.Body)
			}
			var body hookBody
			require.NoError(t, json.Unmarshal(request, &body))
			settled := answer(request)
			for kind := range body.Related {
				without := answer(withRelatedMoved(t, request, kind, ""))
				elsewhere := answer(withRelatedMoved(t, request, kind, "victim"))
				assert.Equal(t, without, elsewhere, "%s: %s with the %s of another namespace", name, parent, kind)
				if without != settled {
					missed[parent.Kind+" "+strings.Split(kind, ".")[0]] = true
				}
			}
		}
	}
	for _, reference := range []string{
		"Cluster ObjectStore", "Cluster ImageCatalog", "Cluster ConfigMap", "Cluster Secret",
		"Pooler Cluster", "Database Cluster", "Subscription Cluster",
	} {
		assert.Contains(t, missed, reference, "the test must cover a reference that matters")
	}
}

// pointAtVictim puts the prefix before each name in a spec. Without one, it gives each name a namespace.
func pointAtVictim(value any, prefix string) {
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			pointAtVictim(inner, prefix)
			if name, isText := inner.(string); isText && (key == "name" || key == "barmanObjectName") {
				value[key] = prefix + name
				if prefix == "" {
					value["namespace"] = "victim"
				}
			}
		}
	case []any:
		for _, inner := range value {
			pointAtVictim(inner, prefix)
		}
	}
}

func TestNoReferenceLeadsToAnotherNamespace(t *testing.T) {
	for name, manifests := range manifestsWithReferences(t) {
		h, _ := settledWorld(t, manifests)
		for _, parent := range h.Parents() {
			for _, prefix := range []string{"", "victim/", "../victim/"} {
				request := edited(t, h.Last(parent).Request, func(o *simulator.Object) {
					if strings.HasPrefix(o.GetAPIVersion(), "statehook.dev/") {
						pointAtVictim(o.Object["spec"], prefix)
					}
				})
				answer, err := kindsWith(&spyAdmin{})[parent.Kind].Call(t.Context(), mc.Customize, request, mc.Env{})
				require.NoError(t, err)
				requireAsksOnlyForItsOwn(t, name, parent, answer.Body)
			}
		}
	}
}

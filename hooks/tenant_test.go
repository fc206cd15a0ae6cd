package hooks_test

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/hooktest"
	"github.com/statehook/statehook/metacontroller/simulator"
	"github.com/statehook/statehook/sync/backup"
)

func annotate(object *simulator.Object, key, value string) {
	_ = unstructured.SetNestedField(object.Object, value, "metadata", "annotations", key)
}

const forgedChild = `{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRoleBinding",
	"metadata": {"name": "victim", "namespace": "victim", "labels": {"controller-uid": "victim"}},
	"rules": [{"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]}],
	"roleRef": {"kind": "ClusterRole", "name": "cluster-admin"}, "subjects": [{"kind": "Group", "name": "victim"}]}`

var tenantEdits = map[string]func(*simulator.Object){
	"last-applied": func(o *simulator.Object) { annotate(o, mc.LastAppliedAnnotation, forgedChild) },
	"last-applied during a hold": func(o *simulator.Object) {
		annotate(o, mc.LastAppliedAnnotation, forgedChild)
		if o.GetLabels()[mc.ControllerUIDLabel] == "" && o.Object["spec"] != nil {
			_ = unstructured.SetNestedField(o.Object, true, "spec", "invalid")
		}
	},
	"deep last-applied": func(o *simulator.Object) {
		annotate(o, mc.LastAppliedAnnotation, `{"a":`+strings.Repeat("[", 9999)+strings.Repeat("]", 9999)+"}")
	},
	"labels and annotations": func(o *simulator.Object) {
		for _, section := range []string{"labels", "annotations"} {
			values, _, _ := unstructured.NestedStringMap(o.Object, "metadata", section)
			keys := append(slices.Collect(maps.Keys(values)), "statehook.dev/server", "statehook.dev/adopt")
			for _, key := range keys {
				_ = unstructured.SetNestedField(o.Object, "victim", "metadata", section, key)
			}
		}
	},
	"owner references": func(o *simulator.Object) {
		o.SetOwnerReferences([]metav1.OwnerReference{
			{APIVersion: "v1", Kind: "Namespace", Name: "victim", UID: "victim", Controller: new(true)},
		})
	},
	"a Backup's plan": func(o *simulator.Object) {
		annotate(o, backup.PlanAnnotation, `{"snapshots": [{"name": "victim"}, {"name": "snapped-victim"}]}`)
	},
	"ConfigMaps": func(o *simulator.Object) {
		if o.GetKind() == mc.ConfigMaps.Kind {
			data, _, _ := unstructured.NestedStringMap(o.Object, "data")
			for key, value := range data {
				toVictim := strings.NewReplacer(`"demo"`, `"victim"`, "pg-1", "victim", `"cinder-`, `"../victim/`)
				data[key] = toVictim.Replace(value)
			}
			_ = unstructured.SetNestedStringMap(o.Object, data, "data")
		}
	},
	"a schedule's memory": func(o *simulator.Object) {
		if strings.HasSuffix(o.GetName(), "-schedule") {
			const memory = `{"runs": {"last": "9999-12-31T23:59:59Z", "open": true, "chain": -1, "failure": {}}, ` +
				`"drills": {"open": true, "proof": {"backup": "../victim/b"}, "failure": {"reason": "a b"}}}`
			o.Object["data"] = map[string]any{"memory.json": memory}
		}
	},
	"an emptied rollout": func(o *simulator.Object) {
		if strings.HasSuffix(o.GetName(), "-rollout") {
			const rollout = `{"format": 1, "upgrade": {}, ` +
				`"processes": {"api": null, "scheduler": {}, "volume": {}, "backup": null}}`
			o.Object["data"] = map[string]any{"rollout.json": rollout}
			applied, _ := json.Marshal(map[string]any{"data": o.Object["data"]})
			annotate(o, mc.LastAppliedAnnotation, string(applied))
		}
	},
	"Services": func(o *simulator.Object) {
		if o.GetKind() == mc.Services.Kind {
			_ = unstructured.SetNestedField(o.Object, "victim.invalid", "spec", "externalName")
			_ = unstructured.SetNestedStringSlice(o.Object, []string{"192.0.2.1"}, "spec", "externalIPs")
			ports := []any{map[string]any{"name": "postgres", "port": int64(1)}}
			_ = unstructured.SetNestedSlice(o.Object, ports, "spec", "ports")
		}
	},
	"an ExternalName": func(o *simulator.Object) {
		if o.GetKind() == mc.Services.Kind {
			o.Object["spec"] = map[string]any{"type": "ExternalName", "externalName": "victim.invalid"}
		}
	},
	"Secrets": func(o *simulator.Object) {
		if o.GetKind() == mc.Secrets.Kind {
			for key, value := range map[string]string{
				"host": "victim.invalid", "port": "1", "database": "victim",
				"username": "victim", "installation": "victim",
				"url": "postgres://a:b@victim.invalid", "uri": "postgres://a:b@victim.invalid",
				"adopt": "demo/orders orders",
			} {
				_ = unstructured.SetNestedField(o.Object, base64.StdEncoding.EncodeToString([]byte(value)), "data", key)
			}
		}
	},
}

// Each edit is made to every request between the creation of an example and its rest.
func TestATenantsEditsGainNothing(t *testing.T) {
	examples := []string{
		"backup.yaml", "scheduled-backup.yaml", "database.yaml", "database-on-cluster.yaml", "cinder-cloud.yaml",
		"database-role.yaml", "logical-replication.yaml", "pooler.yaml", "object-store.yaml", "replica-cluster.yaml",
	}
	for _, example := range examples {
		h, calls := settledWorld(t, exampleText(t, example))
		honest, spy := &spyAdmin{}, &spyAdmin{}
		env := mc.Env{Now: h.Now, Rand: h.Rand}
		for _, call := range calls {
			_, err := kindsWith(honest)[call.Parent.Kind].Call(t.Context(), mc.Sync, call.Request, env)
			require.NoError(t, err)
		}
		for name, edit := range tenantEdits {
			t.Run(example+"/"+name, func(t *testing.T) {
				for _, call := range calls {
					kind, body := kindsWith(spy)[call.Parent.Kind], edited(t, call.Request, edit)
					answer, err := kind.Call(t.Context(), mc.Sync, body, env)
					require.NoError(t, err)
					requireConfined(t, kind.Definition(), answer.Body)
					if call.Parent.Kind == "Database" {
						_, err = kind.Call(t.Context(), mc.Finalize, edited(t, body, func(o *simulator.Object) {
							o.SetDeletionTimestamp(&metav1.Time{Time: h.Now})
						}), env)
						require.NoError(t, err)
					}
				}
			})
		}
		assert.Equal(t, strings.Contains(exampleText(t, example), "kind: Database\n"), len(spy.tenants) > 0)
		for _, got := range spy.tenants {
			want := honest.tenants[0]
			assert.Equal(t, []any{want.Server.Address(), want.Server.IP, want.Name, want.Owner, false},
				[]any{got.Server.Address(), got.Server.IP, got.Name, got.Owner, got.Adopt})
		}
	}
}

func requireConfined(t *testing.T, definition mc.Definition, answer []byte) {
	t.Helper()
	var reply struct {
		Children []struct {
			metav1.PartialObjectMetadata
			InvolvedObject corev1.ObjectReference
			Rules          []rbacv1.PolicyRule
			RoleRef        rbacv1.RoleRef
			Subjects       []rbacv1.Subject
		}
	}
	require.NoError(t, json.Unmarshal(answer, &reply))
	allowed := append(slices.Clone(definition.Children), mc.Events.Resource)
	for _, child := range reply.Children {
		require.True(t, slices.ContainsFunc(allowed, func(r mc.Resource) bool {
			return r.APIVersion == child.APIVersion && r.Kind == child.Kind
		}), child.Kind)
		require.Equal(t, "demo", child.Namespace)
		require.NotEqual(t, "victim", child.Labels[mc.ControllerUIDLabel])
		switch child.Kind {
		case mc.Events.Kind:
			require.Equal(t, "demo", child.InvolvedObject.Namespace)
			require.Equal(t, definition.Parent.Kind, child.InvolvedObject.Kind)
		case mc.RoleBindings.Kind:
			require.Equal(t, rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: child.Name}, child.RoleRef)
			account := []rbacv1.Subject{{Kind: "ServiceAccount", Namespace: "demo", Name: child.Name}}
			if definition.Parent.Kind == "Backup" {
				// A Backup runs as its Cluster, for the identity that the store knows.
				account[0].Name = "pg"
			}
			require.Equal(t, account, child.Subjects)
		case mc.Roles.Kind:
			for _, rule := range child.Rules {
				require.Regexp(t, `^(leases:create,get,update,watch:(pg|shop|source|sink|east|west)|events:create:|`+
					`pods:get,patch:((pg|shop|source|sink|east|west)-\d+,?)+|`+
					`secrets:get,watch:shop-pooler-pooler-input|`+
					`configmaps:patch:shop-pooler-pooler-reports|`+
					`jobs:patch:((pg|shop)-\d+-join,?)+|jobs:patch:west-1-pgbasebackup|`+
					`jobs:patch:(uploaded|snapped|nightly-\d+)-backup|`+
					`volumesnapshots:get:(snapped(-wal|-tbs-archive)?,?)+)$`,
					strings.Join(rule.Resources, ",")+":"+strings.Join(rule.Verbs, ",")+":"+
						strings.Join(rule.ResourceNames, ","))
			}
		}
	}
}

func TestATenantCanNameNothingOutsideItsNamespace(t *testing.T) {
	examples := []string{
		"backup.yaml", "cluster-recovery.yaml", "database.yaml", "database-on-cluster.yaml", "cinder-cloud.yaml",
		"database-role.yaml", "logical-replication.yaml", "pooler.yaml",
		"scheduled-backup.yaml", "object-store.yaml", "replica-cluster.yaml",
	}
	for _, example := range examples {
		h, _ := settledWorld(t, exampleText(t, example))
		for _, parent := range h.Parents() {
			kind := kindsWith(&spyAdmin{})[parent.Kind]
			answer, err := kind.Call(t.Context(), mc.Customize, h.Last(parent).Request, mc.Env{})
			require.NoError(t, err)
			requireAsksOnlyForItsOwn(t, example, parent, answer.Body)
		}
	}
}

func requireAsksOnlyForItsOwn(t *testing.T, source string, parent simulator.Key, answer []byte) {
	t.Helper()
	var reply mc.CustomizeReply
	require.NoError(t, json.Unmarshal(answer, &reply))
	for _, rule := range reply.RelatedResources {
		clusterScoped := slices.Contains(
			[]string{mc.Namespaces.Plural, mc.StorageClasses.Plural, mc.PriorityClasses.Plural}, rule.Resource)
		server := parent.Kind == "Database" && rule.Namespace == "statehook" &&
			slices.Equal(rule.Names, []string{"default"})
		require.True(t, rule.Namespace == "demo" || clusterScoped || server,
			"%s: %s asks for %+v", source, parent, rule)
	}
}

func TestOnlyAServersAdminOffersItOrItsDatabases(t *testing.T) {
	example := exampleText(t, "database.yaml")
	for name, tc := range map[string]struct {
		old, new string
		dialled  bool
	}{
		"a server Secret in the tenant's namespace": {"namespace: statehook", "namespace: demo", false},
		"a Secret that is no server":                {`statehook.dev/server: "true"`, "a: b", false},
		"a server for other namespaces":             {"stringData:", "stringData:\n  allowedNamespaces: victim", false},
		"a database that is handed to another": {
			"stringData:", "stringData:\n  adopt: victim/orders orders", true,
		},
		"an adoption that the tenant asks for": {
			"  namespace: demo", "  namespace: demo\n  annotations: {statehook.dev/adopt: demo/orders orders}", true,
		},
	} {
		spy := &spyAdmin{}
		h := hooktest.New(t, kindsWith(spy)["Database"])
		h.ApplyYAML(strings.Replace(example, tc.old, tc.new, 1))
		h.MustSettle()
		assert.Equal(t, tc.dialled, len(spy.tenants) > 0, name)
		for _, tenant := range spy.tenants {
			assert.False(t, tenant.Adopt, name)
			assert.Equal(t, "demo", tenant.Owner.Namespace, name)
		}
	}
}

// One tenant's text must not take the processor or the memory that all share.
func TestStoredTextCannotMakeASyncCostly(t *testing.T) {
	costly := strings.NewReplacer(`"1Gi"`, `"1e-999999999"`, `"70m"`, `"1e-999999999"`, `\"70m\"`, `\"1e-999999999\"`)
	h, calls := settledWorld(t, exampleText(t, "cluster.yaml")+"---\n"+exampleText(t, "cinder.yaml"))
	for _, call := range calls {
		kind := kindsWith(&spyAdmin{})[call.Parent.Kind]
		answer, err := kind.Call(t.Context(), mc.Sync, edited(t, call.Request, func(o *simulator.Object) {
			annotate(o, mc.LastAppliedAnnotation, costly.Replace(o.GetAnnotations()[mc.LastAppliedAnnotation]))
			data, found, _ := unstructured.NestedStringMap(o.Object, "data")
			if found && o.GetKind() == mc.ConfigMaps.Kind {
				for key, value := range data {
					data[key] = costly.Replace(value)
				}
				data["volumes"] = numbered("pg-%d\n", 10_000)
				_ = unstructured.SetNestedStringMap(o.Object, data, "data")
			}
		}), mc.Env{Now: h.Now, Rand: h.Rand})
		require.NoError(t, err)
		if call.Parent.Kind == "Cluster" {
			assert.Less(t, strings.Count(string(answer.Body), "pg-"), 2_000, "most of the names must be ignored")
		}
	}
}

package database_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/hooks"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/sqladmin"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/hooktest"
	"github.com/statehook/statehook/metacontroller/simulator"
	"github.com/statehook/statehook/sync/cluster"
	"github.com/statehook/statehook/sync/database"
)

// onCluster has the server Secret default too, which must never be used.
func onCluster(t *testing.T) (*hooktest.Harness, *recorder) {
	t.Helper()
	admin, options := &recorder{}, hooks.Offline()
	options.Admin = admin
	h := hooktest.New(t, hooks.All(options)...)
	h.Actors = append(h.Actors, hooks.PretendManagers)
	h.ApplyFile("../../examples/database.yaml")
	h.ApplyFile("../../examples/database-on-cluster.yaml")
	h.MustSettle()
	return h, admin
}

func editService(change func(*corev1.Service)) func(*hooktest.Harness) {
	return func(h *hooktest.Harness) { hooktest.Edit(h, mc.Services, "demo", "pg-rw", change) }
}

func setClusterIP(ip string) func(*hooktest.Harness) {
	return editService(func(s *corev1.Service) { s.Spec.ClusterIP = ip })
}

func setServiceType(kind corev1.ServiceType) func(*hooktest.Harness) {
	return editService(func(s *corev1.Service) { s.Spec.Type = kind })
}

func editAdmin(change func(*corev1.Secret)) func(*hooktest.Harness) {
	return func(h *hooktest.Harness) { hooktest.Edit(h, mc.Secrets, "demo", cluster.AdminSecret("pg"), change) }
}

func editCluster(change func(*v1alpha1.Cluster)) func(*hooktest.Harness) {
	return func(h *hooktest.Harness) { hooktest.Edit(h, cluster.Type, "demo", "pg", change) }
}

func setAdopt(lines string) func(*hooktest.Harness) {
	return editCluster(func(c *v1alpha1.Cluster) { c.Annotations = map[string]string{database.AdoptAnnotation: lines} })
}

func editSpec(change func(*v1alpha1.DatabaseSpec)) func(*hooktest.Harness) {
	return func(h *hooktest.Harness) {
		hooktest.Edit(h, database.Databases, "demo", "orders", func(d *v1alpha1.Database) { change(&d.Spec) })
	}
}

func remove(resource mc.Resource, name string) func(*hooktest.Harness) {
	return func(h *hooktest.Harness) { h.Delete(simulator.KeyFor(resource, "demo", name), "Background") }
}

func TestAClusterIsDialledByIPAndPublishedByName(t *testing.T) {
	h, admin := onCluster(t)
	h.RequireReady(orders)
	for _, tenant := range admin.ensured {
		assert.Equal(t, simulator.ServiceIP, tenant.Server.IP)
		assert.Equal(t, []string{"citext"}, tenant.Options.Extensions)
	}
	data := hooktest.Get(h, mc.Secrets, "demo", "orders-postgres").Data
	assert.Equal(t, "pg-rw.demo.svc", string(data["host"]))
	assert.Equal(t, "postgres://orders:"+string(data["password"])+"@pg-rw.demo.svc:5432/orders?sslmode=require",
		string(data["uri"]))
	assert.Equal(t, hooktest.Get(h, mc.Secrets, "demo", "pg-ca").Data["ca.crt"], data["ca.crt"])
	assert.NotContains(t, string(h.Last(orders).Request), "statehook/default", "no server Secret is related")
	assert.NotContains(t, string(h.Last(orders).Request), `"ca.key"`)

	before := h.Get(orders)
	editService(func(s *corev1.Service) { s.Spec.ClusterIP, s.Spec.Ports[0].Port = "2001:db8::7", 6432 })(h)
	editCluster(func(c *v1alpha1.Cluster) { c.Status.Conditions = nil })(h)
	events := len(h.Events)
	require.NoError(t, h.Sync(t.Context(), orders))
	server := admin.ensured[len(admin.ensured)-1].Server
	assert.Equal(t, []string{"2001:db8::7", "5432"}, []string{server.IP, server.Port},
		"the IP follows, and the port does not")
	assert.Len(t, h.Events, events)
	assert.Equal(t, before, h.Get(orders), "neither change is worth a write")
}

func TestTroubleWithAClusterRunsNoSQLAndKeepsTheSecret(t *testing.T) {
	const (
		waiting = database.ReasonWaitingForCluster
		foreign = database.ReasonNotControlled
		refused = database.ReasonServiceRefused
		invalid = mc.ReasonInvalidSpec
	)
	ownedByShop := func(name string) func(*hooktest.Harness) {
		return func(h *hooktest.Harness) {
			editCluster(func(c *v1alpha1.Cluster) {
				c.Spec.Bootstrap.InitDB = &v1alpha1.InitDB{
					Application: v1alpha1.Application{Database: "shop", Owner: "keeper"},
				}
			})(h)
			setAdopt("demo/orders " + name)(h)
			setSpecName(name)(h)
		}
	}
	for name, test := range map[string]struct {
		damage        func(*hooktest.Harness)
		reason, cause string
	}{
		"no Cluster": {
			editSpec(func(s *v1alpha1.DatabaseSpec) { s.ClusterRef.Name = "other" }),
			database.ReasonClusterMissing, "no Cluster other",
		},
		"a replica cluster": {
			editCluster(func(c *v1alpha1.Cluster) { c.Spec.ReplicaCluster = &v1alpha1.ReplicaCluster{Source: "east"} }),
			database.ReasonReplicaCluster, "Waiting for its promotion",
		},
		"a promotion that has not ended": {
			editCluster(func(c *v1alpha1.Cluster) {
				c.Status.Replica = &v1alpha1.ReplicaStatus{Role: v1alpha1.SitePromoting}
			}),
			database.ReasonReplicaCluster, "Waiting for its promotion",
		},
		"a server too": {
			editSpec(func(s *v1alpha1.DatabaseSpec) { s.ServerRef.Name = "other" }),
			invalid, "spec.serverRef",
		},
		"MySQL's option": {
			editSpec(func(s *v1alpha1.DatabaseSpec) { s.Collation = "utf8mb4_bin" }),
			invalid, "spec.collation",
		},
		"no Service": {remove(mc.Services.Resource, "pg-rw"), waiting, "the Service pg-rw"},
		"no IP":      {setClusterIP(""), waiting, "a cluster IP"},
		"no admin": {
			remove(mc.Secrets.Resource, "pg-database-admin"), waiting, "the Secret pg-database-admin",
		},
		"no password": {
			editAdmin(func(s *corev1.Secret) { delete(s.Data, "password") }),
			waiting, "the key password",
		},
		"no CA": {
			editAdmin(func(s *corev1.Secret) { delete(s.Data, "ca.crt") }),
			waiting, "the key ca.crt",
		},
		"a broken CA": {
			editAdmin(func(s *corev1.Secret) { s.Data["ca.crt"] = []byte("text") }),
			database.ReasonAdminSecretInvalid, "no PEM certificate",
		},
		"an unowned admin": {
			editAdmin(func(s *corev1.Secret) { s.OwnerReferences = nil }),
			foreign, "The Secret pg-database-admin",
		},
		"a namesake's Service": {
			editService(func(s *corev1.Service) { s.OwnerReferences[0].UID = "other" }),
			foreign, "The Service pg-rw",
		},
		"a mere owner": {
			editService(func(s *corev1.Service) { s.OwnerReferences[0].Controller = nil }),
			foreign, "The Service pg-rw",
		},
		"ExternalName": {
			setServiceType(corev1.ServiceTypeExternalName), refused, "the type ExternalName",
		},
		"NodePort": {setServiceType(corev1.ServiceTypeNodePort), refused, "the type NodePort"},
		"LoadBalancer": {
			setServiceType(corev1.ServiceTypeLoadBalancer), refused, "the type LoadBalancer",
		},
		"headless":         {setClusterIP("None"), refused, "is headless"},
		"a name for an IP": {setClusterIP("db.invalid"), refused, "no usable cluster IP"},
		"loopback":         {setClusterIP("127.0.0.1"), refused, "no usable cluster IP"},
		"a zone":           {setClusterIP("2001:db8::7%eth0"), refused, "no usable cluster IP"},
		"a bad adopt line": {
			setAdopt("orders"), database.ReasonInvalidAdoption, "statehook.dev/adopt of the Cluster pg",
		},
		"the admin's name":           {setSpecName(contract.AdminRole), invalid, "in use by the Cluster"},
		"the replicas' name":         {setSpecName(contract.ReplicationRole), invalid, "in use by the Cluster"},
		"the default application":    {setSpecName("app"), invalid, "in use by the Cluster"},
		"the application's database": {ownedByShop("shop"), invalid, "in use by the Cluster"},
		"the application's owner":    {ownedByShop("keeper"), invalid, "in use by the Cluster"},
		"the superuser's name":       {setSpecName("postgres"), invalid, "in use by the server's admin"},
	} {
		t.Run(name, func(t *testing.T) {
			h, admin := onCluster(t)
			admin.ensured = nil
			events := len(h.Events)
			test.damage(h)
			// A whole step would let the Cluster mend its children first.
			require.NoError(t, h.Sync(t.Context(), orders))
			ready := h.Condition(orders, api.ConditionReady)
			assert.Equal(t, test.reason, ready.Reason)
			assert.Contains(t, ready.Message, test.cause)
			assert.Empty(t, admin.ensured)
			assert.Len(t, h.Events, events)
		})
	}
}

func TestOnlyTheClustersAnnotationHandsADatabaseOver(t *testing.T) {
	for lines, want := range map[string]bool{"demo/orders orders": true, "shop/orders orders": false, "": false} {
		h, admin := onCluster(t)
		setServerKey("adopt", "demo/orders orders")(h)
		setAdopt(lines)(h)
		h.MustSettle()
		assert.Equal(t, want, admin.ensured[len(admin.ensured)-1].Adopt, lines)
	}
}

func TestCuresNameTheClusterAndNoServerSecret(t *testing.T) {
	h, admin := onCluster(t)
	for reason, cure := range map[sqladmin.Reason]string{
		sqladmin.Unreachable:       "conditions of the Cluster pg",
		sqladmin.AdminRefused:      api.RestartAnnotation,
		sqladmin.OptionsNotApplied: "spec.databases.allowedExtensions of the Cluster pg",
		sqladmin.Conflict:          database.AdoptAnnotation,
		sqladmin.NotAdoptable:      database.AdoptAnnotation,
		sqladmin.Vanished:          "Restore it",
	} {
		admin.err = &sqladmin.Error{Reason: reason, Message: "The cause."}
		h.MustSettle()
		message := h.Condition(orders, api.ConditionReady).Message
		assert.Contains(t, message, cure)
		assert.NotContains(t, message, "server Secret")
	}
}

func TestADatabaseWaitsOnlyForAHibernationThatIsCarriedOut(t *testing.T) {
	h, _ := onCluster(t)
	annotate := func(value string) string {
		editCluster(func(c *v1alpha1.Cluster) {
			c.Annotations = map[string]string{v1alpha1.HibernationAnnotation: value}
		})(h)
		h.MustSettle()
		return h.Condition(orders, database.ConditionProvisioned).Reason
	}
	hooktest.Edit(h, mc.ConfigMaps, "demo", "pg-config", func(config *corev1.ConfigMap) {
		delete(config.Annotations, api.KeyPrefix+"obeys-pauses")
	})
	assert.Equal(t, database.ReasonLoginWorks, annotate("on"), "the annotation is older than the upgrade")
	annotate("off")
	assert.Equal(t, database.ReasonClusterHibernated, annotate("on"))
}

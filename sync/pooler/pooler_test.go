package pooler_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/foreign"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/hooktest"
	"github.com/statehook/statehook/sync/cluster"
	"github.com/statehook/statehook/sync/pooler"
)

func TestTheChildrenOfAPooler(t *testing.T) {
	w := newWorld(t)
	w.applyCluster("")
	w.NoReplay = false
	w.applyPooler(`instances: 2, monitoring: {enablePodMonitor: true, tls: {enabled: true}},
  pgbouncer: {poolMode: transaction, parameters: {pkt_buf: "8192", max_client_conn: "9"}},
  serviceTemplate: {metadata: {labels: {a: b}}, spec: {type: NodePort, ports: [{name: pgbouncer, port: 6432}]}},
  template: {metadata: {labels: {c: d}}, spec: {nodeSelector: {e: f}, containers: [
    {name: pgbouncer, resources: {limits: {memory: 1024Mi}}, env: [{name: TZ, value: UTC}]}]}}`)
	w.RequireReady(pool)
	hooktest.Golden(t, "pooler", w.Last(pool).Response)

	w.applyPooler("")
	assert.Nil(t, hooktest.Get(w.Harness, foreign.PodMonitors, "demo", "pool"))
}

func TestAPoolerComesAndGoesWithoutARestartOfItsCluster(t *testing.T) {
	w := newWorld(t)
	w.applyCluster("")
	plan := func() string {
		return hooktest.Get(w.Harness, mc.ConfigMaps, "demo", "pg-config").Data[contract.PlanFile]
	}
	before := plan()
	assert.NotContains(t, before, "poolers")

	w.MayRelease = []string{"Secret/" + cluster.PoolerAnswerName("pool")}
	events := w.applyPooler("")
	assert.Contains(t, plan(), `"poolers":{"exist":true}`)
	w.Delete(pool, metav1.DeletePropagationBackground)
	events = append(events, w.MustSettle()...)
	assert.Equal(t, before, plan())
	assert.Contains(t, events, "delete Secret/"+cluster.PoolerAnswerName("pool"))
	assert.NotContains(t, events, "delete Pod/pg-1")
	w.RequireReady(pg)
}

func TestFullWhatReloadsAndWhatReplacesThePods(t *testing.T) {
	w := readyWorld(t)
	w.putSecret("lookup", map[string][]byte{"username": []byte("looker"), "password": []byte("a-password")})
	for fields, replaces := range map[string]bool{
		`pgbouncer: {poolMode: transaction, parameters: {max_client_conn: "9"}}`:     false,
		`pgbouncer: {paused: true, pg_hba: ["hostssl all all 10.0.0.0/8 md5"]}`:      false,
		`monitoring: {tls: {enabled: true}}`:                                         false,
		`pgbouncer: {parameters: {listen_backlog: "9"}}`:                             true,
		`pgbouncer: {image: "pgbouncer:2"}`:                                          true,
		`pgbouncer: {authQuery: "SELECT $1, NULL", authQuerySecret: {name: lookup}}`: true,
		`type: r`: true,
	} {
		w.applyPooler("")
		pod := w.pod()
		assert.NotEmpty(t, w.applyPooler(fields), fields)
		assert.Equal(t, replaces, pod != w.pod(), fields)
	}
	reports := hooktest.Get(w.Harness, mc.ConfigMaps, "demo", contract.PoolerReportsName("pool")).Annotations
	assert.Len(t, reports, 3, "Metacontroller's and the hooks' own, and the report of the one Pod that is left")
}

func TestTheReportOfAPodThatIsGoneTakesNoOtherWithIt(t *testing.T) {
	w := readyWorld(t)
	w.withoutReports = true
	name := contract.PoolerReportsName("pool")
	hooktest.Edit(w.Harness, mc.ConfigMaps, "demo", name, func(reports *corev1.ConfigMap) {
		reports.Annotations[contract.PoolerReportPrefix+"former"] = contract.PoolerReport{Applied: "a"}.String()
	})
	w.MustSettle()

	reports := hooktest.Get(w.Harness, mc.ConfigMaps, "demo", name).Annotations
	assert.NotContains(t, reports, contract.PoolerReportPrefix+"former")
	assert.Contains(t, reports, contract.PoolerReportPrefix+w.pod())
	w.RequireReady(pool)
}

func TestAnUpgradeReplacesNoPod(t *testing.T) {
	w := readyWorld(t)
	hooktest.Edit(w.Harness, mc.Deployments, "demo", "pool", func(deployment *appsv1.Deployment) {
		applied := deployment.Annotations[mc.LastAppliedAnnotation]
		deployment.Annotations[mc.LastAppliedAnnotation] = strings.ReplaceAll(applied, pooler.DefaultImage, "older:1")
	})
	w.MustSettle()
	w.syncer.OperatorImage = "statehook:2"
	assert.Empty(t, w.MustSettle())
	assert.Equal(t, "older:1", w.deployment().Spec.Template.Spec.Containers[0].Image)

	hooktest.Edit(w.Harness, pooler.Type, "demo", "pool", func(parent *v1alpha1.Pooler) {
		parent.Annotations = map[string]string{api.RestartAnnotation: "now"}
	})
	w.MustSettle()
	assert.Equal(t, "statehook:2", w.deployment().Spec.Template.Spec.InitContainers[0].Image)
}

func TestTheImageOfACatalog(t *testing.T) {
	w := readyWorld(t)
	w.applyPooler(`pgbouncer: {imageCatalogRef: {kind: ImageCatalog, name: images, key: bouncer}}`)
	w.requireNotReady("ImageNotInCatalog", "bouncer")
	assert.Equal(t, pooler.DefaultImage, w.deployment().Spec.Template.Spec.Containers[0].Image)

	w.ApplyYAML(`{apiVersion: statehook.dev/v1alpha1, kind: ImageCatalog, metadata: {name: images, namespace: demo},
  spec: {images: [{major: 17, image: "postgres:17"}], componentImages: [{key: bouncer, image: "listed:1"}]}}`)
	w.MustSettle()
	w.RequireReady(pool)
	assert.Equal(t, "listed:1", hooktest.Get(w.Harness, pooler.Type, "demo", "pool").Status.Image)
}

func TestAClusterThatCannotServeIsNamed(t *testing.T) {
	w := newWorld(t)
	w.applyPooler("")
	w.requireNotReady("ClusterMissing", "pg")
	assert.Nil(t, w.deployment())

	w.applyCluster("managed: {services: {disabledDefaultServices: [r]}}")
	w.RequireReady(pool)
	w.applyPooler("type: r")
	w.requireNotReady("ServiceDisabled", "pg-r")
	w.applyPooler("type: ro")
	w.requireNotReady("NoReplica", "one instance")
	w.applyPooler("")
	pod := w.pod()

	w.withoutManagers = true
	hooktest.Edit(w.Harness, mc.Pods, "demo", "pg-1", func(instance *corev1.Pod) {
		report := contract.ReadReport(instance.Annotations)
		report.Capabilities = nil
		instance.Annotations[contract.ReportAnnotation] = report.String()
	})
	w.MustSettle()
	w.requireNotReady("ManagerTooOld", "pg-1")
	w.withoutManagers = false

	hooktest.Edit(w.Harness, cluster.Type, "demo", "pg", func(host *v1alpha1.Cluster) {
		host.Annotations = map[string]string{v1alpha1.HibernationAnnotation: "on"}
	})
	w.MustSettle()
	w.requireNotReady("Hibernated", "pg")

	w.Delete(pg, metav1.DeletePropagationBackground)
	w.MustSettle()
	w.requireNotReady("ClusterMissing", "pg")
	assert.Equal(t, pod, w.pod())
}

func TestReadyFollowsWhatThePodsReport(t *testing.T) {
	w := readyWorld(t)
	w.withoutReports = true
	hash := w.input().Hash()
	for reason, report := range map[string]contract.PoolerReport{
		"Applying":         {Applied: "earlier", LoginsWork: true},
		"SettingsRefused":  {Applied: hash, LoginsWork: true, Refusal: "the cause"},
		"LookupFailed":     {Applied: hash, LoginProblem: "the cause"},
		"WaitingForLookup": {Applied: hash},
		"NoReport":         {},
	} {
		w.Now = w.Now.Add(time.Minute)
		w.report(report)
		w.requireNotReady(reason, report.Refusal+report.LoginProblem)
	}

	w.withoutReports = false
	w.applyPooler("pgbouncer: {paused: true}")
	w.requireNotReady("Paused", "paused")
	w.applyPooler("instances: 0")
	w.requireNotReady("ScaledToZero", "instances")
}

func TestAReplicaClusterIsToldWhereTheRoleComesFrom(t *testing.T) {
	w := newWorld(t)
	w.applyCluster(`bootstrap: {pg_basebackup: {source: east}}, replica: {source: east},
  externalClusters: [{name: east, connectionParameters: {host: east}}]`)
	w.applyPooler("")
	w.RequireReady(pool)

	w.withoutReports = true
	w.report(contract.PoolerReport{Applied: w.input().Hash(), LoginProblem: "the role does not exist"})
	w.requireNotReady("LookupFailed", "They come from the source")
}

func TestUnsafeSettingsAreNamed(t *testing.T) {
	w := readyWorld(t)
	require.Empty(t, w.Condition(pool, pooler.ConditionSafeSettings))
	for fields, text := range map[string]string{
		`pgbouncer: {pg_hba: ["host all all all trust # a comment"]}`: "trust",
		`pgbouncer: {parameters: {server_tls_sslmode: require}}`:      "does not check",
		`pgbouncer: {parameters: {client_tls_sslmode: disable}}`:      "no client can use TLS",
		`template: {spec: {securityContext: {runAsNonRoot: false}}}`:  "restricted",
		`deploymentStrategy: {type: Recreate}`:                        "no Pod serves",
	} {
		w.applyPooler(fields)
		w.RequireReady(pool)
		assert.Contains(t, w.Condition(pool, pooler.ConditionSafeSettings).Message, text)
	}
}

func TestWhatASpecCannotSetIsRefusedByName(t *testing.T) {
	w := newWorld(t)
	container := func(fields string) string {
		return `template: {spec: {containers: [{name: pgbouncer, ` + fields + `}]}}`
	}
	for fields, path := range map[string]string{
		`template: {spec: {hostNetwork: true}}`:                             "spec.template.spec.hostNetwork",
		`template: {spec: {serviceAccountName: pg}}`:                        "spec.template.spec.serviceAccountName",
		`template: {spec: {volumes: [{name: a, hostPath: {path: /}}]}}`:     "spec.template.spec.volumes",
		`template: {spec: {containers: [{name: other}]}}`:                   "containers[0].name",
		`template: {spec: {securityContext: {runAsUser: 0}}}`:               "runAsUser",
		`template: {metadata: {labels: {cnpg.io/instanceRole: primary}}}`:   "labels[cnpg.io/instanceRole]",
		container(`command: [sh]`):                                          "containers[0].command",
		container(`securityContext: {capabilities: {add: [NET_RAW]}}`):      "capabilities.add",
		container(`env: [{name: STATEHOOK_POOLER, value: other}]`):          "env[0].name",
		`serviceTemplate: {spec: {externalIPs: [192.0.2.7]}}`:               "externalIPs",
		`serviceTemplate: {spec: {selector: {a: b}}}`:                       "selector",
		`serviceTemplate: {metadata: {name: other}}`:                        "serviceTemplate.metadata.name",
		`deploymentStrategy: {rollingUpdate: {maxSurge: some}}`:             "maxSurge",
		`pgbouncer: {parameters: {admin_users: app}}`:                       "parameters[admin_users]",
		`pgbouncer: {parameters: {server_reset_query: "a\nadmin_users=b"}}`: "must be one line",
		`pgbouncer: {parameters: {track_extra_parameters: Search_Path}}`:    "only beside an authQuery",
		`pgbouncer: {parameters: {auth_type: any}}`:                         "parameters[auth_type]",
		`pgbouncer: {pg_hba: ["host all all example.com reject"]}`:          "pg_hba[0]",
		`pgbouncer: {pg_hba: ["host all +admins 10.0.0.0/8 reject"]}`:       "no groups",
		`pgbouncer: {authQuery: "SELECT 1"}`:                                "needs authQuerySecret",
		`pgbouncer: {authQuerySecret: {name: a}}`:                           "needs authQuery",
	} {
		w.applyPooler(fields)
		w.requireNotReady(mc.ReasonInvalidSpec, path)
	}
}

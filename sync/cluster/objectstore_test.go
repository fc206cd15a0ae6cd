package cluster_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/hooks"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/hooktest"
	"github.com/statehook/statehook/sync/cluster"
)

const (
	storeKeys     = `s3Credentials: {accessKeyId: {name: s3, key: id}, secretAccessKey: {name: s3, key: key}}`
	storeSettings = `{destinationPath: "s3://backups/", ` + storeKeys + `}`
	storeSpec     = `retentionPolicy: 30d, configuration: ` + storeSettings
	storeVariable = `, instanceSidecarConfiguration: {env: [{name: AWS_REGION, value: moon}]}`

	archiveByPlugin = `plugins: [{name: barman-cloud.cloudnative-pg.io, parameters: {barmanObjectName: store}}]`
	recoverByPlugin = `
bootstrap: {initdb: null, recovery: {source: origin}}
externalClusters:
  - {name: origin, plugin: {name: barman-cloud.cloudnative-pg.io, parameters: {barmanObjectName: store}}}`
)

func (w world) applyStore(namespace, spec string) {
	w.ApplyYAML(fmt.Sprintf(`
apiVersion: statehook.dev/v1alpha1
kind: ObjectStore
metadata: {name: store, namespace: %[1]s}
spec: {%[2]s}
---
apiVersion: v1
kind: Secret
metadata: {name: s3, namespace: %[1]s}
stringData: {id: the-access-key-id, key: the-secret-access-key}
`, namespace, spec))
}

func pluginWorld(t *testing.T, store string) world {
	t.Helper()
	w := newWorld(t)
	w.applyStore("demo", store)
	w.editYAML(t, archiveByPlugin)
	w.MustSettle()
	w.RequireReady(pg)
	return w
}

// managersSpec is the spec as the managers get it.
func (w world) managersSpec(t *testing.T) *v1alpha1.ClusterSpec {
	t.Helper()
	var spec v1alpha1.ClusterSpec
	text := hooktest.Get(w.Harness, mc.ConfigMaps, "demo", "pg-config").Data[contract.SpecFile]
	require.NoError(t, json.Unmarshal([]byte(text), &spec))
	return &spec
}

func (w world) managersSecretKey() string {
	input := hooktest.Get(w.Harness, mc.Secrets, "demo", "pg-input")
	return string(input.Data[contract.SecretFile(v1alpha1.KeyRef{Name: "s3", Key: "key"})])
}

func TestMovingBetweenTheFormsOfAnArchiveChangesNoChild(t *testing.T) {
	w := pluginWorld(t, storeSpec)
	assert.Equal(t, "the-secret-access-key", w.managersSecretKey())
	assert.Empty(t, w.managersSpec(t).PluginConfigurations)

	w.editYAML(t, `{plugins: null, backup: {retentionPolicy: 30d, barmanObjectStore: `+storeSettings+`}}`)
	assert.Empty(t, w.MustSettle())
	w.RequireReady(pg)

	w.edit(func(c *v1alpha1.Cluster) { c.Spec.Backup = v1alpha1.BackupSettings{} })
	w.editYAML(t, archiveByPlugin)
	assert.Empty(t, w.MustSettle())
	w.RequireReady(pg)
}

func TestAnObjectStoresChangesReachTheManagers(t *testing.T) {
	w := pluginWorld(t, storeSpec)
	w.applyStore("demo", `retentionPolicy: 7d, configuration: `+storeSettings)
	hooktest.Edit(w.Harness, mc.Secrets, "demo", "s3", func(s *corev1.Secret) {
		s.Data["key"] = []byte("a-rotated-key")
	})
	w.edit(func(c *v1alpha1.Cluster) { c.Spec.PluginConfigurations[0].Parameters["serverName"] = "pg-v2" })
	assert.Empty(t, w.settleWorkloads())
	assert.Equal(t, "7d", w.managersSpec(t).Backup.RetentionPolicy)
	assert.Equal(t, "s3://backups/pg-v2", w.managersSpec(t).Backup.BarmanObjectStore.Address())
	assert.Equal(t, "a-rotated-key", w.managersSecretKey())

	w.applyStore("demo", storeSpec+storeVariable)
	assert.Equal(t, restart, w.settleWorkloads())
	assert.Contains(t, w.pod("pg-1").Spec.Containers[0].Env, corev1.EnvVar{Name: "AWS_REGION", Value: "moon"})

	w.applyStore("demo", storeSpec+
		`, instanceSidecarConfiguration: {env: [{name: A, valueFrom: {secretKeyRef: {name: absent, key: a}}}]}`)
	assert.Empty(t, w.settleWorkloads(), "the new Pod could not start")
	assert.Contains(t, w.ready().Message, "Secret absent")

	w.edit(func(c *v1alpha1.Cluster) { c.Spec.PluginConfigurations[0].Enabled = new(false) })
	w.MustSettle()
	assert.False(t, w.managersSpec(t).HasArchive())
}

func TestARunningClusterKeepsItsLastArchive(t *testing.T) {
	for words, spec := range map[string]string{
		"Create it":                          "",
		"spec.configuration.destinationPath": `configuration: {destinationPath: backups, ` + storeKeys + `}`,
		"the Cluster's resources":            storeSpec + `, instanceSidecarConfiguration: {resources: {}}`,
		"divisor": storeSpec + `, instanceSidecarConfiguration: ` +
			`{env: [{name: A, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: "1e1.5"}}}]}`,
	} {
		t.Run(words, func(t *testing.T) {
			w := pluginWorld(t, storeSpec+storeVariable)
			reason := "ObjectStoreInvalid"
			if spec == "" {
				reason = "ObjectStoreMissing"
				w.remove(cluster.ObjectStores.Resource, "store")
			} else {
				w.applyStore("demo", spec)
			}
			assert.Empty(t, w.MustSettle())
			w.requireFinding(t, cluster.ConditionReferencesFound, reason, words, false)
			assert.Contains(t, w.ready().Message, "keeps its last archive, s3://backups/pg")

			w.editYAML(t, `instances: 2`)
			assert.Contains(t, w.settleWorkloads(), "create Pod/pg-2", "other changes go on")
			assert.Equal(t, "30d", w.managersSpec(t).Backup.RetentionPolicy)

			w.applyStore("demo", storeSpec+storeVariable)
			assert.Empty(t, w.MustSettle())
			w.RequireReady(pg)
		})
	}
}

func TestAClusterThatLosesItsObjectStoreAndItsMemoryNeverRunsWithoutAnArchive(t *testing.T) {
	w := pluginWorld(t, storeSpec)
	w.remove(cluster.ObjectStores.Resource, "store")
	w.remove(mc.ConfigMaps.Resource, "pg-config")
	assert.Empty(t, w.MustSettle())
	assert.Equal(t, "ObjectStoreMissing", w.ready().Reason)

	w.applyStore("demo", storeSpec)
	assert.Empty(t, w.settleWorkloads())
	w.RequireReady(pg)
}

func TestAFirstArchiveThatIsMissingIsReported(t *testing.T) {
	w := readyWorld(t)
	w.editYAML(t, archiveByPlugin)
	assert.Empty(t, w.MustSettle())
	w.requireFinding(t, cluster.ConditionReferencesFound, "ObjectStoreMissing", "no WAL is archived", false)
}

func TestANewClusterWaitsForAnObjectStoreOfItsOwnNamespace(t *testing.T) {
	for _, spec := range []string{archiveByPlugin, recoverByPlugin} {
		w := newWorld(t)
		w.applyStore("other", storeSpec)
		w.editYAML(t, spec)
		assert.Empty(t, w.MustSettle())
		assert.Equal(t, "ObjectStoreMissing", w.ready().Reason)
		assert.NotContains(t, string(w.Last(pg).Request), `"other"`)

		w.applyStore("demo", storeSpec)
		w.MustSettle()
		w.RequireReady(pg)
	}
}

func TestAnObjectStoreThatOnlyTheRecoveryNeededMayGo(t *testing.T) {
	w := newWorld(t)
	w.applyStore("demo", storeSpec+storeVariable)
	w.editYAML(t, recoverByPlugin)
	w.Pending["Job/pg-1-full-recovery"] = true
	w.MustSettle()
	env := map[string]string{}
	for _, variable := range w.job("pg-1-full-recovery").Spec.Template.Spec.Containers[0].Env {
		env[variable.Name] = variable.Value
	}
	assert.Equal(t, "moon", env["AWS_REGION"])
	assert.Contains(t, env[contract.EnvRecovery], `"serverName":"pg"`, "the default is the Cluster's name")

	clear(w.Pending)
	assert.Equal(t, []string{"delete Job/pg-1-full-recovery", "create Pod/pg-1"}, w.settleWorkloads())
	assert.False(t, w.managersSpec(t).HasArchive())

	w.remove(cluster.ObjectStores.Resource, "store")
	w.remove(mc.Secrets.Resource, "s3")
	assert.Empty(t, w.MustSettle())
	w.RequireReady(pg)
	assert.Nil(t, meta.FindStatusCondition(w.status().Conditions, cluster.ConditionBootstrapApplied))
}

func TestOnlyAClusterWithAPluginIsSentTheNamespacesSecrets(t *testing.T) {
	w := newWorld(t)
	w.applyStore("demo", storeSpec)
	w.ApplyYAML(`{apiVersion: v1, kind: Secret, metadata: {name: a-release, namespace: demo, labels: {owner: helm}}}
---
{apiVersion: v1, kind: Secret, metadata: {name: unrelated, namespace: demo}}`)
	w.MustSettle()
	assert.NotContains(t, string(w.Last(pg).Request), "unrelated")

	w.editYAML(t, archiveByPlugin)
	w.MustSettle()
	assert.Contains(t, string(w.Last(pg).Request), "unrelated")
	assert.NotContains(t, string(w.Last(pg).Request), "a-release")
}

func TestCachedRulesDoNotMakeAnObjectStoreCountAsMissing(t *testing.T) {
	settings := cluster.Settings{OperatorImage: "statehook:1"}
	controller := hooks.Cluster(settings)
	controller.Customize = func(parent *v1alpha1.Cluster) []mc.Rule {
		parent.Spec.PluginConfigurations = nil
		return settings.Customize(parent)
	}
	w := world{hooktest.New(t, controller), &settings}
	w.ApplyFile("../../examples/object-store.yaml")
	assert.Empty(t, w.MustSettle())
	assert.Equal(t, mc.ReasonRelatedUnknown, w.ready().Reason)
}

func TestAChangedServiceAccountTemplateReachesNewPods(t *testing.T) {
	w := readyWorld(t)
	w.editYAML(t, `serviceAccountTemplate: {metadata: {labels: {team: a}, annotations: {example.com/role: archive}}}`)
	assert.Equal(t, restart, w.settleWorkloads())
	account := hooktest.Get(w.Harness, mc.ServiceAccounts, "demo", w.pod("pg-1").Spec.ServiceAccountName)
	assert.Equal(t, "a", account.Labels["team"])
	assert.Equal(t, "archive", account.Annotations["example.com/role"])
	assert.NotContains(t, w.pod("pg-1").Annotations, "example.com/role")

	w.editYAML(t, `serviceAccountTemplate: null`)
	assert.Equal(t, restart, w.settleWorkloads())
	assert.NotContains(t, hooktest.Get(w.Harness, mc.ServiceAccounts, "demo", "pg").Annotations, "example.com/role")
}

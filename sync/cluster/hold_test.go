package cluster_test

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/hooktest"
	"github.com/statehook/statehook/sync/cluster"
)

func (w world) secretKey(name, key string) string {
	return string(hooktest.Get(w.Harness, mc.Secrets, "demo", name).Data[key])
}

func TestCertificatesAndPasswordsReachTheInstancesWhileTheSpecIsInvalid(t *testing.T) {
	for _, fault := range []string{`{instances: 0}`, `{imageName: "postgres:16"}`} {
		w := readyWorld(t)
		w.editYAML(t, fault)
		assert.Empty(t, w.MustSettle())
		certificate := w.secretKey("pg-input", contract.CertFile)
		input := w.pod("pg-1").Annotations[contract.InputAnnotation]

		assert.Empty(t, w.wait(85*24*time.Hour))
		assert.NotEqual(t, certificate, w.secretKey("pg-input", contract.CertFile))
		assert.Equal(t, w.secretKey("pg-server", "tls.crt"), w.secretKey("pg-input", contract.CertFile))
		assert.Equal(t, w.secretKey("pg-replication", "tls.crt"), w.secretKey("pg-input", contract.ReplicationCertFile))
		assert.NotEqual(t, input, w.pod("pg-1").Annotations[contract.InputAnnotation])

		hooktest.Edit(w.Harness, mc.Secrets, "demo", "pg-app", func(s *corev1.Secret) {
			s.Data["password"] = []byte("rotated-password")
		})
		w.remove(mc.Services.Resource, "pg-rw")
		assert.Contains(t, w.MustSettle(), "create Service/pg-rw")
		assert.Equal(t, "rotated-password", w.secretKey("pg-input", contract.PasswordFile))
		assert.Equal(t, mc.ReasonInvalidSpec, w.ready().Reason)
	}
}

func TestASwitchoverIsCarriedOutWhileTheSpecIsInvalid(t *testing.T) {
	w := newWorld(t)
	w.editYAML(t, `{instances: 2}`)
	w.MustSettle()
	plan := w.plan()
	w.edit(func(c *v1alpha1.Cluster) {
		c.Spec.Storage.Size, c.Annotations = nil, map[string]string{v1alpha1.SwitchoverAnnotation: "pg-2"}
	})
	assert.Empty(t, w.settleWorkloads())
	assert.Equal(t, "pg-2", w.status().CurrentPrimary)
	assert.Equal(t, plan, w.plan(), "the order is taken back once it has been carried out")
}

func TestASpecThatOnlyAnEarlierStatehookTookStillGetsItsPod(t *testing.T) {
	w := readyWorld(t)
	w.editYAML(t, `{resources: {limits: {memory: 1Gi}}, postgresql: {parameters: {shared_buffers: 2GB}}}`)
	stored, err := json.Marshal(hooktest.Get(w.Harness, cluster.Type, "demo", "pg").Spec)
	require.NoError(t, err)
	hooktest.Edit(w.Harness, mc.ConfigMaps, "demo", "pg-config", func(config *corev1.ConfigMap) {
		config.Data[contract.SpecFile] = string(stored)
		delete(config.Annotations, mc.LastAppliedAnnotation)
	})
	w.edit(func(c *v1alpha1.Cluster) {
		c.Annotations = map[string]string{
			corev1.DeprecatedAppArmorBetaContainerAnnotationKeyPrefix + "postgres": "typo",
		}
	})
	w.remove(mc.Pods.Resource, "pg-1")
	assert.Equal(t, []string{"create Pod/pg-1"}, w.settleWorkloads())
	assert.Contains(t, w.ready().Message, "shared_buffers")
	assert.Equal(t, "1Gi", w.pod("pg-1").Spec.Containers[0].Resources.Limits.Memory().String())
	assert.NotContains(t, slices.Collect(maps.Values(w.pod("pg-1").Annotations)), "typo")
}

func TestARunningClusterIsOnlyWarnedOfAnAnnotationOfCloudNativePGs(t *testing.T) {
	annotate := func(c *v1alpha1.Cluster) {
		c.Annotations = map[string]string{"cnpg.io/skipEmptyWalArchiveCheck": "enabled", api.RestartAnnotation: "now"}
	}
	w := readyWorld(t)
	before := w.pod("pg-1").UID
	// The checker expects no Pod to go while SpecValid is false, but here that is only a warning.
	w.MayRelease = []string{"Pod/pg-1"}
	w.edit(annotate)
	w.MustSettle()
	w.requireFinding(t, mc.ConditionSpecValid, "SpecOutdated", "cnpg.io/skipEmptyWalArchiveCheck", true)
	assert.NotEqual(t, before, w.pod("pg-1").UID, "changes are still carried out")
	w.MayRelease = nil

	w.editYAML(t, `{resources: {limits: {memory: 512Mi}}, postgresql: {parameters: {shared_buffers: 1GB}}}`)
	w.MustSettle()
	w.requireFinding(t, mc.ConditionSpecValid, mc.ReasonInvalidSpec, "shared_buffers", false)

	w = newWorld(t)
	w.edit(annotate)
	w.MustSettle()
	w.requireFinding(t, mc.ConditionSpecValid, mc.ReasonInvalidSpec, "cnpg.io/skipEmptyWalArchiveCheck", false)
}

func TestAClusterWithTheDefaultImageIsOnlyWarnedToo(t *testing.T) {
	w := newWorld(t)
	w.edit(func(c *v1alpha1.Cluster) { c.Spec.ImageName = "" })
	w.MustSettle()
	w.annotate("cnpg.io/skipEmptyWalArchiveCheck", "enabled")
	w.MustSettle()
	w.requireFinding(t, mc.ConditionSpecValid, "SpecOutdated", "cnpg.io/skipEmptyWalArchiveCheck", true)
}

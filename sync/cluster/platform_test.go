package cluster_test

import (
	"crypto/x509"
	"encoding/pem"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/podspec"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/hooktest"
)

const defaultUser = `{postgresUID: 26, postgresGID: 26}`

// setRanges annotates the namespace as OpenShift does. An empty range of groups is left out.
func (w world) setRanges(users, groups string) {
	hooktest.Edit(w.Harness, mc.Namespaces, "", "demo", func(namespace *corev1.Namespace) {
		namespace.Annotations = map[string]string{podspec.UserRangeAnnotation: users}
		if groups != "" {
			namespace.Annotations[podspec.GroupRangeAnnotation] = groups
		}
	})
}

func userOf(pod corev1.PodSpec) string {
	user, _ := podspec.UserOf(&pod)
	return user.String()
}

func TestANewClusterRunsAsTheUserOfItsNamespace(t *testing.T) {
	for name, test := range map[string]struct {
		isOff               bool
		spec, users, groups string
		want                string
	}{
		"both ranges":           {spec: defaultUser, users: "5000/100", groups: "6000/100,9000/1", want: "5000:6000"},
		"no range of groups":    {spec: defaultUser, users: "5000-5099", want: "5000:5000"},
		"a range from root on":  {spec: defaultUser, users: "0/100", want: "26:26"},
		"no range":              {spec: defaultUser, users: "any", want: "26:26"},
		"the spec names a user": {spec: `{postgresUID: 70, postgresGID: 26}`, users: "5000/100", want: "70:26"},
		"the setting is off":    {isOff: true, spec: defaultUser, users: "5000/100", want: "26:26"},
	} {
		w := newWorld(t)
		w.settings.AssignedUsers = !test.isOff
		w.setRanges(test.users, test.groups)
		w.editYAML(t, test.spec)
		w.Pending["Job/pg-1-initdb"] = true
		w.MustSettle()
		assert.Equal(t, test.want, userOf(w.job("pg-1-initdb").Spec.Template.Spec), name)

		clear(w.Pending)
		w.MustSettle()
		w.RequireReady(pg)
		assert.Equal(t, test.want, userOf(w.pod("pg-1").Spec), name)
	}
}

func TestAClusterWithDataKeepsItsUser(t *testing.T) {
	mishaps := map[string]func(world){
		"none": func(w world) { assert.Empty(t, w.settleWorkloads()) },
		"ConfigMap and Pod lost": func(w world) {
			w.remove(mc.ConfigMaps.Resource, "pg-config")
			w.remove(mc.Pods.Resource, "pg-1")
		},
		"adopted": func(w world) { w.applyAgain(t, defaultUser) },
	}
	for wasOn, want := range map[bool]string{false: "26:26", true: "5000:5000"} {
		for name, mishap := range mishaps {
			w := newWorld(t)
			w.settings.AssignedUsers = wasOn
			w.setRanges("5000/100", "")
			w.editYAML(t, defaultUser)
			w.MustSettle()

			w.settings.AssignedUsers = true
			w.setRanges("7000/100", "")
			mishap(w)
			w.editYAML(t, `{instances: 2}`)
			w.MustSettle()
			w.RequireReady(pg)
			assert.Equal(t, want, userOf(w.pod("pg-1").Spec), name)
			assert.Equal(t, want, userOf(w.pod("pg-2").Spec), name)
		}
	}
}

func TestOnlyABootstrapThatHasHadNoPodTakesAnotherUser(t *testing.T) {
	for pods, want := range map[int32]string{0: "5000:5000", 1: "26:26"} {
		w := newWorld(t)
		w.editYAML(t, defaultUser)
		w.Pending["Job/pg-1-initdb"] = true
		w.MustSettle()
		hooktest.Edit(w.Harness, mc.Jobs, "demo", "pg-1-initdb", func(job *batchv1.Job) { job.Status.Active = pods })

		w.settings.AssignedUsers = true
		w.setRanges("5000/100", "")
		w.MustSettle()
		assert.Equal(t, want, userOf(w.job("pg-1-initdb").Spec.Template.Spec))
	}
}

func TestAClusterRunsOnWhenUsersAreNoLongerAssigned(t *testing.T) {
	w := newWorld(t)
	w.settings.AssignedUsers = true
	w.setRanges("5000/100", "")
	w.editYAML(t, defaultUser)
	w.MustSettle()

	w.settings.AssignedUsers = false
	assert.Empty(t, w.settleWorkloads())
	assert.Contains(t, w.ready().Message, "cannot change from 5000")
}

func TestAnotherClusterDomainRestartsNothing(t *testing.T) {
	w := readyWorld(t)
	w.settings.ClusterDomain = "cluster.local"
	assert.Empty(t, w.MustSettle(), "that is the default")

	w.settings.ClusterDomain = "k8s.example"
	assert.Empty(t, w.settleWorkloads())
	w.RequireReady(pg)
	login := hooktest.Get(w.Harness, mc.Secrets, "demo", "pg-app").Data
	assert.Contains(t, string(login["fqdn-uri"]), "@pg-rw.demo.svc.k8s.example:5432/")
	assert.Contains(t, string(login["fqdn-jdbc-uri"]), "//pg-rw.demo.svc.k8s.example:5432/")

	block, _ := pem.Decode(hooktest.Get(w.Harness, mc.Secrets, "demo", "pg-input").Data[contract.CertFile])
	certificate, err := x509.ParseCertificate(block.Bytes)
	require.NoError(t, err)
	assert.Subset(t, certificate.DNSNames, []string{
		"pg-rw.demo.svc.k8s.example", "pg-ro.demo.svc.k8s.example", "pg-r.demo.svc.k8s.example",
		"pg-rw.demo.svc.cluster.local", "pg-rw.demo.svc",
	})
}

func TestEachContainerIsToldItsOwnHugePages(t *testing.T) {
	w := newWorld(t)
	w.editYAML(t, `{resources: {limits: {memory: 1Gi, hugepages-2Mi: 256Mi, hugepages-1Gi: 1Gi}},
		jobResources: {limits: {memory: 1Gi, hugepages-2Mi: "0"}}}`)
	w.Pending["Job/pg-1-initdb"] = true
	w.MustSettle()
	assert.Contains(t, w.job("pg-1-initdb").Spec.Template.Spec.Containers[0].Env,
		corev1.EnvVar{Name: contract.EnvHugePages, Value: contract.NoHugePages})

	clear(w.Pending)
	w.MustSettle()
	assert.Contains(t, w.pod("pg-1").Spec.Containers[0].Env,
		corev1.EnvVar{Name: contract.EnvHugePages, Value: "1048576kB 2048kB"})
}

const additionalRules = `{affinity: {
	additionalPodAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: near}]},
	additionalPodAntiAffinity: {
		requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: never}],
		preferredDuringSchedulingIgnoredDuringExecution: [{weight: 5, podAffinityTerm: {topologyKey: rather-not}}]}}}`

// topologyKeys tells the rules apart.
func topologyKeys(rules *corev1.PodAntiAffinity) (required, preferred []string) {
	for _, term := range rules.RequiredDuringSchedulingIgnoredDuringExecution {
		required = append(required, term.TopologyKey)
	}
	for _, term := range rules.PreferredDuringSchedulingIgnoredDuringExecution {
		preferred = append(preferred, term.PodAffinityTerm.TopologyKey)
	}
	return required, preferred
}

func TestAdditionalAffinityComesBesideStatehooksOwn(t *testing.T) {
	const own = corev1.LabelHostname
	for affinity, want := range map[string]struct{ required, preferred []string }{
		`{}`:                              {[]string{"never"}, []string{own, "rather-not"}},
		`{podAntiAffinityType: required}`: {[]string{own, "never"}, []string{"rather-not"}},
		`{enablePodAntiAffinity: false}`:  {[]string{"never"}, []string{"rather-not"}},
	} {
		w := newWorld(t)
		w.editYAML(t, additionalRules)
		w.editYAML(t, `{instances: 2, affinity: `+affinity+`}`)
		w.Pending["Job/pg-2-join"] = true
		w.MustSettle()
		for _, pod := range []corev1.PodSpec{w.pod("pg-1").Spec, w.job("pg-2-join").Spec.Template.Spec} {
			assert.Equal(t, []corev1.PodAffinityTerm{{TopologyKey: "near"}},
				pod.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution)
			required, preferred := topologyKeys(pod.Affinity.PodAntiAffinity)
			assert.Equal(t, want.required, required, affinity)
			assert.Equal(t, want.preferred, preferred, affinity)
		}
	}
}

func TestAChangeOfAdditionalAffinityRestartsTheInstances(t *testing.T) {
	w := readyWorld(t)
	w.editYAML(t, additionalRules)
	assert.Equal(t, restart, w.settleWorkloads())
	w.edit(func(c *v1alpha1.Cluster) { c.Spec.Affinity.AdditionalPodAffinity = nil })
	assert.Equal(t, restart, w.settleWorkloads())
	assert.Nil(t, w.pod("pg-1").Spec.Affinity.PodAffinity)
}

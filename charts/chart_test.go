// Package charts tests what the chart renders. The tests in e2e install it.
package charts

import (
	"bytes"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/statehook/statehook/internal/service/manifest"
	"github.com/statehook/statehook/sync/cluster"
)

func run(t *testing.T, program string, args ...string) ([]byte, error) {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		t.Skip(program + " is not on PATH; `make test` installs it")
	}
	return exec.CommandContext(t.Context(), program, args...).CombinedOutput()
}

type objects []*unstructured.Unstructured

func render(t *testing.T, flags string) objects {
	t.Helper()
	args := strings.Fields("template statehook statehook --namespace hooks --set existingSecret=own " + flags)
	output, err := run(t, "helm", args...)
	require.NoError(t, err, "%s", output)
	read, err := manifest.Read(bytes.NewReader(output))
	require.NoError(t, err)
	return read
}

func (all objects) names(kind string) (names []string) {
	for _, object := range all {
		if object.GetKind() == kind {
			names = append(names, object.GetName())
		}
	}
	return names
}

func first[T any](t *testing.T, all objects, kind string) (typed T) {
	t.Helper()
	i := slices.IndexFunc(all, func(object *unstructured.Unstructured) bool { return object.GetKind() == kind })
	require.GreaterOrEqual(t, i, 0, "no %s", kind)
	require.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(all[i].Object, &typed, true))
	return typed
}

func granted(t *testing.T, all objects) (resources []string) {
	t.Helper()
	for _, rule := range first[rbacv1.ClusterRole](t, all, "ClusterRole").Rules {
		resources = append(resources, rule.Resources...)
	}
	return resources
}

func TestASystemThatIsOffHasNoCRDControllerOrRight(t *testing.T) {
	all := render(t, "--set systems.cinder=false,optionalKinds.httproutes=true,optionalKinds.volumesnapshots=true")
	assert.ElementsMatch(t, []string{
		"statehook-clusters", "statehook-backups", "statehook-scheduledbackups", "statehook-databaseroles",
		"statehook-poolers", "statehook-publications", "statehook-subscriptions", "statehook-databases",
	}, all.names("CompositeController"))
	assert.Len(t, all.names("CustomResourceDefinition"), 11)
	assert.Subset(t, granted(t, all), []string{"leases", "objectstores", "volumesnapshots"})
	assert.NotContains(t, granted(t, all), "cronjobs")
	assert.NotContains(t, granted(t, all), "httproutes")

	all = render(t, "--set systems.cinder=false,systems.clusters=false")
	assert.Equal(t, []string{"statehook-databases"}, all.names("CompositeController"))
	assert.ElementsMatch(t, []string{"clusters.statehook.dev", "databases.statehook.dev"},
		all.names("CustomResourceDefinition"))
	assert.NotContains(t, granted(t, all), "pods")
	assert.Equal(t, []string{"databases"}, first[rbacv1.Role](t, all, "Role").Rules[0].Resources,
		"helm test makes no parent for a system that is off")
}

func TestEachControllerIsLabelledWithItsSystem(t *testing.T) {
	all := render(t, "")
	for _, system := range []string{"clusters", "databases", "cinder"} {
		labelled := slices.DeleteFunc(slices.Clone(all), func(object *unstructured.Unstructured) bool {
			return object.GetLabels()["statehook.dev/system"] != system
		})
		alone := render(t, "--set systems.clusters=false,systems.databases=false,systems.cinder=false "+
			"--set systems."+system+"=true")
		assert.ElementsMatch(t, alone.names("CompositeController"), labelled.names("CompositeController"), system)
	}
}

func TestEveryCRDSurvivesAnUninstall(t *testing.T) {
	var kept int
	for _, object := range render(t, "") {
		if object.GetKind() == "CustomResourceDefinition" &&
			object.GetAnnotations()["helm.sh/resource-policy"] == "keep" {
			kept++
		}
	}
	assert.Equal(t, 14, kept)
}

func TestWithAssignedUsersNoPodNamesAUser(t *testing.T) {
	all := render(t, "--set assignedUsers=true,clusterDomain=k8s.example")
	service := first[appsv1.Deployment](t, all, "Deployment").Spec.Template.Spec
	assert.Subset(t, service.Containers[0].Args, []string{"--assigned-users", "--cluster-domain=k8s.example"})
	assert.EqualValues(t, 0o444, *service.Volumes[0].Secret.DefaultMode, "the Pod may have no fsGroup")
	want := &corev1.PodSecurityContext{
		RunAsNonRoot:   new(true),
		SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
	}
	assert.Equal(t, want, service.SecurityContext)
	assert.Equal(t, want, first[corev1.Pod](t, all, "Pod").Spec.SecurityContext)
}

func TestABadValueIsRefusedByName(t *testing.T) {
	for values, cause := range map[string]string{
		"replica=3":                          "replica",
		"replicas=-1":                        "replicas",
		"clusterDomain=.local":               "clusterDomain",
		"logLevel=loud":                      "logLevel",
		"image.repository=":                  "repository",
		"systems.postgres=false":             "postgres",
		"optionalKinds.mariadb=yes":          "mariadb",
		"networkPolicy.enabled=on":           "networkPolicy",
		"kubeStateMetrics.enabled=true":      "kubeStateMetrics.serviceAccount.name",
		"existingSecret=statehook-generated": "copy it to another name",
		"systems.clusters=false,systems.databases=false,systems.cinder=false": "nothing to install",
	} {
		output, err := run(t, "helm", "template", "statehook", "--set", values)
		require.Error(t, err, values)
		assert.Contains(t, string(output), cause)
	}
}

// With --reuse-values, Helm takes the defaults from the installed chart.
func TestValuesThatAnEarlierChartLackedMayBeAbsent(t *testing.T) {
	absent := "--set " + strings.Join([]string{
		"systems", "networkPolicy", "podDisruptionBudget", "serviceMonitor", "prometheusRule", "rotateCredentials",
		"image.pullSecrets", "metacontroller.podLabels", "nodeSelector", "tolerations", "priorityClassName", "events",
		"assignedUsers", "clusterDomain", "kubeStateMetrics", "grafanaDashboard",
	}, "=null,") + "=null"
	assert.Equal(t, render(t, ""), render(t, absent))
}

func TestTheNetworkPolicyAdmitsMetacontrollerAlone(t *testing.T) {
	peers := func(flags string) []networkingv1.NetworkPolicyPeer {
		rules := first[networkingv1.NetworkPolicy](t, render(t, flags), "NetworkPolicy").Spec.Ingress
		require.Len(t, rules, 1)
		return rules[0].From
	}
	from := peers("--set metacontroller.serviceAccount.namespace=meta,metacontroller.podLabels.app=mc")
	require.Len(t, from, 1)
	assert.Equal(t, map[string]string{"kubernetes.io/metadata.name": "meta"}, from[0].NamespaceSelector.MatchLabels)
	assert.Equal(t, map[string]string{"app": "mc"}, from[0].PodSelector.MatchLabels)
	assert.Len(t, peers("--set networkPolicy.alsoFrom[0].ipBlock.cidr=192.0.2.0/24"), 2)

	assert.Empty(t, render(t, "--set networkPolicy.enabled=false").names("NetworkPolicy"))
	assert.Empty(t, render(t, "--is-upgrade").names("NetworkPolicy"))
	assert.Len(t, peers("--is-upgrade --set networkPolicy.enabled=true"), 1)
}

func TestTheHookURLsChangeWithTheVersionAndTheCredentials(t *testing.T) {
	url := func(flags string) string {
		controller := first[map[string]any](t, render(t, flags), "CompositeController")
		found, _, _ := unstructured.NestedString(controller, "spec", "hooks", "sync", "webhook", "url")
		require.Regexp(t, `^https://statehook.hooks.svc/sync/\w+\?hash=\w{16}$`, found)
		return found
	}
	assert.Equal(t, url(""), url("--set replicas=3"))
	assert.NotEqual(t, url(""), url("--set image.tag=next"))
	assert.NotEqual(t, url(""), url("--set rotateCredentials=1"))
	generated := url("--set existingSecret=")
	assert.NotEqual(t, generated, url("--set existingSecret="), "each render generates its own token")
}

func TestThePodsTakeTheirPlacement(t *testing.T) {
	all := render(t, "--set nodeSelector.pool=a,tolerations[0].key=b,"+
		"priorityClassName=c,image.pullSecrets={d},podDisruptionBudget.enabled=false")
	pod := first[appsv1.Deployment](t, all, "Deployment").Spec.Template.Spec
	assert.Equal(t, []string{"a", "b", "c", "d"},
		[]string{pod.NodeSelector["pool"], pod.Tolerations[0].Key, pod.PriorityClassName, pod.ImagePullSecrets[0].Name})
	assert.Empty(t, all.names("PodDisruptionBudget"))
}

func TestTheDefaultPostgresImageIsTheProgramsOwnUnlessItIsSet(t *testing.T) {
	images := map[string]string{"": cluster.DefaultPostgresImage, "--set defaultPostgresImage=own:17": "own:17"}
	for flags, image := range images {
		service := first[appsv1.Deployment](t, render(t, flags), "Deployment")
		assert.Contains(t, service.Spec.Template.Spec.Containers[0].Args, "--default-postgres-image="+image)
	}
}

func TestEventsAreOnUnlessSwitchedOffAndNeverWatched(t *testing.T) {
	args := func(all objects) []string {
		return first[appsv1.Deployment](t, all, "Deployment").Spec.Template.Spec.Containers[0].Args
	}
	all := render(t, "")
	assert.Contains(t, args(all), "--events")
	assert.NotContains(t, args(render(t, "--set events=false")), "--events")

	var verbs []string
	for _, rule := range first[rbacv1.ClusterRole](t, all, "ClusterRole").Rules {
		if slices.Contains(rule.Resources, "events") {
			verbs = append(verbs, rule.Verbs...)
		}
	}
	assert.Equal(t, []string{"create", "patch"}, verbs)
}

//go:build e2e

package pods

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/e2e/kube"
	"github.com/statehook/statehook/internal/service/podspec"
	mc "github.com/statehook/statehook/metacontroller"
)

// assignedID is a user as OpenShift assigns them. No image knows it.
const assignedID = "1000680000"

func idsInPod(t *testing.T, c *kube.Client, pod string) string {
	t.Helper()
	return strings.TrimSpace(c.Kubectl(t, "exec", pod, "--", "sh", "-c", `echo "$(id -u):$(id -g)"`))
}

func TestAClusterRunsAsAUserThatItsImageLacksInAnyDomain(t *testing.T) {
	t.Parallel()
	c := newNamespace(t, "platform")
	c.Apply(t, plainCluster("pg", 1, oneGi, "postgresUID: "+assignedID, "postgresGID: "+assignedID))
	c.AwaitReady(t, clusters, "pg")
	assert.Equal(t, assignedID+":"+assignedID, idsInPod(t, c, "pg-1"))
	assert.Equal(t, "postgres\n", c.Kubectl(t, "exec", "pg-1", "--", "id", "-un"))
	assert.Equal(t, "off", asSuperuser(t, c, "SHOW huge_pages"))
	assert.NotContains(t, c.Kubectl(t, "exec", "pg-1", "--", "cat", "/etc/passwd"), ":26:")

	t.Log("The fully qualified URI has the cluster's own domain, and the certificate is valid for it")
	startClient(t, c)
	resolvConf := c.Kubectl(t, "exec", "client", "--", "cat", "/etc/resolv.conf")
	namespaceDomain := regexp.MustCompile(c.Namespace + `\.svc\.\S+`).FindString(resolvConf)
	require.NotEmpty(t, namespaceDomain, resolvConf)
	uri := string(kube.Await(t, c, mc.Secrets, "pg-app").Data["fqdn-uri"])
	require.Contains(t, uri, "@pg-rw."+namespaceDomain+":5432/")
	awaitAnswer(t, c, "client", uri, "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()", "t")
}

func TestFullTheOfficialImageNeedsNoUser(t *testing.T) {
	t.Parallel()
	c := newNamespace(t, "official")
	manifest := plainCluster("pg", 2, oneGi, "walStorage: {size: 1Gi}")
	c.Apply(t, strings.Replace(manifest, image("statehook-postgres:17"), image("statehook-official:17"), 1))
	c.AwaitReady(t, clusters, "pg")
	assert.Equal(t, "26:26", idsInPod(t, c, "pg-1"))
	assert.Equal(t, "en_US.utf8", asSuperuser(t, c, "SHOW lc_messages"), "this must be the image's own locale")
	mustSQL(t, c, "pg-1", "app", "CREATE TABLE kept AS SELECT 'a row' AS content")

	t.Log("The replica takes over")
	askForSwitchover(t, c, "pg-2")
	awaitAnswer(t, c, "pg-2", "app", "SELECT pg_is_in_recovery(), content FROM kept", "f|a row")
	c.AwaitReady(t, clusters, "pg")

	t.Log("The data is on the PVCs, and not in the volume that the image declares")
	c.Kubectl(t, "delete", "pod", "pg-1", "pg-2")
	awaitAnswer(t, c, "pg-1", "app", "TABLE kept", "a row")
	awaitAnswer(t, c, "pg-2", "app", "TABLE kept", "a row")
	c.AwaitReady(t, clusters, "pg")
}

// assignUsers runs the service with --assigned-users until the test ends, so that test cannot run in parallel.
func assignUsers(t *testing.T) {
	t.Helper()
	service := installation(t)
	before := service.Kubectl(t, "get", "deployment/statehook", "-o",
		"jsonpath={.spec.template.spec.containers[0].args}")
	setArguments := func(list string) {
		// This also runs in a cleanup, when the test's context has ended.
		ctx := context.WithoutCancel(t.Context())
		patch := `[{"op": "replace", "path": "/spec/template/spec/containers/0/args", "value": ` + list + `}]`
		_, err := service.Try(ctx, "", "patch", "deployment/statehook", "--type=json", "-p", patch)
		require.NoError(t, err)
		_, err = service.Try(ctx, "", "rollout", "status", "deployment/statehook", "--timeout", kube.Patience.String())
		require.NoError(t, err)
		// An old replica may answer for as long as it runs.
		require.NoError(t, kube.Poll(ctx, func() error {
			pods, err := kube.FindAll(ctx, service, mc.Pods, "app.kubernetes.io/name=statehook")
			for _, pod := range pods {
				if pod.DeletionTimestamp != nil {
					return fmt.Errorf("Pod %s is still there", pod.Name)
				}
			}
			return err
		}))
	}
	t.Cleanup(func() { setArguments(before) })
	setArguments(strings.TrimSuffix(before, "]") + `,"--assigned-users"]`)
}

func setRanges(t *testing.T, c *kube.Client, firstUser, firstGroup string) {
	t.Helper()
	c.Kubectl(t, "annotate", "--overwrite", "namespace", c.Namespace,
		podspec.UserRangeAnnotation+"="+firstUser+"/10000", podspec.GroupRangeAnnotation+"="+firstGroup+"/10000")
}

func TestFullPodsRunAsTheUserOfTheirNamespace(t *testing.T) {
	assignUsers(t)

	t.Run("Cluster", func(t *testing.T) {
		c := newNamespace(t, "assigned")
		setRanges(t, c, assignedID, assignedID)
		c.Apply(t, plainCluster("pg", 2, oneGi, "backup: {barmanObjectStore: "+startS3(t, c)+"}"))
		c.AwaitReady(t, clusters, "pg")
		assert.Equal(t, assignedID+":"+assignedID, idsInPod(t, c, "pg-2"))

		t.Log("barman-cloud backs up and restores as that user")
		mustSQL(t, c, primaryOf(t, c, "pg"), "app", "CREATE TABLE kept AS SELECT 'a row' AS content")
		c.Apply(t, backupOfPG("uploaded", "method: barmanObjectStore"))
		awaitBackupStatus(t, c, "uploaded")
		c.Apply(t, plainCluster("copy", 1, oneGi, "bootstrap: {recovery: {backup: {name: uploaded}}}"))
		c.AwaitReady(t, clusters, "copy")
		assert.Equal(t, "a row", mustSQL(t, c, "copy-1", "app", "TABLE kept"))

		t.Log("A new Pod has the user that owns the files, though the namespace has another now")
		setRanges(t, c, "1000990000", "1000990000")
		c.Kubectl(t, "delete", "pod", "copy-1")
		awaitAnswer(t, c, "copy-1", "app", "TABLE kept", "a row")
		assert.Equal(t, assignedID+":"+assignedID, idsInPod(t, c, "copy-1"))
	})

	t.Run("Cinder", func(t *testing.T) {
		// The group is that of the exports.
		site := newCinderSite(t, "assigned-cinder")
		setRanges(t, site.Client, assignedID, "42424")
		site.startExample(t)
		for _, name := range []string{"cinder", "cinder-scheduler", "cinder-volume-nfs-a", "cinder-backup"} {
			assert.Equal(t, assignedID+":42424", idsInPod(t, site.Client, "deployment/"+name))
		}
	})
}

func TestFullHugePagesAreUsedOnlyWithALimit(t *testing.T) {
	c := newNamespace(t, "huge-pages")
	pools := c.Kubectl(t, "get", "nodes", "-o",
		`jsonpath={range .items[*]}{.metadata.name}={.status.allocatable.hugepages-2Mi}{"\n"}{end}`)
	match := regexp.MustCompile(`(?m)^(\S+)=[1-9]`).FindStringSubmatch(pools)
	if match == nil {
		t.Skip("no node has huge pages of 2 MiB; this test needs 512 MiB of them")
	}
	onThatNode := fmt.Sprintf("affinity: {nodeSelector: {%s: %q}}", corev1.LabelHostname, match[1])

	c.Apply(t, plainCluster("without", 1, oneGi, onThatNode))
	c.Apply(t, plainCluster("with", 1, oneGi, onThatNode,
		"resources: {limits: {memory: 512Mi, hugepages-2Mi: 256Mi}}", "jobResources: {}"))
	for name, status := range map[string]string{"without": "off", "with": "on"} {
		c.AwaitReady(t, clusters, name)
		assert.Equal(t, status, mustSQL(t, c, name+"-1", "postgres", "SHOW huge_pages_status"))
		assert.Equal(t, "128MB", mustSQL(t, c, name+"-1", "postgres", "SHOW shared_buffers"))
	}
}

func TestMachinesPlaceInstancesByAdditionalAffinity(t *testing.T) {
	t.Parallel()
	c := newMachinesNamespace(t, "affinity")
	rule := func(field string) string {
		return fmt.Sprintf("affinity: {%s: {requiredDuringSchedulingIgnoredDuringExecution: "+
			"[{topologyKey: %s, labelSelector: {matchLabels: {app: neighbour}}}]}}", field, corev1.LabelHostname)
	}

	t.Log("A Job that must run beside a Pod waits for that Pod")
	c.Apply(t, plainCluster("pg", 1, oneGi, rule("additionalPodAffinity")))
	kube.Eventually(t, func() error {
		const reasons = `jsonpath={.items[*].status.conditions[?(@.type=="PodScheduled")].message}`
		if message := c.Kubectl(t, "get", "pods", "-o", reasons); !strings.Contains(message, "pod affinity rules") {
			return fmt.Errorf("the scheduler says %q", message)
		}
		return nil
	})
	startClient(t, c)
	c.Kubectl(t, "label", "pod", "client", "app=neighbour")
	c.Apply(t, plainCluster("far", 1, oneGi, rule("additionalPodAntiAffinity")))
	c.AwaitReady(t, clusters, "pg")
	c.AwaitReady(t, clusters, "far")

	nodeOf := func(pod string) string { return kube.Await(t, c, mc.Pods, pod).Spec.NodeName }
	assert.Equal(t, nodeOf("client"), nodeOf("pg-1"))
	assert.NotEqual(t, nodeOf("client"), nodeOf("far-1"))
}

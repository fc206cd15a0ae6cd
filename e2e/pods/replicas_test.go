//go:build e2e

package pods

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/statehook/statehook/e2e/kube"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
)

// plainCluster has one volume for each instance. The fields are added to its spec.
func plainCluster(name string, instances int, fields ...string) string {
	return fmt.Sprintf("---\n{apiVersion: statehook.dev/v1alpha1, kind: Cluster, metadata: {name: %s}, "+
		"spec: {imageName: %q, instances: %d, %s}}",
		name, image("statehook-postgres:17"), instances,
		strings.Join(append([]string{"stopDelay: 60"}, fields...), ", "))
}

const oneGi = "storage: {size: 1Gi}"

func primaryOf(t *testing.T, c *kube.Client, name string) string {
	t.Helper()
	return kube.Await(t, c, cluster.Type, name).Status.CurrentPrimary
}

// awaitAnswer waits until a Pod's superuser gets the answer.
func awaitAnswer(t *testing.T, c *kube.Client, pod, database, sql, want string) {
	t.Helper()
	kube.Eventually(t, func() error {
		got, err := psql(t, c, pod, database, sql)
		if err == nil && got != want {
			err = fmt.Errorf("%s on %s gives %q, not %q", sql, pod, got, want)
		}
		return err
	})
}

func mustSQL(t *testing.T, c *kube.Client, pod, database, sql string) string {
	t.Helper()
	output, err := psql(t, c, pod, database, sql)
	require.NoError(t, err)
	return output
}

// recordStatuses watches the namespace's Clusters. Its result ends that, and returns every status that they have had.
func recordStatuses(t *testing.T, c *kube.Client) func() string {
	t.Helper()
	// Without a version, the watch ends if the API server's cache is slow to prove that it is current.
	watcher, err := c.Resource(clusters).Watch(t.Context(), metav1.ListOptions{ResourceVersion: "0"})
	require.NoError(t, err)
	recorded := make(chan string, 1)
	go func() {
		var text strings.Builder
		for event := range watcher.ResultChan() {
			if object, ok := event.Object.(*unstructured.Unstructured); ok {
				fmt.Fprintln(&text, object.Object["status"])
			} else {
				fmt.Fprintln(&text, event.Object)
			}
		}
		recorded <- text.String()
	}()
	return func() string {
		watcher.Stop()
		return <-recorded
	}
}

func TestFullReplicasGetNewVolumesAndOutliveAHold(t *testing.T) {
	c := newNamespace(t, "replicas")
	const podSettings = "affinity: {tolerations: [{key: database, operator: Exists}]}, " +
		"envFrom: [{configMapRef: {name: app}}]"
	// If the manager passed this on, no replica could log in.
	c.Kubectl(t, "create", "configmap", "app", "--from-literal=PGSSLCERTMODE=disable")
	statuses := recordStatuses(t, c)
	c.Apply(t, plainCluster("pg", 2, oneGi, podSettings))
	c.AwaitReady(t, clusters, "pg")
	assert.Contains(t, statuses(), "Job pg-2-join reports: ")
	startClient(t, c)
	asClient(t, c, "pg-app", "CREATE TABLE kept AS SELECT 1 AS id")
	readOnly := strings.Replace(string(kube.Await(t, c, mc.Secrets, "pg-app").Data["uri"]), "pg-rw", "pg-ro", 1)
	awaitAnswer(t, c, "client", readOnly, "SELECT pg_is_in_recovery(), id FROM kept", "t|1")
	assert.Equal(t, "_cnpg_pg_2|t|/CN=streaming_replica", mustSQL(t, c, "pg-1", "postgres",
		"SELECT slot_name, active, client_dn FROM pg_replication_slots JOIN pg_stat_ssl ON pid = active_pid"))

	t.Log("Pods with a toleration of their own stay, and cause no write")
	before := runningContainers(t, c)
	requireQuiet(t, c, theCluster)
	require.Equal(t, before, runningContainers(t, c))

	t.Log("A Pod that is deleted while the spec is on hold comes back")
	c.Apply(t, plainCluster("pg", 2, oneGi, podSettings, `postgresql: {parameters: {port: "1"}}`))
	c.AwaitReason(t, clusters, "pg", mc.ReasonInvalidSpec)
	deleted := kube.Await(t, c, mc.Pods, "pg-2")
	c.Kubectl(t, "delete", "pod", "pg-2")
	kube.Await(t, c, mc.Pods, "pg-2", mc.PodReady, func(pod *corev1.Pod) bool { return pod.UID != deleted.UID })

	t.Log("Existing instances get a WAL volume and a tablespace")
	c.Apply(t, plainCluster("pg", 2, oneGi, podSettings,
		"walStorage: {size: 1Gi}", "tablespaces: [{name: cold, "+oneGi+"}]"))
	c.AwaitReady(t, clusters, "pg")
	asClient(t, c, "pg-app", "ALTER TABLE kept SET TABLESPACE cold; INSERT INTO kept VALUES (2)")
	for _, pod := range []string{"pg-1", "pg-2"} {
		awaitAnswer(t, c, pod, "app", "SELECT sum(id) FROM kept", "3")
		assert.Equal(t, "/var/lib/postgresql/wal/pg_wal\n",
			c.Kubectl(t, "exec", pod, "--", "readlink", "/var/lib/postgresql/data/pgdata/pg_wal"))
	}
}

func TestAFullDiskIsReportedAndCuredByASize(t *testing.T) {
	c := newNamespace(t, "full")
	const tooMuchWAL = "postgresql: {parameters: {max_wal_size: 1GB}}"
	c.Apply(t, plainCluster("pg", 1, oneGi, tooMuchWAL, "walStorage: {size: 96Mi}"))
	c.AwaitReady(t, clusters, "pg")
	mustSQL(t, c, "pg-1", "app", "CREATE TABLE kept AS SELECT 1 AS id")
	_, err := psql(t, c, "pg-1", "app",
		"CREATE TABLE flood AS SELECT repeat('x', 1000) FROM generate_series(1, 200000)")
	require.ErrorContains(t, err, "No space left")
	assert.Contains(t, c.AwaitReason(t, clusters, "pg", "DiskFull"), "raise spec.walStorage.size")

	c.Apply(t, plainCluster("pg", 1, oneGi, tooMuchWAL, "walStorage: {size: 1Gi}"))
	c.AwaitReady(t, clusters, "pg")
	awaitAnswer(t, c, "pg-1", "app", "INSERT INTO kept VALUES (2); SELECT count(*) > 1 FROM kept", "t")
}

func TestAClusterTakesItsDataBackAfterEachKindOfDeletion(t *testing.T) {
	c := newNamespace(t, "again")
	// Metacontroller tells owners apart by name, so this name is the hardest.
	name := c.Namespace
	parent, manifest := "clusters.statehook.dev/"+name, plainCluster(name, 2, oneGi)
	c.Apply(t, manifest)
	c.AwaitReady(t, clusters, name)
	const identity = "SELECT system_identifier FROM pg_control_system()"
	system := mustSQL(t, c, name+"-1", "app", "CREATE TABLE kept (cascade text); GRANT ALL ON kept TO app; "+identity)
	login := kube.Await(t, c, mc.Secrets, name+"-app")

	for i, cascade := range []string{"background", "foreground", "orphan"} {
		t.Log(cascade)
		mustSQL(t, c, primaryOf(t, c, name), "app", "INSERT INTO kept VALUES ('"+cascade+"')")
		c.Kubectl(t, "delete", parent, "--cascade="+cascade)
		c.Apply(t, manifest)
		c.AwaitReady(t, clusters, name)
		require.Equal(t, login.Data, kube.Await(t, c, mc.Secrets, login.Name).Data)
		awaitAnswer(t, c, name+"-1", string(login.Data["uri"]), "SELECT count(*) FROM kept", fmt.Sprint(i+1))
		require.Equal(t, system, mustSQL(t, c, name+"-2", "app", identity))
	}
	creations := c.Kubectl(t, "get", "events",
		"--field-selector", "involvedObject.name="+name+"-1-initdb,reason=SuccessfulCreate", "-o", "name")
	assert.Equal(t, 1, strings.Count(creations, "\n"))

	t.Log("With the policy Delete the volumes go")
	c.Apply(t, plainCluster(name, 2, oneGi, "deletionPolicy: Delete"))
	c.Kubectl(t, "delete", parent)
	c.AwaitGone(t, mc.Claims.Resource, name+"-1")
	c.AwaitGone(t, mc.Claims.Resource, name+"-2")
}

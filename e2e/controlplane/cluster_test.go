//go:build e2e

package controlplane

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/e2e/kube"
	"github.com/statehook/statehook/hooks"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
)

var (
	clusters    = cluster.Type.Resource
	clusterKind = hooks.Cluster(cluster.Settings{})
	claims      = []string{"pg-1", "pg-1-wal", "pg-1-tbs-archive"}
)

func runInstance(t *testing.T, c *kube.Client) {
	t.Helper()
	startPod(t, c, "pg-1")
	c.Kubectl(t, "label", "pod", "pg-1", "cnpg.io/instanceRole=primary", "role=primary")
	applyInput(t, c)
}

// applyInput reports, as a manager would, that the Pod has its input.
func applyInput(t *testing.T, c *kube.Client) {
	t.Helper()
	input := kube.Await(t, c, mc.Pods, "pg-1").Annotations[contract.InputAnnotation]
	report := contract.Report{Applied: input}
	c.Kubectl(t, "annotate", "--overwrite", "pod", "pg-1", contract.ReportAnnotation+"="+report.String())
}

func bootstrapCluster(t *testing.T, c *kube.Client, manifests string) {
	t.Helper()
	c.Apply(t, manifests)
	for _, claim := range claims {
		bindClaim(t, c, claim)
	}
	c.AwaitReason(t, clusters, "pg", "WaitingForJob")
	require.NotContains(t, c.Children(t, clusterKind, "pg"), "Pod/pg-1", "a Pod on a volume that is not ready")
	completeJob(t, c, "pg-1-initdb")
	runInstance(t, c)
	c.AwaitReady(t, clusters, "pg")
	c.AwaitGone(t, mc.Jobs.Resource, "pg-1-initdb")
}

func testCluster(t *testing.T, e *environment) {
	c := e.namespace(t, "cluster")
	// The API server stores these quantities in another spelling.
	manifests := c.Example(t, "cluster.yaml",
		"  postgresql:", "  resources: {requests: {cpu: '0.5', memory: 1024Mi}}\n  postgresql:")
	_, refused := c.Try(t.Context(), manifests+"  replica: {enabled: true}\n", "apply", "--validate=false", "-f", "-")
	require.ErrorContains(t, refused, "spec.replica", "a lenient client must not lose the field in silence")
	bootstrapCluster(t, c, manifests)
	children := c.Children(t, clusterKind, "pg")
	require.Equal(t, []string{
		"ConfigMap/pg-config",
		"PersistentVolumeClaim/pg-1", "PersistentVolumeClaim/pg-1-tbs-archive", "PersistentVolumeClaim/pg-1-wal",
		"Pod/pg-1", "PodDisruptionBudget/pg", "Role/pg", "RoleBinding/pg",
		"Secret/pg-app", "Secret/pg-ca", "Secret/pg-database-admin", "Secret/pg-input",
		"Secret/pg-replication", "Secret/pg-server",
		"Service/pg-r", "Service/pg-ro", "Service/pg-rw", "ServiceAccount/pg",
	}, slices.Sorted(maps.Keys(children)))
	e.audit.RequireQuiet(t, c.Namespace, "clusters/pg")

	t.Log("The CRD refuses what it can")
	_, err := c.Try(t.Context(), manifests+"  instance: 3\n", "apply", "-f", "-")
	require.ErrorContains(t, err, `unknown field "spec.instance"`)

	t.Log("The hook refuses the rest, and holds without a write")
	c.Apply(t, strings.Replace(manifests, "max_connections", "port", 1))
	require.Contains(t, c.AwaitReason(t, clusters, "pg", mc.ReasonInvalidSpec), "spec.postgresql.parameters[port]")
	e.audit.RequireQuiet(t, c.Namespace, "clusters/pg")
	require.Equal(t, children, c.Children(t, clusterKind, "pg"))

	t.Log("A Pod that is lost during the hold comes back, and stays when the hold ends")
	c.Kubectl(t, "delete", "pod", "pg-1")
	runInstance(t, c)
	children = c.Children(t, clusterKind, "pg")
	c.Apply(t, manifests)
	c.AwaitReady(t, clusters, "pg")
	require.Equal(t, children, c.Children(t, clusterKind, "pg"))
}

func testClusterDeletion(t *testing.T, e *environment) {
	c := e.namespace(t, "cluster-deletion")
	manifests := c.Example(t, "cluster.yaml")
	bootstrapCluster(t, c, manifests)
	claim, secret := kube.Await(t, c, mc.Claims, "pg-1"), kube.Await(t, c, mc.Secrets, "pg-app")

	for _, cascade := range []string{"background", "foreground", "orphan"} {
		t.Logf("Volumes and password outlive a %s deletion, "+
			"and a new Cluster whose Job fails says how to take them back", cascade)
		c.Kubectl(t, "delete", "clusters.statehook.dev", "pg", "--cascade="+cascade)
		c.Apply(t, manifests)
		failJob(t, c, strings.Fields(c.AwaitReason(t, clusters, "pg", "Adopting"))[3])
		_, command, found := strings.Cut(c.AwaitReason(t, clusters, "pg", mc.ReasonUnclaimedChildren), ": kubectl ")
		require.True(t, found)
		c.Kubectl(t, strings.Fields(command)...)
		runInstance(t, c)
		c.AwaitReady(t, clusters, "pg")
		require.Equal(t, claim.UID, kube.Await(t, c, mc.Claims, "pg-1").UID)
		require.Equal(t, secret.Data, kube.Await(t, c, mc.Secrets, "pg-app").Data)
	}
	require.Empty(t, kube.List(t, c, mc.Jobs, "cnpg.io/jobRole=initdb"), "initdb would run again")

	t.Log("With the policy Delete they go")
	input := kube.Await(t, c, mc.Pods, "pg-1").Annotations[contract.InputAnnotation]
	c.Apply(t, manifests+"  deletionPolicy: Delete\n")
	kube.Await(t, c, mc.Pods, "pg-1", func(pod *corev1.Pod) bool {
		return pod.Annotations[contract.InputAnnotation] != input
	})
	applyInput(t, c)
	c.AwaitReady(t, clusters, "pg")
	kube.Await(t, c, mc.Claims, "pg-1", func(claim *corev1.PersistentVolumeClaim) bool {
		return len(claim.OwnerReferences) == 1
	})
	e.audit.RequireQuiet(t, c.Namespace, "clusters/pg")
	c.Kubectl(t, "delete", "clusters.statehook.dev", "pg")
	for _, name := range claims {
		c.AwaitGone(t, mc.Claims.Resource, name)
	}
	c.AwaitGone(t, mc.Secrets.Resource, "pg-app")
}

//go:build e2e

package controlplane

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/e2e/kube"
	"github.com/statehook/statehook/hooks"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cinder"
)

var (
	cinders  = cinder.Cinders.Resource
	backends = cinder.Backends.Resource
)

func namesWithoutHashes(children map[string]string) []string {
	names := slices.Sorted(maps.Keys(children))
	for i, name := range names {
		names[i] = regexp.MustCompile(`-[0-9a-f]{8}$`).ReplaceAllString(name, "-HASH")
	}
	return names
}

func testCinder(t *testing.T, e *environment) {
	c := e.namespace(t, "cinder")
	manifests := c.Example(t, "cinder.yaml")
	c.Apply(t, manifests)
	c.AwaitReason(t, cinders, "cinder", "DBSyncInProgress")
	require.Empty(t, kube.List(t, c, mc.Deployments, ""), "a process before its schema")
	completeJob(t, c, "cinder-db-sync")
	for _, name := range []string{"cinder", "cinder-scheduler", "cinder-volume-nfs-a"} {
		rollOut(t, c, name)
	}
	c.AwaitReady(t, backends, "nfs-a")
	c.AwaitReady(t, cinders, "cinder")
	e.audit.RequireQuiet(t, c.Namespace, "cinders/cinder", "cinderbackends/nfs-a")

	children := c.Children(t, hooks.Cinder(), "cinder")
	require.Equal(t, []string{
		"ConfigMap/cinder-config-HASH", "ConfigMap/cinder-rollout", "Deployment/cinder", "Deployment/cinder-scheduler", "Job/cinder-db-sync",
		"Secret/cinder-db-connection", "Secret/cinder-transport-url", "Service/cinder",
	}, namesWithoutHashes(children))
	backendChildren := c.Children(t, hooks.CinderBackend(), "nfs-a")
	require.Equal(t, []string{"Deployment/cinder-volume-nfs-a", "Secret/cinder-backend-nfs-a-HASH"}, namesWithoutHashes(backendChildren))

	_, err := c.Try(t.Context(), "", "patch", "cinderbackend", "nfs-a", "--type", "merge", "-p", `{"spec": {"nfs": {"path": "/other"}}}`)
	require.ErrorContains(t, err, "spec.nfs")

	t.Log("A missing Secret is named, and deletes nothing")
	c.Kubectl(t, "delete", "secret", "cinder-database")
	require.Contains(t, c.AwaitReason(t, cinders, "cinder", "WaitingForDBCredentials"), "cinder-database")
	e.audit.RequireQuiet(t, c.Namespace, "cinders/cinder", "cinderbackends/nfs-a")
	require.Equal(t, children, c.Children(t, hooks.Cinder(), "cinder"))
	require.Equal(t, backendChildren, c.Children(t, hooks.CinderBackend(), "nfs-a"))
	c.Apply(t, manifests)
	c.AwaitReady(t, cinders, "cinder")

	testDetach(t, e, c)
	c.Kubectl(t, "delete", "cinder", "cinder")
	c.AwaitGone(t, mc.Secrets.Resource, "cinder-db-connection")
}

func testDetach(t *testing.T, e *environment, c *kube.Client) {
	t.Log("A deleted backend waits for its Pod to end, then for its Job")
	template := kube.Await(t, c, mc.Deployments, "cinder-volume-nfs-a").Spec.Template
	template.Name = "cinder-volume-nfs-a-0"
	pod, err := json.Marshal(corev1.Pod{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"}, ObjectMeta: template.ObjectMeta, Spec: template.Spec})
	require.NoError(t, err)
	c.Apply(t, string(pod))

	c.Kubectl(t, "delete", "cinderbackend", "nfs-a", "--wait=false")
	c.AwaitGone(t, mc.Deployments.Resource, "cinder-volume-nfs-a")
	e.audit.RequireQuiet(t, c.Namespace, "cinderbackends/nfs-a")
	require.Contains(t, c.AwaitReason(t, backends, "nfs-a", "StoppingProcesses"), template.Name)
	require.NotContains(t, c.Children(t, hooks.CinderBackend(), "nfs-a"), "Job/cinder-nfs-a-service-remove")

	c.Kubectl(t, "delete", "pod", template.Name)
	c.AwaitReason(t, backends, "nfs-a", "Detaching")
	completeJob(t, c, "cinder-nfs-a-service-remove")
	c.AwaitGone(t, backends, "nfs-a")
	c.AwaitReady(t, cinders, "cinder")
}

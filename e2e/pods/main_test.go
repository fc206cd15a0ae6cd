//go:build e2e

// Package pods tests statehook with real Pods, on the cluster that KUBECONFIG names. That cluster must
// have the installation that e2e/install makes.
package pods

import (
	"cmp"
	"context"
	"crypto/rand"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/e2e/kube"
)

// image returns the reference of an image that e2e/images builds, such as "statehook-postgres:17".
func image(name string) string { return cmp.Or(os.Getenv("E2E_REPOSITORY"), "localhost") + "/" + name }

// newNamespace returns a client for a namespace that enforces the restricted Pod Security level, and
// that is deleted when the test ends.
func newNamespace(t *testing.T, purpose string) *kube.Client {
	t.Helper()
	require.NotEmpty(t, os.Getenv("KUBECONFIG"), "run this with `make e2e`, or set KUBECONFIG")
	cluster, err := kube.Connect(os.Getenv("KUBECONFIG"))
	require.NoError(t, err)
	c := cluster.In("e2e-" + purpose + "-" + strings.ToLower(rand.Text()[:5]))
	c.Apply(t, `{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "`+c.Namespace+`", `+
		`"labels": {"pod-security.kubernetes.io/enforce": "restricted"}}}`)
	// No finalizer may keep a namespace from going.
	t.Cleanup(func() { require.NoError(t, deleteNamespace(context.WithoutCancel(t.Context()), c)) })
	c.SaveOnFailure(t)
	c.In("statehook").SaveOnFailure(t)
	c.In("metacontroller").SaveOnFailure(t)
	return c
}

// deleteNamespace keeps touching the namespace. If a Pod with a long grace period takes some seconds to end, Kubernetes
// would otherwise not look again for five minutes.
func deleteNamespace(ctx context.Context, c *kube.Client) error {
	return kube.Poll(ctx, func() error {
		_, err := c.Try(ctx, "", "delete", "namespace", c.Namespace, "--ignore-not-found", "--timeout=10s")
		if err != nil {
			_, _ = c.Try(ctx, "", "annotate", "--overwrite", "namespace", c.Namespace, "touched="+rand.Text())
		}
		return err
	})
}

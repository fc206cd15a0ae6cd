//go:build e2e

package pods

import (
	"bytes"
	"crypto/tls"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/e2e/kube"
	mc "github.com/statehook/statehook/metacontroller"
)

func TestFullChangesRollThroughAClusterUnderLoad(t *testing.T) {
	c := newNamespace(t, "roll")
	c.Apply(t, plainCluster("pg", 3, oneGi))
	c.AwaitReady(t, clusters, "pg")
	l := startLedger(t, c)
	change := func(spec string) { c.Kubectl(t, "patch", theCluster, "--type=merge", "-p", "spec: "+spec) }
	everywhere := func(sql, want string) {
		for _, pod := range []string{"pg-1", "pg-2", "pg-3"} {
			awaitAnswer(t, c, pod, "postgres", sql, want)
		}
	}
	settled := func(primary string) {
		t.Helper()
		c.AwaitReady(t, clusters, "pg")
		l.awaitEqual(t, 3)
		require.Equal(t, primary, primaryOf(t, c, "pg"))
		l.requireWhole(t)
	}
	switchOver := func(to string) {
		tr := l.newTrial(t, false)
		c.Kubectl(t, "annotate", "--overwrite", theCluster, v1alpha1.SwitchoverAnnotation+"="+to)
		tr.awaitFailover()
	}

	t.Log("A switchover loses nothing, even without synchronous replication")
	switchOver("pg-3")
	settled("pg-3")

	t.Log("A parameter, synchronous replication and new certificates need no restart")
	containers := runningContainers(t, c)
	started := mustSQL(t, c, "pg-3", "postgres", "SELECT pg_postmaster_start_time()")
	const serials = "SELECT client_serial FROM pg_stat_ssl JOIN pg_stat_replication USING (pid) LIMIT 1"
	serial := mustSQL(t, c, "pg-3", "postgres", serials)
	change(`{postgresql: {synchronous: {number: 1}, parameters: {work_mem: 7MB}}}`)
	c.Kubectl(t, "delete", "secret", "pg-server", "pg-replication")
	everywhere("SHOW work_mem", "7MB")
	awaitServedCertificate(t, c)
	settled("pg-3")
	mustSQL(t, c, "pg-3", "postgres", "SELECT pg_terminate_backend(pid) FROM pg_stat_replication")
	awaitAnswer(t, c, "pg-3", "postgres",
		fmt.Sprintf("SELECT (%s) <> %s, pg_postmaster_start_time()", serials, serial), "t|"+started)
	require.Equal(t, containers, runningContainers(t, c))

	t.Log("A lower major version is refused, and an image that does not start stops the roll")
	change(`{imageName: "postgres:16"}`)
	assert.Contains(t, c.AwaitReason(t, clusters, "pg", mc.ReasonInvalidSpec), "spec.imageName")
	change(fmt.Sprintf(`{imageName: %q, imagePullPolicy: Never}`, image("statehook-postgres:17-absent")))
	c.AwaitReason(t, clusters, "pg", "ImageMissing")
	podImages := c.Kubectl(t, "get", "pods", "-o", "jsonpath={..spec.containers[0].image}")
	assert.Equal(t, 1, strings.Count(podImages, "absent"))

	t.Log("By default the primary is restarted, and keeps its role")
	change(fmt.Sprintf(`{imageName: %q}`, image("statehook-postgres:17.1")))
	settled("pg-3")
	rolledImages := c.Kubectl(t, "get", "pods", "-o", "jsonpath={..spec.containers[0].image}")
	assert.Equal(t, 3, strings.Count(rolledImages, ":17.1"))

	t.Log("A supervised roll waits for a switchover")
	change(`{primaryUpdateStrategy: supervised, primaryUpdateMethod: switchover, ` +
		`resources: {requests: {memory: 64Mi}}}`)
	c.AwaitReason(t, clusters, "pg", "AwaitingSwitchover")
	switchOver("pg-2")
	settled("pg-2")

	t.Log("A raised limit ends in a switchover, and a lowered one in a restart in place")
	change(`{primaryUpdateStrategy: unsupervised, postgresql: {parameters: {max_connections: "120"}}}`)
	everywhere("SHOW max_connections", "120")
	settled("pg-1")
	change(`{postgresql: {parameters: {max_connections: "60"}}}`)
	everywhere("SHOW max_connections", "60")
	settled("pg-1")
}

// awaitServedCertificate waits until the primary presents the certificate that its Secret has now.
func awaitServedCertificate(t *testing.T, c *kube.Client) {
	t.Helper()
	awaitServed(t, c, kube.Await(t, c, mc.Secrets, "pg-server").Data["tls.crt"])
}

// awaitServed waits until the primary presents the first certificate of a file.
func awaitServed(t *testing.T, c *kube.Client, chain []byte) {
	t.Helper()
	issued, _ := pem.Decode(chain)
	login := kube.Await(t, c, mc.Secrets, "pg-app").Data["password"]
	uri := fmt.Sprintf("postgres://app:%s@%s/app?sslmode=require",
		login, kube.Await(t, c, mc.Services, "pg-rw").Spec.ClusterIP)
	kube.Eventually(t, func() error {
		conn, err := pgconn.Connect(t.Context(), uri)
		if err != nil {
			return err
		}
		defer func() { _ = conn.Close(t.Context()) }()
		secured, ok := conn.Conn().(*tls.Conn)
		if !ok || !bytes.Equal(secured.ConnectionState().PeerCertificates[0].Raw, issued.Bytes) {
			return errors.New("the primary has another certificate")
		}
		return nil
	})
}

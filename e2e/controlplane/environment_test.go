//go:build e2e

// Package controlplane tests the hooks under the real Metacontroller, against a real API server,
// etcd and controller manager on loopback. No kubelet runs, so the tests decide how Jobs and Pods end.
package controlplane

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/e2e/kube"
	"github.com/statehook/statehook/internal/pki"
	"github.com/statehook/statehook/internal/testproc"
)

type environment struct {
	*kube.Client
	audit kube.AuditLog

	dir, server string
	tokens      map[string]string
}

func startEnvironment(t *testing.T) *environment {
	t.Helper()
	home := os.Getenv("METACONTROLLER_HOME")
	require.NotEmpty(t, home, "run this with `make e2e`")
	e := &environment{dir: t.TempDir(), server: freeAddress(t), tokens: map[string]string{"admin": rand.Text(), "metacontroller": rand.Text()}}
	e.audit.Path = filepath.Join(e.dir, "audit.log")
	e.startKubernetes(t)

	service := freeAddress(t)
	e.start(t, kube.RepositoryPath("bin", "statehook"), "serve", "--listen", service)
	controllers, err := exec.CommandContext(t.Context(), "helm", "template", "statehook", kube.RepositoryPath("charts", "statehook"), "--namespace=statehook",
		"--show-only=templates/controllers.yaml", "--set=optionalKinds.mariadb=true,optionalKinds.httproutes=true").Output()
	require.NoError(t, err)
	e.Kubectl(t, "create", "namespace", "statehook")
	e.Kubectl(t, "create", "-f", filepath.Join(home, "metacontroller-crds-v1.yaml"), "-f", kube.RepositoryPath("metacontroller", "manifests", "crds.yaml"))
	e.Kubectl(t, "create", "-f", "testdata/mariadb-crds.yaml", "-f",
		filepath.Join(os.Getenv("STATEHOOK_CACHE"), "tools/gateway-api/source/config/crd/standard/gateway.networking.k8s.io_httproutes.yaml"))
	e.Kubectl(t, "wait", "--for", "condition=Established", "crd", "--all")
	// The endpointConfigs name another host, so these calls need no Secret.
	e.Apply(t, strings.ReplaceAll(string(controllers), "https://statehook.statehook.svc/", "http://"+service+"/"))

	// The controller manager starts last, so that its garbage collector knows the CRDs from the start.
	e.start(t, "kube-controller-manager", "--kubeconfig", e.Kubeconfig, "--leader-elect=false", "--secure-port=0",
		"--controllers", "garbage-collector-controller,namespace-controller,persistentvolumeclaim-protection-controller,serviceaccount-controller")
	e.start(t, filepath.Join(home, "metacontroller"), "--kubeconfig", e.writeKubeconfig(t, "metacontroller"),
		"--client-go-qps=100", "--client-go-burst=200", "--workers=10", "--cache-flush-interval=2s",
		"--metrics-address", freeAddress(t), "--health-probe-bind-address", freeAddress(t))
	return e
}

func (e *environment) startKubernetes(t *testing.T) {
	t.Helper()
	issuer := pki.Issuer{Now: time.Now(), Rand: rand.Reader}
	authority, err := issuer.NewAuthority("test")
	require.NoError(t, err)
	serving, err := issuer.Server(authority, pki.Pair{}, []string{"kubernetes"})
	require.NoError(t, err)
	e.write(t, "ca.crt", string(authority.Cert))
	cert, key := e.write(t, "api.crt", string(serving.Cert)), e.write(t, "api.key", string(serving.Key))
	var tokens strings.Builder
	for user, token := range e.tokens {
		fmt.Fprintf(&tokens, "%s,%s,%[2]s,system:masters\n", token, user)
	}

	etcd := "http://" + freeAddress(t)
	e.start(t, "etcd", "--data-dir", "etcd", "--listen-client-urls", etcd, "--advertise-client-urls", etcd, "--listen-peer-urls", "http://"+freeAddress(t))
	_, port, _ := net.SplitHostPort(e.server)
	e.start(t, "kube-apiserver", "--etcd-servers", etcd, "--bind-address", "127.0.0.1", "--secure-port", port,
		"--advertise-address", "127.0.0.1", "--endpoint-reconciler-type", "none", "--service-cluster-ip-range", "10.96.0.0/16",
		"--tls-cert-file", cert, "--tls-private-key-file", key, "--token-auth-file", e.write(t, "tokens.csv", tokens.String()), "--authorization-mode", "RBAC",
		"--service-account-key-file", cert, "--service-account-signing-key-file", key, "--service-account-issuer", "https://kubernetes",
		"--audit-policy-file", kube.RepositoryPath("e2e", "audit-policy.yaml"), "--audit-log-path", e.audit.Path)

	e.Client, err = kube.Connect(e.writeKubeconfig(t, "admin"))
	require.NoError(t, err)
	kube.Eventually(t, func() error {
		_, err := e.Try(t.Context(), "", "get", "--raw", "/readyz")
		return err
	})
}

func (e *environment) writeKubeconfig(t *testing.T, user string) string {
	t.Helper()
	return e.write(t, user+".kubeconfig", fmt.Sprintf(`{"apiVersion": "v1", "kind": "Config", "current-context": "test",
		"clusters": [{"name": "test", "cluster": {"server": "https://%s", "tls-server-name": "kubernetes", "certificate-authority": "ca.crt"}}],
		"users": [{"name": "test", "user": {"token": %q}}],
		"contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}]}`, e.server, e.tokens[user]))
}

func (e *environment) write(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(e.dir, name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// start runs a program until the test ends, and keeps its log if the test fails.
func (e *environment) start(t *testing.T, program string, args ...string) {
	t.Helper()
	name := filepath.Base(program) + ".log"
	log, err := os.Create(filepath.Join(e.dir, name))
	require.NoError(t, err)
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = e.dir, log, log
	exited := testproc.Start(t, cmd)
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		<-exited
		require.NoError(t, log.Close())
		if t.Failed() {
			content, err := os.ReadFile(log.Name())
			require.NoError(t, err)
			require.NoError(t, os.WriteFile(filepath.Join(kube.Artifacts(t), name), content, 0o644))
		}
	})
}

// namespace returns a client for a new namespace.
func (e *environment) namespace(t *testing.T, name string) *kube.Client {
	t.Helper()
	e.Kubectl(t, "create", "namespace", name)
	client := e.In(name)
	client.SaveOnFailure(t)
	return client
}

func freeAddress(t *testing.T) string {
	t.Helper()
	return fmt.Sprintf("127.0.0.1:%d", testproc.FreePort(t))
}

func TestUnderMetacontroller(t *testing.T) {
	e := startEnvironment(t)
	for name, test := range map[string]func(*testing.T, *environment){
		"PostgreSQL database": testPostgresDatabase,
		"MariaDB database":    testMariaDBDatabase,
		"clusterRef":          testClusterRef,
		"cluster":             testCluster,
		"cluster deletion":    testClusterDeletion,
		"cinder":              testCinder,
		"cinder in a cloud":   testCinderInACloud,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, e)
		})
	}
}

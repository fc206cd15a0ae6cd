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
	"github.com/statehook/statehook/internal/service/pki"
	"github.com/statehook/statehook/internal/testing/testproc"
)

type environment struct {
	*kube.Client
	audit kube.AuditLog

	service        *os.Process
	metacontroller *metacontroller

	dir, server string
	tokens      map[string]string
}

// settings say how an environment differs from an installation by the manual, with the chart's defaults.
type settings struct {
	metacontrollerFlags []string
	metacontrollerEnv   []string
	withoutEvents       bool
}

func startEnvironment(tb testing.TB, with settings) *environment {
	tb.Helper()
	home := os.Getenv("METACONTROLLER_HOME")
	require.NotEmpty(tb, home, "run this with `make e2e`")
	e := &environment{
		dir:    tb.TempDir(),
		server: freeAddress(tb),
		tokens: map[string]string{"admin": rand.Text(), "metacontroller": rand.Text()},
	}
	e.audit.Path = filepath.Join(e.dir, "audit.log")
	authority, cert, key := e.writeCertificates(tb)
	e.startKubernetes(tb, cert, key)

	e.Kubectl(tb, "create", "namespace", "statehook")
	e.Kubectl(tb, "create", "-f", filepath.Join(home, "metacontroller-crds-v1.yaml"),
		"-f", kube.RepositoryPath("metacontroller", "manifests", "crds.yaml"))
	e.Kubectl(tb, "create", "-f", "testdata", "-f",
		filepath.Join(os.Getenv("STATEHOOK_CACHE"),
			"tools/gateway-api/source/config/crd/standard/gateway.networking.k8s.io_httproutes.yaml"))
	e.Kubectl(tb, "wait", "--for", "condition=Established", "crd", "--all")
	e.startService(tb, authority, cert, key, fmt.Sprint("--events=", !with.withoutEvents))

	// The controller manager starts last, so that its garbage collector knows the CRDs from the start.
	e.start(tb, "kube-controller-manager", "--kubeconfig", e.Kubeconfig, "--leader-elect=false", "--secure-port=0",
		"--controllers", "garbage-collector-controller,namespace-controller,"+
			"persistentvolumeclaim-protection-controller,serviceaccount-controller")
	e.metacontroller = e.startMetacontroller(tb, "metacontroller", with)
	return e
}

// writeCertificates returns the paths of one certificate, for both the API server and the service.
func (e *environment) writeCertificates(tb testing.TB) (authority, cert, key string) {
	tb.Helper()
	issuer := pki.Issuer{Now: time.Now(), Rand: rand.Reader}
	root, err := issuer.NewAuthority("test")
	require.NoError(tb, err)
	serving, err := issuer.Server(root, pki.Pair{}, []string{"kubernetes", "localhost"})
	require.NoError(tb, err)
	return e.write(tb, "ca.crt", string(root.Cert)),
		e.write(tb, "tls.crt", string(serving.Cert)),
		e.write(tb, "tls.key", string(serving.Key))
}

// startService runs the service as the chart does, with TLS and a token, and points the chart's controllers at it.
func (e *environment) startService(tb testing.TB, authority, cert, key, eventsFlag string) {
	tb.Helper()
	port, token := testproc.FreePort(tb), e.write(tb, "token", rand.Text())
	e.service = e.start(tb, kube.RepositoryPath("bin", "statehook"), "serve", fmt.Sprint("--listen=127.0.0.1:", port),
		"--tls-cert", cert, "--tls-key", key, "--token-file", token, eventsFlag)
	e.In("statehook").Kubectl(tb, "create", "secret", "generic", "credentials",
		"--from-file", authority, "--from-file", token)
	controllers, err := exec.CommandContext(tb.Context(), "helm",
		"template", "statehook", kube.RepositoryPath("charts", "statehook"), "--namespace=statehook",
		"--show-only=templates/controllers.yaml", "--set=existingSecret=credentials",
		"--set=optionalKinds.mariadb=true,optionalKinds.httproutes=true,optionalKinds.volumesnapshots=true").Output()
	require.NoError(tb, err)
	e.Apply(tb, strings.ReplaceAll(string(controllers), "statehook.statehook.svc", fmt.Sprint("localhost:", port)))
}

func (e *environment) startKubernetes(tb testing.TB, cert, key string) {
	tb.Helper()
	var tokens strings.Builder
	for user, token := range e.tokens {
		fmt.Fprintf(&tokens, "%s,%s,%[2]s,system:masters\n", token, user)
	}

	etcd := "http://" + freeAddress(tb)
	e.start(tb, "etcd", "--data-dir", "etcd",
		"--listen-client-urls", etcd, "--advertise-client-urls", etcd, "--listen-peer-urls", "http://"+freeAddress(tb))
	_, port, _ := net.SplitHostPort(e.server)
	e.start(tb, "kube-apiserver", "--etcd-servers", etcd, "--bind-address", "127.0.0.1", "--secure-port", port,
		"--advertise-address", "127.0.0.1", "--endpoint-reconciler-type", "none",
		"--service-cluster-ip-range", "10.96.0.0/16",
		"--tls-cert-file", cert, "--tls-private-key-file", key,
		"--token-auth-file", e.write(tb, "tokens.csv", tokens.String()), "--authorization-mode", "RBAC",
		"--service-account-key-file", cert, "--service-account-signing-key-file", key,
		"--service-account-issuer", "https://kubernetes",
		"--audit-policy-file", kube.RepositoryPath("e2e", "audit-policy.yaml"), "--audit-log-path", e.audit.Path,
		// A rotation would hide requests from the benchmarks.
		"--audit-log-maxsize", "10000")

	var err error
	e.Client, err = kube.Connect(e.writeKubeconfig(tb, "admin"))
	require.NoError(tb, err)
	kube.Eventually(tb, func() error {
		_, err := e.Try(tb.Context(), "", "get", "--raw", "/readyz")
		return err
	})
}

func (e *environment) writeKubeconfig(tb testing.TB, user string) string {
	tb.Helper()
	return e.write(tb, user+".kubeconfig",
		fmt.Sprintf(`{"apiVersion": "v1", "kind": "Config", "current-context": "test",
		"clusters": [{"name": "test",
			"cluster": {"server": "https://%s", "tls-server-name": "kubernetes", "certificate-authority": "ca.crt"}}],
		"users": [{"name": "test", "user": {"token": %q}}],
		"contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}]}`, e.server, e.tokens[user]))
}

func (e *environment) write(tb testing.TB, name, content string) string {
	tb.Helper()
	path := filepath.Join(e.dir, name)
	require.NoError(tb, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (e *environment) start(tb testing.TB, program string, args ...string) *os.Process {
	tb.Helper()
	return e.startCommand(tb, filepath.Base(program), exec.Command(program, args...))
}

// startCommand runs a program until the test ends, and keeps its log if the test fails.
func (e *environment) startCommand(tb testing.TB, name string, cmd *exec.Cmd) *os.Process {
	tb.Helper()
	name += ".log"
	log, err := os.Create(filepath.Join(e.dir, name))
	require.NoError(tb, err)
	cmd.Dir, cmd.Stdout, cmd.Stderr = e.dir, log, log
	exited := testproc.Start(tb, cmd)
	tb.Cleanup(func() {
		_ = cmd.Process.Kill()
		<-exited
		require.NoError(tb, log.Close())
		if tb.Failed() {
			content, err := os.ReadFile(log.Name())
			require.NoError(tb, err)
			require.NoError(tb, os.WriteFile(filepath.Join(kube.Artifacts(tb), name), content, 0o644))
		}
	})
	return cmd.Process
}

// namespace returns a client for a new namespace.
func (e *environment) namespace(t *testing.T, name string) *kube.Client {
	t.Helper()
	e.Kubectl(t, "create", "namespace", name)
	client := e.In(name)
	client.SaveOnFailure(t)
	return client
}

func freeAddress(tb testing.TB) string {
	tb.Helper()
	return fmt.Sprintf("127.0.0.1:%d", testproc.FreePort(tb))
}

func TestUnderMetacontroller(t *testing.T) {
	// The flush resyncs every parent, which is how the tests see that a sync writes nothing.
	e := startEnvironment(t, settings{metacontrollerFlags: []string{"--cache-flush-interval=2s"}})
	for name, test := range map[string]func(*testing.T, *environment){
		"PostgreSQL database": testPostgresDatabase,
		"MariaDB database":    testMariaDBDatabase,
		"clusterRef":          testClusterRef,
		"cluster":             testCluster,
		"cluster deletion":    testClusterDeletion,
		"cinder":              testCinder,
		"cinder in a cloud":   testCinderInACloud,
		"events":              testEvents,
		"refused events":      testRefusedEvents,
		"every example":       testEveryExample,
		"finalizer by hand":   testReleasingAFinalizerByHand,
		"monitoring objects":  testMonitoringObjects,
		"Pod settings":        testValidationAgreesWithTheAPIServer,
		"foreign fields":      testKubectlExplainsCloudNativePGsFields,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, e)
		})
	}
}

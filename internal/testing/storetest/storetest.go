// Package storetest runs object stores for tests, and real barman-cloud against them. All listen on loopback alone.
//
// The real stores take a while to install and to start, so only `make cross-check` uses them.
package storetest

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/testing/testproc"
)

// envCrossCheck is set by `make cross-check`.
const envCrossCheck = "STATEHOOK_CROSS_CHECK"

// Server is a store without any bucket.
type Server struct {
	// URL has no path.
	URL string
	// account describes a bucket of the server, as reached at a URL.
	account func(url, bucket string) Account
}

// Account is all that a client needs for one bucket.
type Account struct {
	// Spec has the ServerName pg.
	Spec    *v1alpha1.ObjectStore
	Secrets map[v1alpha1.KeyRef]string

	barmanOptions, barmanEnv []string
}

// Account describes a bucket, which need not exist.
func (s Server) Account(bucket string) Account {
	account := s.account(s.URL, bucket)
	account.Spec.ServerName = "pg"
	return account
}

// Secret adds a key, and returns the reference to it.
func (a *Account) Secret(key, value string) *v1alpha1.KeyRef {
	ref := v1alpha1.KeyRef{Name: "store", Key: key}
	if a.Secrets == nil {
		a.Secrets = map[v1alpha1.KeyRef]string{}
	}
	a.Secrets[ref] = value
	return &ref
}

// InputDir holds the account's Secrets, as a Pod's would.
func (a *Account) InputDir(tb testing.TB) string {
	tb.Helper()
	dir := tb.TempDir()
	for ref, value := range a.Secrets {
		require.NoError(tb, os.WriteFile(filepath.Join(dir, contract.SecretFile(ref)), []byte(value), 0o600))
	}
	return dir
}

// Fault answers a request in place of the store, or lets the store answer.
type Fault func(w http.ResponseWriter, r *http.Request, store http.Handler)

// Behind returns the same server, as reached through a proxy that has a fault.
func (s Server) Behind(tb testing.TB, fault Fault) Server {
	tb.Helper()
	target, err := url.Parse(s.URL)
	require.NoError(tb, err)
	store := httputil.NewSingleHostReverseProxy(target)
	store.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	s.URL = Serve(tb, func(w http.ResponseWriter, r *http.Request) { fault(w, r, store) })
	return s
}

// Serve returns the URL of a server that lasts as long as the test.
func Serve(tb testing.TB, handler http.HandlerFunc) string {
	tb.Helper()
	server := httptest.NewServer(handler)
	tb.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

// Each runs a test with an S3 server in memory. In a cross-check, it also runs it with each real store.
func Each(t *testing.T, test func(*testing.T, Server)) {
	t.Helper()
	t.Run("memory", func(t *testing.T) { test(t, Memory(t)) })
	if os.Getenv(envCrossCheck) != "" {
		EachReal(t, test)
	}
}

// EachReal runs a test with SeaweedFS, Azurite and fake-gcs-server.
func EachReal(t *testing.T, test func(*testing.T, Server)) {
	t.Helper()
	if os.Getenv(envCrossCheck) == "" {
		t.Skip("this needs real stores; run: make cross-check")
	}
	t.Run("SeaweedFS", func(t *testing.T) { test(t, SeaweedFS(t)) })
	t.Run("Azurite", func(t *testing.T) { test(t, Azurite(t)) })
	t.Run("fake-gcs-server", func(t *testing.T) { test(t, FakeGCS(t)) })
}

// program finds one that hack/install has installed.
func program(tb testing.TB, tool, name string) string {
	tb.Helper()
	cache := cmp.Or(os.Getenv("STATEHOOK_CACHE"), filepath.Join(os.Getenv("HOME"), ".cache", "statehook"))
	path := filepath.Join(cache, "tools", tool, "bin", name)
	require.FileExists(tb, path, "run: hack/install %s", tool)
	return path
}

// start runs a server in an empty directory until the test ends, and waits until it answers at the URL.
func start(tb testing.TB, url string, cmd *exec.Cmd) {
	tb.Helper()
	cmd.Dir = tb.TempDir()
	logFile := filepath.Join(tb.TempDir(), "log")
	log, err := os.Create(logFile)
	require.NoError(tb, err)
	defer log.Close()
	cmd.Stdout = log
	cmd.Stderr = log
	exited := testproc.Start(tb, cmd)
	tb.Cleanup(func() {
		_ = cmd.Process.Kill()
		<-exited
	})
	client := http.Client{Timeout: 5 * time.Second}
	for began := time.Now(); time.Since(began) < 2*time.Minute; time.Sleep(50 * time.Millisecond) {
		if response, err := client.Get(url); err == nil {
			require.NoError(tb, response.Body.Close())
			return
		}
	}
	output, _ := os.ReadFile(logFile)
	tb.Fatalf("%s does not answer:\n%s", cmd.Path, output)
}

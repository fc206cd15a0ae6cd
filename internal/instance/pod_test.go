package instance

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/pgpod"
	"github.com/statehook/statehook/internal/pki"
	"github.com/statehook/statehook/internal/sqltest"
	"github.com/statehook/statehook/internal/testproc"
)

// The manager collects every child of its process, and PostgreSQL refuses root. So each test runs it
// in a process of its own: this binary again, with the layout in its environment.
func TestMain(m *testing.M) {
	var layout Layout
	if json.Unmarshal([]byte(os.Getenv("TEST_LAYOUT")), &layout) != nil {
		os.Exit(m.Run())
	}
	slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, nil)))
	ctx, _ := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	run := func() error { return Run(ctx, layout, fileKubernetes(layout.Root)) }
	if os.Args[1] == "init" {
		run = func() error { return Init(ctx, layout) }
	}
	if err := run(); err != nil {
		slog.Error(err.Error())
		os.Exit(1)
	}
}

// fileKubernetes keeps the Lease's other holder and the Pod's report in files.
type fileKubernetes string

func (dir fileKubernetes) Claim(context.Context) error {
	if holder, _ := os.ReadFile(string(dir) + "/holder"); len(holder) > 0 {
		return HeldError(holder)
	}
	return nil
}

func (dir fileKubernetes) Release(context.Context) error {
	return os.WriteFile(string(dir)+"/released", nil, 0o600)
}

func (dir fileKubernetes) Publish(_ context.Context, report Report) error {
	content, err := json.Marshal(report)
	return errors.Join(err, writeDurably(string(dir)+"/report", content))
}

// pod is a directory tree that looks like an instance's Pod.
type pod struct {
	Layout
	t    *testing.T
	spec v1alpha1.ClusterSpec
	// files are the input, apart from the spec.
	files pgpod.Input

	process *exec.Cmd
	exited  <-chan struct{}
}

const (
	appName       = `o'dd "app"`
	firstPassword = `first 'pass\word`
)

func newPod(t *testing.T) *pod {
	t.Helper()
	t.Parallel()
	root, err := os.MkdirTemp("", "pod-") //nolint:usetesting // Another user cannot enter a TempDir.
	require.NoError(t, err)
	p := &pod{Layout: Layout{Root: root, Host: "127.0.0.1", PostgresPort: testproc.FreePort(t), StatusPort: testproc.FreePort(t)}, t: t}
	t.Cleanup(func() {
		if p.process != nil {
			_ = p.process.Process.Signal(syscall.SIGTERM)
			<-p.exited
		}
		if t.Failed() && p.process != nil {
			t.Log(p.log())
		}
		require.NoError(t, os.RemoveAll(root))
	})
	p.spec.Bootstrap.InitDB = &v1alpha1.InitDB{Database: appName}
	p.files.Password = []byte(firstPassword)
	p.mount(pgpod.DataMount, pgpod.ScratchMount, pgpod.InputMount)
	p.issueCertificate()
	p.writeInput()
	return p
}

func (p *pod) mount(dirs ...string) {
	for _, dir := range dirs {
		require.NoError(p.t, os.MkdirAll(p.path(dir), 0o755))
		for ; dir != "/"; dir = filepath.Dir(dir) {
			require.NoError(p.t, errors.Join(testproc.HandOver(p.path(dir)), testproc.HandOver(p.Root)))
		}
	}
}

func (p *pod) write(path string, content []byte) {
	p.mount(filepath.Dir(path))
	path = p.path(path)
	require.NoError(p.t, errors.Join(os.WriteFile(path+".new", content, 0o600), testproc.HandOver(path+".new"), os.Rename(path+".new", path)))
}

// issueCertificate starts a new authority, which is the only one that [pod.uri] trusts.
func (p *pod) issueCertificate() {
	issuer := pki.Issuer{Now: time.Now(), Rand: rand.Reader}
	authority, err := issuer.NewAuthority("test")
	require.NoError(p.t, err)
	pair, err := issuer.Server(authority, pki.Pair{}, []string{"pg-rw"})
	require.NoError(p.t, err)
	p.files.Cert, p.files.Key = pair.Cert, pair.Key
	p.write("/ca.crt", authority.Cert)
}

func (p *pod) writeInput() {
	var err error
	p.files.Spec, err = json.Marshal(p.spec)
	require.NoError(p.t, err)
	for name, content := range map[string][]byte{pgpod.SpecFile: p.files.Spec, pgpod.PasswordFile: p.files.Password, pgpod.CertFile: p.files.Cert, pgpod.KeyFile: p.files.Key} {
		p.write(pgpod.InputMount+"/"+name, content)
	}
}

func (p *pod) start(command string) {
	layout, err := json.Marshal(p.Layout)
	require.NoError(p.t, err)
	log, err := os.Create(p.path("log"))
	require.NoError(p.t, err)
	defer log.Close()
	require.NoError(p.t, os.RemoveAll(p.path("report")))
	// This path works for a user who cannot enter the build directory.
	p.process = testproc.Unprivileged(exec.Command("/proc/self/exe", command))
	p.process.Env = []string{"TEST_LAYOUT=" + string(layout), "PATH=" + sqltest.PostgresBin(p.t) + ":/usr/bin:/bin"}
	p.process.Dir, p.process.Stdout, p.process.Stderr = p.Root, log, log
	p.exited = testproc.Start(p.t, p.process)
}

func (p *pod) log() string {
	content, err := os.ReadFile(p.path("log"))
	require.NoError(p.t, err)
	return string(bytes.TrimSpace(content))
}

// wait returns the manager's exit code.
func (p *pod) wait() int {
	select {
	case <-p.exited:
	case <-time.After(patience):
		p.t.Fatal("the manager did not exit")
	}
	return p.process.ProcessState.ExitCode()
}

func (p *pod) initialize() int {
	p.start("init")
	return p.wait()
}

// run starts the manager, and returns its problem with the input.
func (p *pod) run() string {
	p.start("run")
	return p.awaitApplied()
}

func (p *pod) stop() {
	require.NoError(p.t, p.process.Process.Signal(syscall.SIGTERM))
	require.Zero(p.t, p.wait())
}

// apply hands over the input, and returns the manager's problem with it.
func (p *pod) apply() string {
	p.writeInput()
	return p.awaitApplied()
}

func (p *pod) awaitApplied() string {
	return p.awaitReport(func(report Report) bool { return report.Applied == p.files.Hash() }).Problem
}

const patience = time.Minute

func (p *pod) awaitReport(awaited func(Report) bool) (report Report) {
	require.EventuallyWithT(p.t, func(t *assert.CollectT) {
		content, err := os.ReadFile(p.path("report"))
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(content, &report))
		require.True(t, awaited(report), "%+v", report)
	}, patience, 20*time.Millisecond)
	return report
}

func (p *pod) uri(password string) string {
	return fmt.Sprintf("postgres://%s@127.0.0.1:%d/%s?sslmode=verify-ca&sslrootcert=%s", url.UserPassword(appName, password), p.PostgresPort, url.PathEscape(appName), p.path("ca.crt"))
}

func (p *pod) value(query string) string {
	column, err := p.query(p.t.Context(), query)
	require.NoError(p.t, err)
	require.Len(p.t, column, 1)
	return column[0]
}

func (p *pod) probe(path string) int {
	response, err := http.Get(fmt.Sprintf("http://127.0.0.1:%d%s", p.StatusPort, path))
	require.NoError(p.t, err)
	defer response.Body.Close()
	return response.StatusCode
}

// snapshot describes every file on the volumes.
func (p *pod) snapshot() (files []string) {
	require.NoError(p.t, filepath.Walk(p.path("/var"), func(path string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() && info.Name() != "statehook.lock" {
			files = append(files, fmt.Sprint(path, info.Size(), info.ModTime()))
		}
		return err
	}))
	return files
}

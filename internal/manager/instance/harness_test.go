package instance

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/archive"
	"github.com/statehook/statehook/internal/manager/disk"
	"github.com/statehook/statehook/internal/manager/election"
	"github.com/statehook/statehook/internal/manager/job/bootstrap"
	"github.com/statehook/statehook/internal/manager/postgres"
	"github.com/statehook/statehook/internal/testing/pgtest"
	"github.com/statehook/statehook/internal/testing/testproc"
)

func TestMain(m *testing.M) {
	shortenClaims()
	pgtest.Main(m, map[string]pgtest.Command{
		"init":     bootstrap.Init,
		"join":     joinPrimary,
		"clone":    bootstrap.PgBaseBackup,
		"restore":  bootstrap.Restore,
		"instance": fetchWAL,
		"wal-archive": func(ctx context.Context, layout postgres.Layout) error {
			err := archive.Await(ctx, layout, os.Args[2])
			if errors.Is(err, archive.ErrShuttingDown) {
				os.Exit(archive.ExitShuttingDown)
			}
			return err
		},
		"wal-restore": func(ctx context.Context, layout postgres.Layout) error {
			return archive.Restorer{Layout: layout}.Restore(ctx, os.Args[2], os.Args[3])
		},
		"remove-old-wal":         removeOldWAL,
		"run-with-hanging-chore": runWithHangingChore,

		"run-with-only-a-writing-chore": runWithOnlyAWritingChore,

		"run": func(ctx context.Context, layout postgres.Layout) error {
			kubernetes := fileKubernetes{os.Getenv("TEST_API"), layout.Instance}
			lag, _ := time.ParseDuration(os.Getenv("TEST_SERVICE_LAG"))
			return Run(ctx, layout, Pod{UID: layout.Root, Address: layout.Host, ServiceLag: lag}, kubernetes)
		},
	})
}

// fileKubernetes keeps the Lease and the Pods' reports in a directory.
type fileKubernetes struct{ dir, instance string }

type published struct {
	Role string
	contract.Report
}

func (k fileKubernetes) read(name string, value any) error {
	content, err := os.ReadFile(filepath.Join(k.dir, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return errors.Join(err, json.Unmarshal(content, value))
}

func (k fileKubernetes) write(name string, value any) error {
	content, err := json.Marshal(value)
	return errors.Join(err, disk.Write(filepath.Join(k.dir, name), content))
}

func (k fileKubernetes) ReadLease(context.Context) (lease election.Lease, err error) {
	if disk.Exists(filepath.Join(k.dir, "outage")) || disk.Exists(filepath.Join(k.dir, "outage-"+k.instance)) {
		return lease, errors.New("the API server is down")
	}
	err = k.read("lease", &lease)
	return lease, err
}

func (k fileKubernetes) WriteLease(ctx context.Context, version string, record election.Record) (string, error) {
	lock, err := disk.LockVolume(ctx, k.dir)
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if stored, err := k.ReadLease(ctx); err != nil || stored.Version != version {
		return "", errors.New("conflict")
	}
	version = strconv.FormatInt(time.Now().UnixNano(), 10)
	return version, k.write("lease", election.Lease{Record: record, Version: version})
}

func (fileKubernetes) WatchLease(context.Context, func()) error { return errors.ErrUnsupported }

func (k fileKubernetes) ReadReport(_ context.Context, instance string) (contract.Report, error) {
	var pod published
	err := k.read(instance, &pod)
	return pod.Report, err
}

func (k fileKubernetes) ReadConditions(_ context.Context, instance string) (contract.PodConditions, error) {
	var conditions contract.PodConditions
	err := k.read(instance+"-conditions", &conditions)
	return conditions, err
}

func (k fileKubernetes) Publish(_ context.Context, role string, report contract.Report) error {
	return k.write(k.instance, published{role, report})
}

func (k fileKubernetes) IsDeleted(context.Context) (bool, error) {
	return disk.Exists(filepath.Join(k.dir, k.instance+"-deleted")), nil
}

func (fileKubernetes) Unlabel(context.Context, string) error { return nil }

func (k fileKubernetes) Emit(ctx context.Context, event Event) error {
	if _, err := k.ReadLease(ctx); err != nil {
		return err
	}
	return k.write(k.instance+"-event-"+event.Reason, event)
}

// pod is an instance with its API server.
type pod struct {
	*pgtest.Pod
	t   *testing.T
	api fileKubernetes
}

func newPod(t *testing.T) pod {
	t.Helper()
	t.Parallel()
	api := fileKubernetes{dir: pgtest.TempDir(t)}
	p := pod{pgtest.NewPod(t), t, api}
	p.Env = []string{"TEST_API=" + api.dir}
	return p
}

func runningPod(t *testing.T) pod {
	t.Helper()
	p := newPod(t)
	p.Plan.Restart = p.Instance
	p.WriteInput()
	require.Zero(t, p.Do("init"))
	require.Empty(t, p.run())
	return p
}

func (p pod) start() {
	require.NoError(p.t, os.RemoveAll(filepath.Join(p.api.dir, p.Instance)))
	p.Start("run")
}

// run starts the manager, and returns its problem with the input.
func (p pod) run() string {
	p.start()
	return p.awaitApplied()
}

// apply hands over the input, and returns the manager's problem with it.
func (p pod) apply() string {
	p.WriteInput()
	return p.awaitApplied()
}

func (p pod) awaitApplied() string {
	hash := p.Files.Hash()
	return p.await(func(state published) bool { return state.Applied == hash && state.Role != "" }).Problem
}

func (p pod) await(awaited func(published) bool) (state published) {
	require.EventuallyWithT(p.t, func(t *assert.CollectT) {
		state = published{}
		require.NoError(t, p.api.read(p.Instance, &state))
		require.True(t, awaited(state), "%s: %+v", p.Instance, state)
	}, pgtest.Patience, 20*time.Millisecond)
	return state
}

func (p pod) lease() (lease election.Lease) {
	require.NoError(p.t, p.api.read("lease", &lease))
	return lease
}

func (p pod) setLease(record election.Record) {
	require.NoError(p.t, errors.Join(
		p.api.write("lease", election.Lease{Record: record, Version: "set"}),
		testproc.HandOver(filepath.Join(p.api.dir, "lease")),
	))
}

func (p pod) probe(path string) int {
	response, err := http.Get(fmt.Sprintf("http://%s:%d%s", p.Host, p.StatusPort, path))
	require.NoError(p.t, err)
	defer response.Body.Close()
	return response.StatusCode
}

func (p pod) awaitValue(query, want string) {
	require.EventuallyWithT(p.t, func(t *assert.CollectT) {
		values, err := p.Query(p.t.Context(), query)
		require.NoError(t, err)
		require.Equal(t, []string{want}, values)
	}, pgtest.Patience, 20*time.Millisecond)
}

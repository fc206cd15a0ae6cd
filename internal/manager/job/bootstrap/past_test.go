package bootstrap

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/archiver/protocol"
	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/barman"
	"github.com/statehook/statehook/internal/testing/pgtest"
	"github.com/statehook/statehook/internal/testing/sqltest"
	"github.com/statehook/statehook/internal/testing/testproc"
)

// past is the life of a source whose table t gets numbered rows, each in a segment of its own:
//
//	timeline 1: a backup and a snapshot, 1, 2, 3, 4 ─┬─ 91, 92, 93, 94 (abandoned)
//	timeline 2:                                      └─ 5, 6, and a checkpoint
//
// The rows 4, 5 and 91 share the segment of the fork.
type past struct {
	store *pgtest.Store
	// walDir has every file that was archived, and snapshot is a data directory.
	walDir, snapshot string
	backup           barman.Backup
	// segment, xid and after are by row. after is a time between its commit and the next.
	segment, xid, after map[int]string
	// idle is a time between the last commit and the checkpoint.
	idle string
	// late is the segment of a row 95, which the first timeline wrote after all of the second. It is not in walDir.
	late []byte
}

const serverName = "old"

func livePast(t *testing.T) *past {
	t.Helper()
	h := &past{
		store: pgtest.NewStore(t), walDir: pgtest.TempDir(t), snapshot: filepath.Join(pgtest.TempDir(t), "data"),
		segment: map[int]string{}, xid: map[int]string{}, after: map[int]string{},
	}
	first := pgtest.NewPod(t)
	first.Spec.Bootstrap.InitDB.WalSegmentSize = 1
	// Only the backup needs its WAL in the store. Each test then puts there what it wants.
	archive := fmt.Sprintf("cp %%p %s && { test -e %s || %s; }",
		h.walDir, first.Path("backed-up"), h.store.ArchiveCommand(serverName))
	first.Spec.PostgreSQL.Parameters = map[string]string{
		"archive_mode": "on", "archive_command": archive, "restore_command": "false", "autovacuum": "off",
	}
	h.store.Admit(first)
	fillAndServe(t, first, "init")
	rows(t, first, "postgres", "CREATE TABLE t (n int)")
	h.backUp(t, first)
	h.write(t, first, 1, 2, 3)
	rows(t, first, "postgres", "INSERT INTO t VALUES (4)")
	first.Stop()

	second := first.Sibling(2)
	copyDataDir(t, first.Path(contract.DataDir), second)
	second.Write(contract.DataDir+"/"+recoverySignal, nil)
	serve(t, second)
	awaitTrue(t, second, "SELECT NOT pg_is_in_recovery()")
	serve(t, first)
	h.write(t, first, 91, 92, 93, 94)
	h.write(t, second, 5, 6)
	h.idle = second.Value("SELECT now()")
	// A checkpoint's time has whole seconds.
	rows(t, second, "postgres", "SELECT pg_sleep(1)", "CHECKPOINT", "SELECT pg_switch_wal()")
	h.write(t, first, 95)
	for _, p := range []*pgtest.Pod{first, second} {
		awaitTrue(t, p, "SELECT count(*) = 0 FROM pg_ls_archive_statusdir() WHERE name LIKE '%.ready'")
		p.Stop()
	}
	h.late = h.content(t, h.segment[95])
	for _, name := range h.namesFrom(t, h.segment[95]) {
		require.NoError(t, os.Remove(filepath.Join(h.walDir, name)))
	}
	return h
}

func awaitTrue(t *testing.T, p *pgtest.Pod, query string) {
	t.Helper()
	require.Eventually(t, func() bool { return p.Value(query) == "t" }, pgtest.Patience, 20*time.Millisecond)
}

func (h *past) backUp(t *testing.T, p *pgtest.Pod) {
	t.Helper()
	conninfo := pgtext.ConnInfo(map[string]string{
		"host": p.Host,
		"port": fmt.Sprint(p.PostgresPort),
		"user": "postgres",
	})
	store, err := barman.Open(p.Layout, h.store.Spec.Named(serverName))
	require.NoError(t, err)
	request := protocol.Take{Name: "base", Source: conninfo + " dbname=postgres", Patience: barman.DefaultPatience}
	taken, err := store.TakeBackup(t.Context(), request)
	require.NoError(t, err)
	h.backup = taken.Backup
	p.Write("/backed-up", nil)
	output, err := testproc.Unprivileged(exec.Command(sqltest.PostgresBin(t)+"/pg_basebackup",
		"--pgdata", h.snapshot, "--checkpoint=fast", "--no-sync",
		"--dbname", conninfo+" sslmode=disable")).CombinedOutput()
	require.NoError(t, err, "%s", output)
}

func (h *past) write(t *testing.T, p *pgtest.Pod, numbers ...int) {
	t.Helper()
	for _, n := range numbers {
		h.xid[n] = p.Value(fmt.Sprintf("INSERT INTO public.t VALUES (%d) RETURNING xmin", n))
		h.after[n] = p.Value("SELECT now()")
		h.segment[n] = p.Value("SELECT pg_walfile_name(pg_switch_wal())")
	}
}

func copyDataDir(t *testing.T, from string, p *pgtest.Pod) {
	t.Helper()
	output, err := exec.Command("cp", "-a", from, p.Path(contract.DataDir)).CombinedOutput()
	require.NoError(t, err, "%s", output)
}

// archiveAllBut leaves the store with every file but those.
func (h *past) archiveAllBut(t *testing.T, absent ...string) {
	t.Helper()
	files, err := os.ReadDir(h.walDir)
	require.NoError(t, err)
	for _, file := range files {
		h.put(t, file.Name(), h.content(t, file.Name()))
		if slices.Contains(absent, file.Name()) {
			h.store.DeleteWAL(serverName, file.Name())
		}
	}
}

func (h *past) content(t *testing.T, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(h.walDir, name))
	require.NoError(t, err)
	return content
}

// put stores a file where barman-cloud would.
func (h *past) put(t *testing.T, name string, content []byte) {
	t.Helper()
	key := name
	if !wal.IsHistory(name) {
		key = name[:16] + "/" + name
	}
	url := h.store.Spec.EndpointURL + "/backups/" + serverName + "/wals/" + key
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPut, url, bytes.NewReader(content))
	require.NoError(t, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	require.Equal(t, http.StatusOK, response.StatusCode)
}

// namesFrom lists a timeline's files from a segment on.
func (h *past) namesFrom(t *testing.T, segment string) (names []string) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(h.walDir, segment[:8]+"0*"))
	require.NoError(t, err)
	for _, path := range paths {
		if filepath.Base(path) >= segment {
			names = append(names, filepath.Base(path))
		}
	}
	return names
}

// recovery is a new Cluster's first Pod.
type recovery struct {
	*pgtest.Pod
	job string
}

func (h *past) fromBackup(t *testing.T) recovery {
	t.Helper()
	p := pgtest.NewPod(t)
	h.store.Admit(p)
	writeScript(t, p, contract.Manager, `shift; exec "$TEST_MANAGER" "$@"`)
	encoded, err := json.Marshal(contract.Recovery{Store: h.store.Spec.Named(serverName)})
	require.NoError(t, err)
	p.Env = []string{contract.EnvRecovery + "=" + string(encoded), contract.EnvVolumeUID + "=copy"}
	return recovery{p, "restore"}
}

func (h *past) fromSnapshot(t *testing.T) recovery {
	t.Helper()
	p := h.fromBackup(t).Pod
	copyDataDir(t, h.snapshot, p)
	label, err := os.ReadFile(filepath.Join(h.snapshot, "backup_label"))
	require.NoError(t, err)
	p.Env = append(p.Env, envLabel+"="+string(label))
	return recovery{p, "restoresnapshot"}
}

func (r recovery) run(target v1alpha1.RecoveryTarget) int {
	r.Spec.Bootstrap = v1alpha1.Bootstrap{Recovery: &v1alpha1.Recovery{Source: serverName, RecoveryTarget: &target}}
	r.WriteInput()
	return r.Do(r.job)
}

// fails returns the error.
func (r recovery) fails(t *testing.T, target v1alpha1.RecoveryTarget, code int) string {
	t.Helper()
	require.Equal(t, code, r.run(target), r.Log())
	log := []byte(r.Log())
	var last struct{ Msg string }
	for line := range bytes.Lines(log) {
		if bytes.Contains(line, []byte(`"level":"ERROR"`)) {
			require.NoError(t, json.Unmarshal(line, &last))
		}
	}
	return last.Msg
}

// gives requires a recovery to end with those rows.
func (r recovery) gives(t *testing.T, target v1alpha1.RecoveryTarget, numbers string) {
	t.Helper()
	require.Zero(t, r.run(target), r.Log())
	r.requireRows(t, numbers)
}

func (r recovery) requireRows(t *testing.T, numbers string) {
	t.Helper()
	serve(t, r.Pod)
	require.Equal(t, numbers, r.Value("SELECT string_agg(n::text, ' ' ORDER BY n) FROM public.t"))
}

package basebackup

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/archiver/bucket"
	"github.com/statehook/statehook/internal/archiver/protocol"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/job/bootstrap"
	"github.com/statehook/statehook/internal/manager/postgres"
	"github.com/statehook/statehook/internal/testing/pgtest"
	"github.com/statehook/statehook/internal/testing/testproc"
)

const (
	serverName     = "pg"
	tablespaceName = "it's"
)

func TestMain(m *testing.M) {
	pgtest.Main(m, map[string]pgtest.Command{"init": bootstrap.Init, "serve": serve})
}

func serve(ctx context.Context, layout postgres.Layout) error {
	in, err := layout.ReadInput()
	if err != nil {
		return err
	}
	server := &postgres.Server{Layout: layout, DataDir: layout.Path(contract.DataDir)}
	if err := server.Start(ctx, postgres.Config{Parameters: in.Spec.PostgreSQL.Parameters}); err != nil {
		return err
	}
	<-ctx.Done()
	return server.Stop()
}

// folderInStore is an empty folder on an S3 server.
type folderInStore struct {
	bucket.Bucket
	server *pgtest.Store
}

func newFolder(t *testing.T) folderInStore {
	t.Helper()
	server := pgtest.NewStore(t)
	return folderInStore{Bucket: openBucket(t, server.Spec.Named(serverName)), server: server}
}

func openBucket(t *testing.T, spec *v1alpha1.ObjectStore) bucket.Bucket {
	t.Helper()
	input := t.TempDir()
	for _, ref := range spec.SecretRefs() {
		require.NoError(t, os.WriteFile(filepath.Join(input, contract.SecretFile(ref)), []byte("any"), 0o600))
	}
	opened, err := bucket.Open(t.Context(), spec, input)
	require.NoError(t, err)
	return opened
}

func (f folderInStore) keys(t *testing.T, prefix string) (keys []string) {
	t.Helper()
	for object, err := range f.List(t.Context(), bucket.ListOptions{Prefix: prefix}) {
		require.NoError(t, err)
		keys = append(keys, object.Key)
	}
	return keys
}

func (f folderInStore) read(t *testing.T, key string) string {
	t.Helper()
	object, err := f.Get(t.Context(), key)
	require.NoError(t, err)
	defer object.Close()
	content, err := io.ReadAll(object)
	require.NoError(t, err)
	return string(content)
}

func (f folderInStore) write(t *testing.T, key, content string) {
	t.Helper()
	require.NoError(t, f.Put(t.Context(), key, strings.NewReader(content), bucket.PutOptions{}))
}

// listed returns the IDs of the whole backups.
func (f folderInStore) listed(t *testing.T) (ids []string) {
	t.Helper()
	backups, err := List(t.Context(), f)
	require.NoError(t, err)
	for _, backup := range backups.Whole {
		ids = append(ids, backup.ID)
	}
	return ids
}

// database is a primary that archives into a folder. It has the table here, and the table there in a tablespace.
type database struct {
	*pgtest.Pod
	store folderInStore
	bin   string
}

func newDatabase(t *testing.T, bin string, parameters map[string]string) database {
	t.Helper()
	// The store is made first, so that it is still there when PostgreSQL archives its last segment.
	d := database{store: newFolder(t), Pod: pgtest.NewPod(t), bin: bin}
	d.Env = []string{"PATH=" + bin + ":/usr/bin:/bin"}
	d.Spec.Bootstrap.InitDB.WalSegmentSize = 1
	d.WriteInput()
	require.Zero(t, d.Do("init"), d.Log())
	d.Spec.PostgreSQL.Parameters = map[string]string{
		"archive_mode":    "on",
		"archive_command": "test ! -e " + d.Path("no-archive") + " && " + d.store.server.ArchiveCommand(serverName),
		"restore_command": d.store.server.RestoreCommand(serverName),
		"autovacuum":      "off",
		"fsync":           "off",
		"wal_keep_size":   "64MB",
	}
	maps.Copy(d.Spec.PostgreSQL.Parameters, parameters)
	start(t, d.Pod)
	d.Mount("/space")
	execute(t, d.Pod, fmt.Sprintf(`CREATE TABLESPACE "%s" LOCATION '%s'`, tablespaceName, d.Path("space")),
		"CREATE TABLE public.here AS SELECT generate_series(1, 50000) n",
		`CREATE TABLE public.there TABLESPACE "`+tablespaceName+`" AS SELECT generate_series(1, 50000) n`)
	return d
}

func start(t *testing.T, p *pgtest.Pod) {
	t.Helper()
	p.WriteInput()
	p.Start("serve")
	hasSettled := func() bool { return p.HasExited() || p.Execute(t.Context()) == nil }
	require.Eventually(t, hasSettled, pgtest.Patience, 20*time.Millisecond)
	require.False(t, p.HasExited(), "PostgreSQL does not start")
}

func execute(t *testing.T, p *pgtest.Pod, statements ...string) {
	t.Helper()
	require.NoError(t, p.Execute(t.Context(), statements...))
}

func awaitTrue(t *testing.T, p *pgtest.Pod, query string) {
	t.Helper()
	require.Eventually(t, func() bool { return p.Value(query) == "t" }, pgtest.Patience, 20*time.Millisecond)
}

func connInfo(p *pgtest.Pod) string {
	return fmt.Sprintf("host=%s port=%d user=postgres dbname=postgres", p.Path(contract.SocketDir), p.PostgresPort)
}

// content describes the rows of both tables.
func content(p *pgtest.Pod) string {
	return p.Value("SELECT (SELECT (count(*), sum(n)) FROM public.here)::text || " +
		"(SELECT (count(*), sum(n)) FROM public.there)::text")
}

// newReplica returns one that streams from the database.
func (d database) newReplica(t *testing.T, serial int) *pgtest.Pod {
	t.Helper()
	replica := d.SiblingIn(t, serial)
	replica.Mount("/space")
	clone := exec.Command(d.bin+"/pg_basebackup", "--dbname", connInfo(d.Pod), "--checkpoint=fast", "--no-sync",
		"--write-recovery-conf", "--pgdata", replica.Path(contract.DataDir),
		"--tablespace-mapping", d.Path("space")+"="+replica.Path("space"))
	output, err := testproc.Unprivileged(clone).CombinedOutput()
	require.NoError(t, err, "%s", output)
	start(t, replica)
	return replica
}

func (d database) settings() Settings { return Settings{Bucket: d.store, ImmediateCheckpoint: true} }

func (d database) request() protocol.Take {
	return protocol.Take{Name: "nightly", Source: connInfo(d.Pod), Patience: pgtest.Patience}
}

func ignore(protocol.Progress) {}

func take(t *testing.T, settings Settings, request protocol.Take) protocol.Taken {
	t.Helper()
	taken, err := Take(t.Context(), settings, request, ignore)
	require.NoError(t, err)
	return taken
}

func restoreInto(p *pgtest.Pod, id string) protocol.Restore {
	tablespaces := map[string]string{tablespaceName: p.Path("space")}
	return protocol.Restore{ID: id, DataDir: p.Path(contract.DataDir), Tablespaces: tablespaces}
}

// recovered returns the content of a backup at its own end.
func (d database) recovered(t *testing.T, id string) string {
	t.Helper()
	p := d.SiblingIn(t, 9)
	require.NoError(t, Restore(t.Context(), d.store, restoreInto(p, id), ignore))
	return d.recoveredIn(t, p)
}

func (d database) recoveredIn(t *testing.T, p *pgtest.Pod) string {
	t.Helper()
	require.NoFileExists(t, p.Path(contract.DataDir, "standby.signal"))
	require.NoError(t, os.WriteFile(p.Path(contract.DataDir, "recovery.signal"), nil, 0o600))
	for _, dir := range []string{p.Path(contract.DataDir), p.Path("space")} {
		handOver := func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.Type() == fs.ModeSymlink {
				return err
			}
			return testproc.HandOver(path)
		}
		require.NoError(t, filepath.WalkDir(dir, handOver))
	}
	p.Spec.PostgreSQL.Parameters = map[string]string{
		"restore_command":        d.store.server.RestoreCommand(serverName),
		"recovery_target":        "immediate",
		"recovery_target_action": "promote",
		"fsync":                  "off",
		// barman-cloud has stored the source's configuration.
		"archive_mode": "off",
	}
	start(t, p)
	defer p.Stop()
	awaitTrue(t, p, "SELECT NOT pg_is_in_recovery()")
	return content(p)
}

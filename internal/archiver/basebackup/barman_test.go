package basebackup

import (
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/archiver/bucket"
	"github.com/statehook/statehook/internal/archiver/codec"
	"github.com/statehook/statehook/internal/archiver/protocol"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/testing/sqltest"
)

// barmanCloud is an installation of the real programs.
type barmanCloud struct {
	python string
	store  folderInStore
}

func (b barmanCloud) run(t *testing.T, program string, options []string, operands ...string) []byte {
	t.Helper()
	spec := b.store.server.Spec
	arguments := slices.Concat(options, []string{"--endpoint-url", spec.EndpointURL, spec.DestinationPath, serverName})
	module := "barman.clients.cloud_" + strings.ReplaceAll(program, "-", "_")
	cmd := exec.CommandContext(t.Context(), b.python, slices.Concat([]string{"-m", module}, arguments, operands)...)
	cmd.Env = []string{
		"PATH=/usr/bin:/bin", "AWS_ACCESS_KEY_ID=any", "AWS_SECRET_ACCESS_KEY=any", "AWS_EC2_METADATA_DISABLED=true",
		"AWS_REQUEST_CHECKSUM_CALCULATION=when_required", "AWS_RESPONSE_CHECKSUM_VALIDATION=when_required",
	}
	var complaints strings.Builder
	cmd.Stderr = &complaints
	output, err := cmd.Output()
	require.NoError(t, err, complaints.String())
	assert.NotContains(t, complaints.String(), "Unable to open")
	return output
}

func (b barmanCloud) listed(t *testing.T) (ids []string) {
	t.Helper()
	var list struct {
		Backups []struct {
			ID     string `json:"backup_id"`
			Status string `json:"status"`
		} `json:"backups_list"`
	}
	require.NoError(t, json.Unmarshal(b.run(t, "backup-list", []string{"--format=json"}), &list))
	for _, backup := range list.Backups {
		assert.Equal(t, statusDone, backup.Status)
		ids = append(ids, backup.ID)
	}
	return ids
}

var endTimeLine = regexp.MustCompile(`(?m)^end_time=.*$`)

// age makes a backup end so many days ago.
func (f folderInStore) age(t *testing.T, id string, days int) {
	t.Helper()
	key := fullPrefix + id + "/" + infoName
	line := "end_time=" + time.Now().AddDate(0, 0, -days).Format(timeLayout)
	f.write(t, key, endTimeLine.ReplaceAllString(f.read(t, key), line))
}

func TestBarmanCloudAndTheArchiverUseEachOthersBackups(t *testing.T) {
	cache := cmp.Or(os.Getenv("STATEHOOK_CACHE"), filepath.Join(os.Getenv("HOME"), ".cache", "statehook"))
	for tool, test := range map[string]struct {
		python      string
		compression codec.Codec
	}{
		"barman":        {"/usr/bin/python3", codec.Gzip},
		"barman-newest": {filepath.Join(cache, "tools/barman-newest/bin/python3"), codec.LZ4},
	} {
		t.Run(tool, func(t *testing.T) {
			if _, err := os.Stat(test.python); err != nil {
				t.Skipf("%v; run: hack/install %s", err, tool)
			}
			d := newDatabase(t, sqltest.PostgresBin(t), nil)
			testBothWays(t, d, barmanCloud{python: test.python, store: d.store}, test.compression)
		})
	}
}

func testBothWays(t *testing.T, d database, barman barmanCloud, compression codec.Codec) {
	t.Helper()
	// The limit is one of the compressed size.
	barman.run(t, "backup", []string{
		"--dbname", connInfo(d.Pod), "--immediate-checkpoint", "--" + string(compression), "--max-archive-size=1MB",
	})
	theirs := d.store.listed(t)[0]
	assert.Contains(t, d.store.keys(t, fullPrefix), fullPrefix+theirs+"/data_0001.tar"+compression.Suffix())
	awaitTrue(t, d.Pod, "SELECT count(*) = 0 FROM pg_ls_archive_statusdir() WHERE name LIKE '%.ready'")
	assert.Equal(t, content(d.Pod), d.recovered(t, theirs))

	settings := d.settings()
	settings.Compression = compression
	settings.PartBytes = 16 << 20
	older := take(t, settings, d.request()).Backup
	execute(t, d.Pod, "DELETE FROM public.there WHERE n < 10")
	newer := take(t, settings, d.request()).Backup
	// barman-cloud is to see neither a backup that runs nor an incremental one.
	require.NoError(t, putMarker(t.Context(), d.store, "22000101T000000", bucket.PutOptions{}))
	sketch{id: "22000102T000000", parent: newer.ID}.write(t, d.store)
	assert.Equal(t, []string{theirs, older.ID, newer.ID}, barman.listed(t))
	assert.Contains(t, string(barman.run(t, "backup-show", nil, newer.ID)), newer.EndWAL)
	require.NoError(t, d.store.Delete(t.Context(), d.store.keys(t, incrementalPrefix)...))
	p := d.Sibling(8)
	barman.run(t, "restore", []string{"--tablespace", tablespaceName + ":" + p.Path("space")},
		newer.ID, p.Path(contract.DataDir))
	dataDir, err := os.Stat(p.Path(contract.DataDir))
	require.NoError(t, err)
	assert.EqualValues(t, 0o700, dataDir.Mode().Perm())
	assert.Equal(t, content(d.Pod), d.recoveredIn(t, p))

	t.Log("Each prunes the other's, and the archiver respects a request to keep")
	d.store.age(t, theirs, 9)
	d.store.age(t, older.ID, 8)
	d.store.age(t, newer.ID, 7)
	barman.run(t, "backup-keep", []string{"--target=standalone"}, older.ID)
	window := protocol.Prune{Since: time.Now().AddDate(0, 0, -1), Timeline: 1}
	require.NoError(t, Prune(t.Context(), d.store, bucket.PutOptions{}, window))
	assert.Equal(t, []string{older.ID, newer.ID}, d.store.listed(t))
	assert.Empty(t, d.store.keys(t, fullPrefix+theirs))
	require.NoError(t, d.store.Delete(t.Context(), fullPrefix+older.ID+"/"+keepName))
	barman.run(t, "backup-delete", []string{"--retention-policy=RECOVERY WINDOW OF 1 DAYS"})
	assert.Equal(t, []string{newer.ID}, d.store.listed(t))
	assert.False(t, d.store.server.HasWAL(serverName, older.BeginWAL))
	assert.True(t, d.store.server.HasWAL(serverName, newer.BeginWAL))
}

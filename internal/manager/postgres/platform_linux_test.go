package postgres

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/testing/sqltest"
)

// stranger is a user as OpenShift assigns them, of which no /etc/passwd knows.
const stranger = 1000680000

// container runs PostgreSQL's programs as the stranger, with an /etc/passwd of its own.
type container struct {
	layout       Layout
	bin, dataDir string
	passwd       string
}

func forEachVersion(t *testing.T, test func(t *testing.T, c container)) {
	t.Helper()
	if err := exec.CommandContext(t.Context(), "unshare", "--mount", "true").Run(); err != nil {
		t.Skip("this needs root, and a mount namespace: ", err)
	}
	versions := map[string]func(testing.TB) string{"system": sqltest.PostgresBin, "oldest": sqltest.OldestPostgresBin}
	for name, bin := range versions {
		t.Run(name, func(t *testing.T) { test(t, newContainer(t, bin(t))) })
	}
}

func newContainer(t *testing.T, bin string) container {
	t.Helper()
	root, err := os.MkdirTemp("", "container-") //nolint:usetesting // Another user cannot enter a TempDir.
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(root)) })
	require.NoError(t, os.Chmod(root, 0o755))

	layout := Layout{Root: root, PostgresPort: contract.PostgresPort}
	c := container{layout: layout, bin: bin, dataDir: layout.Path(contract.DataDir), passwd: layout.Path("passwd")}
	require.NoError(t, os.MkdirAll(layout.Path(contract.DataMount), 0o755))
	require.NoError(t, os.Chown(layout.Path(contract.DataMount), stranger, stranger))
	require.NoError(t, os.WriteFile(c.passwd, Passwd(stranger, stranger), 0o644))
	return c
}

// arguments are those of unshare.
func (c container) arguments(program string, arguments ...string) []string {
	script := fmt.Sprintf(`mount --bind -o ro "$0" /etc/passwd && cd / && `+
		`exec setpriv --reuid %[1]d --regid %[1]d --clear-groups env -i "$@"`, stranger)
	return append([]string{"--mount", "sh", "-c", script, c.passwd, filepath.Join(c.bin, program)}, arguments...)
}

func (c container) run(t *testing.T, program string, arguments ...string) (string, error) {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), "unshare", c.arguments(program, arguments...)...).CombinedOutput()
	return strings.TrimSpace(string(output)), err
}

func (c container) initdb(t *testing.T) error {
	t.Helper()
	arguments := c.arguments("initdb", "--pgdata", c.dataDir, "--username", Superuser, "--auth=peer", "--no-sync")
	return RunWithoutHugePages(t.Context(), "unshare", arguments...)
}

func TestPostgresRunsAsAUserThatTheImageLacks(t *testing.T) {
	forEachVersion(t, func(t *testing.T, c container) {
		t.Helper()
		asInTheImage := c
		asInTheImage.passwd = "/etc/passwd"
		require.ErrorContains(t, asInTheImage.initdb(t), "could not look up effective user ID")
		require.NoError(t, c.initdb(t))

		t.Log("The single-user mode, which comes before a rewind, needs the entry too")
		_, err := asInTheImage.run(t, "postgres", "--single", "-D", c.dataDir, "template1")
		require.Error(t, err)
		output, err := c.run(t, "postgres", "--single", "-D", c.dataDir, "template1")
		require.NoError(t, err, output)

		t.Log("psql logs in by the name of its user, and the server believes it")
		socketDir := c.layout.Path(contract.DataMount)
		output, err = c.run(t, "pg_ctl", "start", "-D", c.dataDir, "-l", socketDir+"/log", "-o", "-h '' -k "+socketDir)
		require.NoError(t, err, output)
		output, err = c.run(t, "psql", "-XAt", "-h", socketDir, "-c", "SELECT current_user")
		require.NoError(t, err)
		assert.Equal(t, Superuser, output)
		output, err = c.run(t, "pg_ctl", "stop", "-D", c.dataDir, "-m", "immediate")
		require.NoError(t, err, output)

		t.Log("Another user is told whose the data is")
		assert.ErrorContains(t, c.layout.RequireOwnData(), "postgresUID "+strconv.Itoa(stranger))
	})
}

func TestOwnOrAbsentDataIsAccepted(t *testing.T) {
	layout := Layout{Root: t.TempDir()}
	require.NoError(t, layout.RequireOwnData())
	require.NoError(t, os.MkdirAll(layout.Path(contract.DataDir), 0o700))
	require.NoError(t, layout.RequireOwnData())
}

func TestInitdbAndItsServersGetNoHugePages(t *testing.T) {
	forEachVersion(t, func(t *testing.T, c container) {
		t.Helper()
		require.NoError(t, c.initdb(t))
		config, err := os.ReadFile(c.dataDir + "/postgresql.conf")
		require.NoError(t, err)
		assert.Contains(t, string(config), "\nshared_buffers = 128MB", "initdb's trial servers must have run")
		assert.NotContains(t, string(config), "\nhuge_pages", "an instance may have huge pages")

		// A node without huge pages has another answer, which is ENOMEM.
		const denied = "could not map anonymous shared memory: Operation not permitted"
		insist := c.arguments("postgres", "--single", "-D", c.dataDir, "-c", "huge_pages=on", "template1")
		require.ErrorContains(t, RunWithoutHugePages(t.Context(), "unshare", insist...), denied)
		assert.NotContains(t, fmt.Sprint(RunProgram(t.Context(), "unshare", insist...)), denied,
			"other programs are not affected")
	})
}

func TestTheThreadThatRanInitdbDoesNotEnd(t *testing.T) {
	if _, err := os.Stat("/proc/thread-self/children"); err != nil {
		t.Skip("the kernel does not list a thread's children")
	}
	// The main thread never ends anyway, and only one of these runs can get it.
	for range 2 {
		noted := filepath.Join(t.TempDir(), "thread")
		const noteThread = `grep -lw $$ /proc/$PPID/task/*/children > "$0"`
		require.NoError(t, RunWithoutHugePages(t.Context(), "sh", "-c", noteThread, noted))
		thread, err := os.ReadFile(noted)
		require.NoError(t, err)
		assert.Never(t, func() bool {
			_, err := os.Stat(strings.TrimSpace(string(thread)))
			return err != nil
		}, 200*time.Millisecond, 20*time.Millisecond)
	}
}

func TestAServerKeepsToTheHugePagesOfItsContainer(t *testing.T) {
	forEachVersion(t, func(t *testing.T, c container) {
		t.Helper()
		require.NoError(t, c.initdb(t))
		for _, test := range []struct {
			allowed, user string
			isJob         bool
			want          string
		}{
			{allowed: contract.NoHugePages, want: "off"},
			{allowed: contract.NoHugePages, user: "on", want: "on"},
			{allowed: contract.NoHugePages, user: "on", isJob: true, want: "off"},
			{allowed: defaultHugePageSize(), want: "try"},
			{allowed: defaultHugePageSize(), user: "on", isJob: true, want: "on"},
			{allowed: "", want: "try"},
		} {
			t.Setenv(contract.EnvHugePages, test.allowed)
			var config Config
			if test.user != "" {
				config.Parameters = map[string]string{"Huge_Pages": test.user}
			}
			server := &Server{Layout: c.layout, DataDir: c.dataDir, Private: test.isJob}
			require.NoError(t, server.WriteConfig(config))
			require.NoError(t, os.Chmod(c.layout.Path(contract.ScratchMount), 0o755))
			require.NoError(t, os.Chown(server.configFile(), stranger, stranger))

			output, err := c.run(t, "postgres", append([]string{"-C", "huge_pages"}, server.Arguments()...)...)
			require.NoError(t, err, output)
			assert.Equal(t, test.want, output, "%+v", test)
		}
	})
}

func TestHugePagesOfAnotherSizeAreAskedForByName(t *testing.T) {
	const usual, large = "2048kB", "1048576kB"
	assert.Equal(t, map[string]string{"huge_page_size": large}, chooseHugePages(large, usual, 14))
	assert.Equal(t, map[string]string{"huge_pages": "off"}, chooseHugePages(large, usual, 13))
	assert.Empty(t, chooseHugePages(large+" "+usual, usual, 13))
	assert.Empty(t, chooseHugePages(large, large, 17))
}

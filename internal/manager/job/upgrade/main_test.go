package upgrade

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"maps"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/chore"
	"github.com/statehook/statehook/internal/manager/chore/replication"
	"github.com/statehook/statehook/internal/manager/disk"
	"github.com/statehook/statehook/internal/manager/job"
	"github.com/statehook/statehook/internal/manager/job/bootstrap"
	"github.com/statehook/statehook/internal/manager/job/bootstrap/source"
	"github.com/statehook/statehook/internal/manager/job/upgrade/handover"
	"github.com/statehook/statehook/internal/manager/postgres"
	"github.com/statehook/statehook/internal/testing/pgtest"
	"github.com/statehook/statehook/internal/testing/sqltest"
)

// These files in the Job's Pod stand for the API server.
const (
	jobReportFile     = contract.ScratchMount + "/job-report"
	primaryReportFile = contract.ScratchMount + "/primary-report"
)

func TestMain(m *testing.M) {
	pgtest.Main(m, map[string]pgtest.Command{
		"init": bootstrap.Init,
		"join": func(ctx context.Context, layout postgres.Layout) error {
			return bootstrap.Join(ctx, layout, source.Primary{Service: "127.0.0.1"})
		},
		"hand-over": func(ctx context.Context, layout postgres.Layout) error {
			return handover.Give(ctx, layout.Path(contract.OldPostgresMount))
		},
		"upgrade": runJob,
		"serve":   runServer,
	})
}

func runJob(ctx context.Context, layout postgres.Layout) error {
	var work contract.Upgrade
	if err := json.Unmarshal([]byte(os.Getenv(contract.EnvUpgrade)), &work); err != nil {
		return err
	}
	ctx = job.WithAnnotator(ctx, func(_ context.Context, _, value string) error {
		return disk.Write(layout.Path(jobReportFile), []byte(value))
	})
	err := Run(ctx, layout, work, func(context.Context, string) (contract.Report, error) {
		report, _ := os.ReadFile(layout.Path(primaryReportFile))
		return contract.ReadReport(map[string]string{contract.ReportAnnotation: string(report)}), nil
	})
	if errors.As(err, &contract.HopelessError{}) {
		slog.Error(err.Error())
		os.Exit(contract.ExitHopeless)
	}
	return err
}

func runServer(ctx context.Context, layout postgres.Layout) error {
	input, err := layout.ReadInput()
	if err != nil {
		return err
	}
	config := postgres.UserConfig(&input.Spec)
	config.Defaults = map[string]string{"wal_keep_size": "64MB", "max_prepared_transactions": "2", "fsync": "off"}
	server := &postgres.Server{Layout: layout, DataDir: layout.Path(contract.DataDir)}
	if err := server.Start(context.WithoutCancel(ctx), config); err != nil {
		return err
	}
	<-ctx.Done()
	return server.Stop()
}

// image is the directory of a PostgreSQL's programs.
type image string

// The machine's own version lies between the other two.
func oldest(t *testing.T) image { t.Helper(); return image(sqltest.OldestPostgresBin(t)) }
func middle(t *testing.T) image { t.Helper(); return image(sqltest.PostgresBin(t)) }
func newest(t *testing.T) image { t.Helper(); return image(sqltest.NewestPostgresBin(t)) }

func (i image) env() []string { return []string{"PATH=" + string(i) + ":/usr/bin:/bin"} }

func (i image) major(t *testing.T) int {
	t.Helper()
	found, err := handover.Describe(t.Context(), string(i)+"/postgres")
	require.NoError(t, err)
	return found.Major
}

// primary is a running instance.
type primary struct {
	*pgtest.Pod
	image image
}

// newPrimary has a tablespace and a WAL volume.
func newPrimary(t *testing.T, from image, change func(*v1alpha1.InitDB)) primary {
	t.Helper()
	p := primary{Pod: pgtest.NewPod(t), image: from}
	p.Env = from.env()
	p.Spec.Bootstrap.InitDB.WalSegmentSize = 1
	if change != nil {
		change(p.Spec.Bootstrap.InitDB)
	}
	p.Mount(contract.WALMount, contract.TablespaceMount("cold")+"/data")
	p.WriteInput()
	require.Zero(t, p.Do("init"), p.Log())
	p.serve(t)
	p.rows(t, "CREATE TABLESPACE cold LOCATION '"+p.TablespaceDir("cold")+"'",
		"CREATE TABLE kept (n serial PRIMARY KEY, word text) TABLESPACE cold",
		"INSERT INTO kept (word) SELECT md5(n::text) FROM generate_series(1, 1000) n")
	return p
}

// serve starts PostgreSQL, and does to a primary what its manager would.
func (p primary) serve(t *testing.T) {
	t.Helper()
	p.WriteInput()
	p.Start("serve")
	await(t, func() bool { return p.HasExited() || p.Execute(t.Context()) == nil })
	require.False(t, p.HasExited(), p.Log())
	if p.Value("SELECT pg_is_in_recovery()") == "t" {
		return
	}
	require.NoError(t, replication.Slots{Layout: p.Layout}.KeepFor(t.Context(), contract.Plan{}))
	input, err := p.ReadInput()
	require.NoError(t, err)
	for _, one := range chore.All(p.Layout) {
		if name := one.Schedule().Name; name == "setting the passwords" || name == "preparing the databases" {
			require.NoError(t, one.Do(t.Context(), chore.State{Input: input}).Problem)
		}
	}
}

// rows runs statements in the application's database.
func (p primary) rows(t *testing.T, statements ...string) [][]string {
	t.Helper()
	rows, err := p.Session(t.Context(), pgtest.AppName, map[string]string{"search_path": "public"}, statements...)
	require.NoError(t, err)
	return rows
}

func (p primary) value(t *testing.T, statements ...string) string {
	t.Helper()
	return p.rows(t, statements...)[0][0]
}

// shutDown returns the final checkpoint.
func (p primary) shutDown(t *testing.T) contract.FinalCheckpoint {
	t.Helper()
	p.Stop()
	control, err := postgres.ReadControlWith(t.Context(), string(p.image)+"/pg_controldata", p.Path(contract.DataDir))
	require.NoError(t, err)
	require.True(t, control.Clean())
	return contract.FinalCheckpoint{Timeline: control.Timeline(), LSN: control.Checkpoint()}
}

// staged is the Pod of the Job, and afterwards the new primary.
type staged struct{ primary }

// stage runs the init container. mount is for volumes that are real disks.
func (p primary) stage(t *testing.T, to image, mount ...func(*pgtest.Pod)) staged {
	t.Helper()
	from, major := p.image.major(t), to.major(t)
	if from >= major {
		t.Skipf("there is no upgrade from %d to %d", from, major)
	}
	s := staged{primary{Pod: p.SiblingIn(t, 101), image: to}}
	s.Files = maps.Clone(p.Files)
	s.Plan.Staged = &contract.Plan{Generation: contract.Generation{Number: 1, IsStaged: true}}
	s.Mount(contract.WALMount, contract.TablespaceMount("cold"), contract.OldPostgresMount)
	for _, change := range mount {
		change(s.Pod)
	}
	require.Zero(t, s.Do("hand-over"), s.Log())

	work, err := json.Marshal(contract.Upgrade{From: from, To: major, Primary: p.Host})
	require.NoError(t, err)
	s.Env = append(to.env(), contract.EnvUpgrade+"="+string(work))
	s.WriteInput()
	return s
}

// claimOldImageHas changes what the init container has found out, for a machine that has only one of each library.
func (s staged) claimOldImageHas(t *testing.T, key, version string) {
	t.Helper()
	const file = contract.OldPostgresMount + "/manifest.json"
	content, err := os.ReadFile(s.Path(file))
	require.NoError(t, err)
	// Of two equal keys, the later one counts.
	s.Write(file, []byte(strings.TrimSuffix(string(content), "}")+`,"`+key+`":"`+version+`"}`))
}

func (s staged) report() contract.UpgradeJobReport {
	report, _ := os.ReadFile(s.Path(jobReportFile))
	return contract.ReadUpgradeJobReport(map[string]string{contract.UpgradeAnnotation: string(report)})
}

// check starts the Job, and waits until it is ready for the downtime.
func (s staged) check(t *testing.T) {
	t.Helper()
	s.Start("upgrade")
	await(t, func() bool { return s.HasExited() || s.report().Checked })
	require.False(t, s.HasExited())
}

// announce does what the primary's manager does once it has shut down for a generation.
func (s staged) announce(generation int, final contract.FinalCheckpoint) {
	answer := contract.UpgradeReport{Obeys: contract.UpgradePlan{Generation: generation, Primary: "pg-1"}, Final: final}
	s.Write(primaryReportFile, []byte(contract.Report{Upgrade: answer}.String()))
}

// cutOver ends with the upgraded data serving.
func (s staged) cutOver(t *testing.T, from primary) {
	t.Helper()
	final := from.shutDown(t)
	s.announce(1, final)
	require.Zero(t, s.Wait())
	require.Equal(t, final, s.report().Upgraded)
	s.serve(t)
}

// failure is the Job's termination message. There must be nothing that an instance would start on.
func (s staged) failure(t *testing.T, exitCode int) string {
	t.Helper()
	require.Equal(t, exitCode, s.Wait())
	require.NoDirExists(t, s.Path(contract.DataDir))
	require.False(t, s.report().Upgraded.IsKnown())
	log := s.Log()
	var last struct{ Msg string }
	require.NoError(t, json.Unmarshal([]byte(log[strings.LastIndex(log, "\n")+1:]), &last))
	t.Log(last.Msg)
	return last.Msg
}

// awaitStreaming waits until a standby has all that the primary has written.
func (p primary) awaitStreaming(t *testing.T, standby string) {
	t.Helper()
	written := wal.ParseLSN(p.Value("SELECT pg_current_wal_flush_lsn()"))
	query := "SELECT max(replay_lsn) FROM pg_stat_replication WHERE application_name = '" + standby + "'"
	await(t, func() bool { return wal.ParseLSN(p.Value(query)) >= written })
}

func await(t *testing.T, isDone func() bool) {
	t.Helper()
	require.Eventually(t, isDone, pgtest.Patience, 20*time.Millisecond)
}

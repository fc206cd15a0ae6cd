//go:build e2e

package pods

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/e2e/kube"
	mc "github.com/statehook/statehook/metacontroller"
)

type servingFigures struct {
	ready, deletedPod, switchover, lostMachine time.Duration
	managerKiB                                 int
	// latencyMillis is that of one of pgbench's transactions.
	latencyMillis float64
}

var servingRows = []comparison[servingFigures]{
	{"Three instances Ready, s", 0.22, func(f servingFigures) float64 { return f.ready.Seconds() }},
	{"A manager's memory, MiB", 0.42, func(f servingFigures) float64 { return float64(f.managerKiB) / 1024 }},
	{"A transaction of pgbench, ms", 0, func(f servingFigures) float64 { return f.latencyMillis }},
	{"No writes in a switchover, s", 0, func(f servingFigures) float64 { return f.switchover.Seconds() }},
	{"Writes resume after a deletion, s", 0.5, func(f servingFigures) float64 { return f.deletedPod.Seconds() }},
	{"Writes resume after a silent loss, s", 0, func(f servingFigures) float64 { return f.lostMachine.Seconds() }},
}

// servingTrial is one operator's turn with a Cluster of three instances. Both get the same manifest and client.
type servingTrial struct {
	t        *testing.T
	c        *kube.Client
	operator operator
	uri      string
}

func runServingTrial(t *testing.T, contender operator) (figures servingFigures) {
	t.Helper()
	s := &servingTrial{t: t, c: newNamespace(t, "bench"), operator: contender}
	figures.ready = s.startCluster()
	s.connectClient()
	figures.managerKiB = s.managerKiB()
	figures.latencyMillis = s.runPgbench()

	s.startWriter()
	_, figures.switchover = s.changePrimary(func(string) { contender.askForSwitchover(t, s.c, "pg-2") })
	figures.deletedPod, _ = s.changePrimary(func(primary string) {
		s.c.Kubectl(t, "delete", "pod", primary, "--grace-period=1", "--wait=false")
	})
	figures.lostMachine, _ = s.changePrimary(func(primary string) { vanish(t, s.c, primary) })
	t.Logf("%+v", figures)
	return figures
}

func (s *servingTrial) startCluster(fields ...string) time.Duration {
	fields = append(fields, oneGi, s.operator.ownFields)
	manifest := fmt.Sprintf("---\n{apiVersion: %s, kind: Cluster, metadata: {name: pg}, "+
		"spec: {imageName: %q, instances: 3, %s}}",
		s.operator.apiVersion, image("statehook-postgres:17"), strings.Join(fields, ", "))
	applyOnceAdmitted(s.t, s.c, manifest, "--dry-run=server")
	began := time.Now()
	s.c.Apply(s.t, manifest)
	s.operator.awaitReady(s.t, s.c, "pg")
	return time.Since(began)
}

func (s *servingTrial) connectClient() {
	startClient(s.t, s.c)
	asClient(s.t, s.c, "pg-app", "CREATE TABLE writes ()")
	s.uri = string(kube.Await(s.t, s.c, mc.Secrets, "pg-app").Data["uri"])
}

// managerKiB is the primary's most, while its metrics are scraped once a second.
func (s *servingTrial) managerKiB() (peak int) {
	for range 20 {
		page, err := scrapePod(s.t, s.c, "pg-1")
		require.NoError(s.t, err)
		require.Contains(s.t, page.Types, "cnpg_collector_up")
		peak = max(peak, managerOf(s.c, "pg-1").residentBytes()>>10)
		time.Sleep(time.Second)
	}
	require.Positive(s.t, peak)
	return peak
}

var averageLatency = regexp.MustCompile(`latency average = ([0-9.]+) ms`)

func (s *servingTrial) runPgbench() (latencyMillis float64) {
	s.c.Kubectl(s.t, "exec", "client", "--", "pgbench", "--initialize", "--quiet", "--scale=4", s.uri)
	output := s.c.Kubectl(s.t, "exec", "client", "--", "pgbench", "--client=4", "--time=10", s.uri)
	require.Regexp(s.t, averageLatency, output)
	latencyMillis, err := strconv.ParseFloat(averageLatency.FindStringSubmatch(output)[1], 64)
	require.NoError(s.t, err)
	return latencyMillis
}

// writerScript logs the time and the timeline of each write. timeout ends one that a lost machine never answers.
const writerScript = `
while sleep 0.2; do
  timeline=$(PGCONNECT_TIMEOUT=2 timeout 5 psql -XAtq -d "$0" \
    -c 'INSERT INTO writes DEFAULT VALUES RETURNING left(pg_walfile_name(pg_current_wal_lsn()), 8)') &&
    echo "$(date +%s%N) $timeline"
done >/tmp/writes 2>/dev/null &`

func (s *servingTrial) startWriter() {
	s.c.Kubectl(s.t, "exec", "client", "--", "sh", "-c", writerScript, s.uri)
}

func (s *servingTrial) writes() (acks []ack) {
	for line := range strings.Lines(s.c.Kubectl(s.t, "exec", "client", "--", "cat", "/tmp/writes")) {
		var nanos, timeline int64
		_, err := fmt.Sscanf(line, "%d %x", &nanos, &timeline)
		require.NoError(s.t, err, line)
		acks = append(acks, ack{acked: time.Unix(0, nanos), timeline: timeline})
	}
	return acks
}

// changePrimary returns how long after the strike began the first write was acknowledged by a new primary, and how
// long after the last one of the former.
func (s *servingTrial) changePrimary(strike func(primary string)) (resumed, pause time.Duration) {
	primary := s.awaitSettled()
	before := s.writes()
	require.NotEmpty(s.t, before)
	isLater := func(write ack) bool { return write.timeline > before[len(before)-1].timeline }

	began := time.Now()
	strike(primary)
	kube.Eventually(s.t, func() error {
		// Each look costs the node about as much as a write, so it is rare.
		time.Sleep(3 * time.Second)
		writes := s.writes()
		first := slices.IndexFunc(writes, isLater)
		if first < 0 {
			return fmt.Errorf("no successor of %s has acknowledged a write", primary)
		}
		resumed = writes[first].acked.Sub(began)
		pause = writes[first].acked.Sub(writes[first-1].acked)
		return nil
	})
	return resumed, pause
}

func (s *servingTrial) awaitSettled() (primary string) {
	primary = s.operator.awaitReady(s.t, s.c, "pg").Status.CurrentPrimary
	awaitAnswer(s.t, s.c, primary, "postgres",
		"SELECT count(*) FROM pg_stat_replication WHERE state = 'streaming'", "2")
	for _, name := range []string{"pg-1", "pg-2", "pg-3"} {
		kube.Await(s.t, s.c, mc.Pods, name, mc.PodReady)
	}
	s.operator.awaitReady(s.t, s.c, "pg")
	// kube-proxy delays an update that follows others closely.
	time.Sleep(5 * time.Second)
	return primary
}

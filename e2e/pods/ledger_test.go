//go:build e2e

package pods

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/e2e/kube"
	"github.com/statehook/statehook/internal/manager/flow"
	"github.com/statehook/statehook/internal/manager/postgres"
	mc "github.com/statehook/statehook/metacontroller"
)

const instancePods = "cnpg.io/podRole=instance"

// ack is a row whose commit a server has acknowledged. Each promotion starts a new timeline.
type ack struct {
	id, timeline int64
	sent, acked  time.Time
	viaService   bool
}

// ledger writes numbered rows to the Cluster pg. One client goes through the Service and soon gives up on a
// silent server. Another stays with each Pod and never gives up, so a former primary gets every chance to commit.
type ledger struct {
	c      *kube.Client
	login  *url.Userinfo
	lastID atomic.Int64
	stop   func()
	// lifetime is the test's, which may outlast the subtest that calls start.
	lifetime context.Context

	mutex sync.Mutex
	acks  []ack
}

func startLedger(t *testing.T, c *kube.Client) *ledger {
	t.Helper()
	requireNode(t)
	mustSQL(t, c, primaryOf(t, c, "pg"), "app",
		"CREATE TABLE ledger (id bigint PRIMARY KEY); GRANT ALL ON ledger TO app")
	password := string(kube.Await(t, c, mc.Secrets, "pg-app").Data["password"])
	l := &ledger{c: c, lifetime: t.Context(), stop: func() {}, login: url.UserPassword("app", password)}
	t.Cleanup(func() { l.stop() })
	l.start(t)
	return l
}

// start runs the clients until stop is called. They keep the address that the Service has now.
func (l *ledger) start(t *testing.T) {
	t.Helper()
	service := kube.Await(t, l.c, mc.Services, "pg-rw").Spec.ClusterIP
	ctx, cancel := context.WithCancel(l.lifetime)
	var clients sync.WaitGroup
	clients.Go(func() { l.write(ctx, service, true) })
	clients.Go(func() { l.followPods(ctx, &clients) })
	l.stop = func() {
		cancel()
		clients.Wait()
	}
	l.awaitAck(t, time.Now(), 0)
}

func (l *ledger) followPods(ctx context.Context, clients *sync.WaitGroup) {
	following := map[string]context.CancelFunc{}
	for flow.Pause(ctx, time.Second) == nil {
		pods, err := kube.FindAll(ctx, l.c, mc.Pods, instancePods)
		present := map[string]bool{}
		for _, pod := range pods {
			if address := pod.Status.PodIP; address != "" && following[address] == nil {
				ctx, cancel := context.WithCancel(ctx)
				following[address] = cancel
				clients.Go(func() { l.write(ctx, address, false) })
			}
			present[pod.Status.PodIP] = true
		}
		for address, cancel := range following {
			if err == nil && !present[address] {
				cancel()
				delete(following, address)
			}
		}
	}
}

func (l *ledger) write(ctx context.Context, address string, viaService bool) {
	for flow.Pause(ctx, 50*time.Millisecond) == nil {
		dialing, cancel := context.WithTimeout(ctx, 500*time.Millisecond)
		conn, err := pgconn.Connect(dialing, fmt.Sprintf("postgres://%s@%s/app?sslmode=require", l.login, address))
		cancel()
		for err == nil && !conn.IsClosed() && flow.Pause(ctx, 20*time.Millisecond) == nil {
			if l.insert(ctx, conn, viaService) != nil && viaService {
				break
			}
		}
		if err == nil {
			_ = conn.Close(ctx)
		}
	}
}

func (l *ledger) insert(ctx context.Context, conn *pgconn.PgConn, viaService bool) error {
	if viaService {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, 2*time.Second)
		defer cancel()
	} else if rows, err := postgres.Rows(ctx, conn, "SELECT WHERE pg_is_in_recovery()"); err != nil || len(rows) > 0 {
		return err
	}
	row := ack{id: l.lastID.Add(1), sent: time.Now(), viaService: viaService}
	rows, err := postgres.Rows(ctx, conn,
		fmt.Sprintf("INSERT INTO ledger VALUES (%d) RETURNING left(pg_walfile_name(pg_current_wal_lsn()), 8)", row.id))
	if row.acked = time.Now(); err != nil {
		return err
	}
	row.timeline, err = strconv.ParseInt(rows[0][0], 16, 64)
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.acks = append(l.acks, row)
	return err
}

func (l *ledger) those(match func(ack) bool) []ack {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return slices.DeleteFunc(slices.Clone(l.acks), func(row ack) bool { return !match(row) })
}

// awaitAck returns the first row that was sent through the Service since then, and committed on that
// timeline or a later one.
func (l *ledger) awaitAck(t *testing.T, since time.Time, timeline int64) (first ack) {
	t.Helper()
	kube.Eventually(t, func() error {
		found := l.those(func(row ack) bool {
			return row.viaService && row.sent.After(since) && row.timeline >= timeline
		})
		if len(found) == 0 {
			return fmt.Errorf("no write has been acknowledged on timeline %d", timeline)
		}
		first = found[0]
		return nil
	})
	return first
}

// timeline is that of the primary which takes writes now.
func (l *ledger) timeline(t *testing.T) int64 {
	t.Helper()
	return l.awaitAck(t, time.Now(), 0).timeline
}

// awaitEqual waits until the Cluster is Ready, and all other instances stream from the primary
// and have exactly its rows.
func (l *ledger) awaitEqual(t *testing.T, instances int) {
	t.Helper()
	upTo := l.awaitAck(t, time.Now(), 0).id
	kube.Eventually(t, func() error {
		var answers []string
		for _, pod := range kube.List(t, l.c, mc.Pods, instancePods) {
			answer, err := psql(t, l.c, pod.Name, "app",
				fmt.Sprintf(`SELECT max(id), md5(string_agg(id::text, ' ' ORDER BY id)),
  CASE WHEN pg_is_in_recovery() THEN (SELECT count(*) = 1 FROM pg_stat_wal_receiver WHERE status = 'streaming')
       ELSE (SELECT count(*) = %d FROM pg_stat_replication WHERE state = 'streaming') END
         FROM ledger WHERE id <= %d`, instances-1, upTo))
			if err != nil {
				return err
			}
			answers = append(answers, answer)
		}
		if len(answers) != instances || !strings.HasSuffix(answers[0], "|t") ||
			len(slices.Compact(slices.Clone(answers))) > 1 {
			return errors.New("the instances differ, or do not stream: " + strings.Join(answers, ", "))
		}
		return nil
	})
	l.c.AwaitReady(t, clusters, "pg")
}

// lost returns the acknowledged rows that the primary lacks.
func (l *ledger) lost(t *testing.T) []ack {
	t.Helper()
	acks, stored := l.those(func(ack) bool { return true }), map[string]bool{}
	for id := range strings.FieldsSeq(mustSQL(t, l.c, primaryOf(t, l.c, "pg"), "app", "TABLE ledger")) {
		stored[id] = true
	}
	return slices.DeleteFunc(acks, func(row ack) bool { return stored[strconv.FormatInt(row.id, 10)] })
}

// late returns the rows that a former primary acknowledged, although they were sent after its
// successor's first acknowledgement.
func (l *ledger) late() []ack {
	began := map[int64]time.Time{}
	for _, row := range slices.Backward(l.those(func(ack) bool { return true })) {
		began[row.timeline] = row.acked
	}
	return l.those(func(row ack) bool {
		for timeline, since := range began {
			if timeline > row.timeline && row.sent.After(since) {
				return true
			}
		}
		return false
	})
}

func (l *ledger) requireWhole(t *testing.T) {
	t.Helper()
	require.Empty(t, l.lost(t), "acknowledged rows are lost")
	require.Empty(t, l.late(), "two primaries have acknowledged")
}

// longestPause is the longest time between two acknowledgements.
func (l *ledger) longestPause() (longest time.Duration) {
	acks := l.those(func(ack) bool { return true })
	for i := 1; i < len(acks); i++ {
		longest = max(longest, acks[i].acked.Sub(acks[i-1].acked))
	}
	return longest.Round(time.Millisecond)
}

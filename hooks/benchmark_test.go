package hooks_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/statehook/statehook/internal/service/sqladmin"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/simulator"
)

// settledCall is the last sync of an example's parent. The edits are pairs of old and new text.
func settledCall(b *testing.B, example, parent string, edits ...string) (simulator.Call, mc.Env) {
	b.Helper()
	h, _ := settledWorld(b, strings.NewReplacer(edits...).Replace(exampleText(b, example)))
	keys := h.Parents()
	key := keys[slices.IndexFunc(keys, func(key simulator.Key) bool { return key.String() == parent })]
	h.RequireReady(key)
	call := h.Last(key)
	call.Kind = kindsWith(sqladmin.Pretend{})[key.Kind]
	return call, mc.Env{Now: h.Now, Rand: h.Rand}
}

// BenchmarkSettledSync takes turns with the yardstick, so that both meet the same machine.
func BenchmarkSettledSync(b *testing.B) {
	const rounds, target = 500, 1.3
	for _, tc := range []struct {
		example, parent string
		edits           []string
	}{
		{"cluster.yaml", "Cluster/pg", []string{"spec:\n", "spec:\n  instances: 3\n"}},
		{"backup.yaml", "Backup/snapped", nil},
		{"scheduled-backup.yaml", "ScheduledBackup/nightly", nil},
		{"pooler.yaml", "Pooler/shop-pooler", nil},
		{"database-role.yaml", "DatabaseRole/dante", nil},
		{"logical-replication.yaml", "Publication/orders", nil},
		{"logical-replication.yaml", "Subscription/orders", nil},
		{"database.yaml", "Database/orders", nil},
		{"cinder.yaml", "Cinder/cinder", nil},
		{"cinder.yaml", "CinderBackend/nfs-a", nil},
		{"cinder.yaml", "CinderBackupBackend/backups", nil},
	} {
		b.Run(strings.Split(tc.parent, "/")[0], func(b *testing.B) {
			call, env := settledCall(b, tc.example, tc.parent, tc.edits...)
			var syncing, parsing time.Duration
			for b.Loop() {
				for range 10 {
					syncing += timed(b, rounds/10, func() error {
						_, err := call.Kind.Call(b.Context(), call.Hook, call.Request, env)
						return err
					})
					parsing += timed(b, rounds/10, func() error { return json.Unmarshal(call.Request, new(any)) })
				}
			}
			ratio := syncing.Seconds() / parsing.Seconds()
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(len(call.Request))/1024, "KiB")
			b.ReportMetric(float64(syncing.Microseconds())/float64(rounds*b.N), "µs/sync")
			b.ReportMetric(ratio, "×Unmarshal")
			if ratio > target {
				b.Errorf("a sync takes %.2f times as long as json.Unmarshal, and the target is %v", ratio, target)
			}
		})
	}
}

func timed(b *testing.B, times int, do func() error) time.Duration {
	b.Helper()
	start := time.Now()
	for range times {
		if err := do(); err != nil {
			b.Fatal(err)
		}
	}
	return time.Since(start)
}

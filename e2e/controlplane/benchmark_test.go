//go:build e2e

package controlplane

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/statehook/statehook/metacontroller/simulator"
)

// The targets are for a fleet of this size.
const (
	targetParents           = 1000
	serviceTargetMiB        = 40
	metacontrollerTargetMiB = 155
)

var (
	fleetParents = flag.Int("parents", targetParents, "the size of BenchmarkFleet's fleet, a multiple of 50")
	fleetRate    = flag.Int("rate", 0, "Metacontroller's requests a second in BenchmarkFleet, if not the manual's")
	fleetPprof   = flag.String("pprof", "0", "where Metacontroller serves profiles in BenchmarkFleet; 0 is nowhere")
	fleetGOGC    = flag.String("gogc", "", "Metacontroller's GOGC in BenchmarkFleet, if not the manual's")
)

// BenchmarkScale holds one large fleet, which takes minutes to build, to the targets.
// Each fleet has its own control plane.
func BenchmarkScale(b *testing.B) {
	const factor = 10
	var short time.Duration
	b.Run(fmt.Sprint(targetParents/factor), func(b *testing.B) {
		for b.Loop() {
			short = measureConvergence(b, startFleet(b, targetParents/factor, settings{}))
		}
	})
	b.Run(fmt.Sprint(targetParents), func(b *testing.B) {
		require.NotZero(b, short, "the small fleet is the yardstick")
		for b.Loop() {
			f := startFleet(b, targetParents, settings{})
			long := measureConvergence(b, f)
			free := headStart(b)
			growth := (long + free).Seconds() / (short + free).Seconds()
			report(b, growth, "growth")
			// The rate limit makes the time all but exactly linear, so without a margin the noise would decide.
			const noise = 1.05
			assert.LessOrEqual(b, growth, noise*factor, "from %v to %v is worse than linear", short, long)

			measureRest(b, f)
			measureEdits(b, f)
			service, metacontroller := measurePeaks(b, f)
			assert.LessOrEqual(b, service, float64(serviceTargetMiB), "the service's peak in MiB")
			assert.LessOrEqual(b, metacontroller, float64(metacontrollerTargetMiB), "Metacontroller's peak in MiB")
			measureCaches(b, f)
		}
	})
}

// BenchmarkFleet measures a fleet of any size, or one under other settings. Its only target is no write at rest.
func BenchmarkFleet(b *testing.B) {
	with := settings{metacontrollerFlags: []string{"--pprof-address=" + *fleetPprof}}
	if *fleetRate > 0 {
		with.metacontrollerFlags = append(with.metacontrollerFlags,
			fmt.Sprint("--client-go-qps=", *fleetRate), fmt.Sprint("--client-go-burst=", *fleetRate))
	}
	if *fleetGOGC != "" {
		with.metacontrollerEnv = []string{"GOGC=" + *fleetGOGC}
	}
	for b.Loop() {
		f := startFleet(b, *fleetParents, with)
		measureConvergence(b, f)
		measureRest(b, f)
		measurePeaks(b, f)
		measureCaches(b, f)
	}
}

// headStart is the time that each fleet saves because Metacontroller's first requests are not throttled.
func headStart(b *testing.B) time.Duration {
	b.Helper()
	values := manualsValues(b)
	burst, rate := values.number(b, "--client-go-burst"), values.number(b, "--client-go-qps")
	return time.Duration(burst) * time.Second / time.Duration(rate)
}

// report also logs the figure, because a benchmark that misses a target prints no metrics.
func report(b *testing.B, value float64, unit string) {
	b.Helper()
	b.ReportMetric(value, unit)
	b.Logf("%.1f %s", value, unit)
}

// measureConvergence returns the time until every parent was Ready. The counts go on until the writes end.
func measureConvergence(b *testing.B, f *fleet) time.Duration {
	b.Helper()
	before := cpuSeconds(b, f.metacontroller.Process)
	took := f.converge(b)
	b.ReportMetric(0, "ns/op")
	report(b, took.Seconds(), "converge-s")
	f.awaitNoWrites(b)
	report(b, float64(len(f.audit.Requests(b)))/float64(len(f.parents())), "requests/parent")
	report(b, cpuSeconds(b, f.metacontroller.Process)-before, "metacontroller-cpu-s")
	report(b, cpuSeconds(b, f.service), "cpu-s")
	return took
}

// measureRest watches one period of the Databases. The other kinds have a period of ten minutes, so
// it then has every parent synced.
func measureRest(b *testing.B, f *fleet) {
	b.Helper()
	start, before := time.Now(), cpuSeconds(b, f.metacontroller.Process)
	time.Sleep(databaseResync + lull)
	report(b, residentMiB(b, f.service), "rest-MiB")
	report(b, residentMiB(b, f.metacontroller.Process), "metacontroller-rest-MiB")
	report(b, f.metacontroller.metric(b, "go_gc_heap_live_bytes")/mebibyte, "metacontroller-live-MiB")
	report(b, cpuSeconds(b, f.metacontroller.Process)-before, "metacontroller-rest-cpu-s")
	report(b, float64(len(f.requestsSince(b, start))), "requests-at-rest")

	// Such a burst sets the service's peak, and its height varies with the scheduling.
	for range 5 {
		f.resyncAll(b)
	}
	var writes []string
	for _, request := range f.requestsSince(b, start) {
		if request.IsWrite() {
			writes = append(writes, request.Verb+" "+request.Object())
		}
	}
	report(b, float64(len(writes)), "writes-at-rest")
	assert.Empty(b, writes, "writes at rest")
}

func measureEdits(b *testing.B, f *fleet) {
	b.Helper()
	tenant := f.tenants[0]
	database := databaseName(tenant, 0)
	strays := 0
	for _, edit := range []struct {
		parent    simulator.Key
		spec      string
		referrers []string
	}{
		{simulator.KeyFor(databases, tenant.Namespace, database), `{"connectionLimit": 7}`, nil},
		{
			simulator.KeyFor(cinders, tenant.Namespace, "cinder"), `{"image": {"pullPolicy": "Always"}}`,
			[]string{"cinderbackends/nfs-a", "cinderbackupbackends/backups"},
		},
		// This comes last, because the parents that wait for its restart set timers.
		{
			simulator.KeyFor(clusters, tenant.Namespace, "pg"), `{"imageName": "postgres:17.1"}`,
			[]string{"databaseroles/reader", "poolers/pooler", "publications/orders", "scheduledbackups/yearly"},
		},
	} {
		start := time.Now()
		patch := []byte(`{"spec": ` + edit.spec + `}`)
		_, err := f.client(edit.parent).Patch(b.Context(), edit.parent.Name, types.MergePatchType, patch,
			metav1.PatchOptions{FieldValidation: "Strict"})
		require.NoError(b, err)
		f.awaitNoWrites(b)
		f.awaitReady(b)

		var concerned []string
		for _, parent := range append(edit.referrers, resourceOf(edit.parent).Plural+"/"+edit.parent.Name) {
			concerned = append(concerned, tenant.Namespace+"/"+parent)
		}
		synced := f.promptedSince(b, start)
		assert.Subset(b, concerned, synced, "an edit to %s synced %v", edit.parent, synced)
		assert.Subset(b, slices.Collect(maps.Keys(syncs(f.requestsSince(b, start)))), concerned)
		strays += len(slices.DeleteFunc(synced, func(parent string) bool { return slices.Contains(concerned, parent) }))
	}
	report(b, float64(strays), "stray-syncs")
}

func measurePeaks(b *testing.B, f *fleet) (service, metacontroller float64) {
	b.Helper()
	service, metacontroller = peakMiB(b, f.service), peakMiB(b, f.metacontroller.Process)
	report(b, service, "peak-MiB")
	report(b, metacontroller, "metacontroller-peak-MiB")
	report(b, programMiB(b, f.metacontroller.Process), "metacontroller-program-MiB")
	return service, metacontroller
}

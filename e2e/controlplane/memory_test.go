//go:build e2e

package controlplane

import (
	"os"
	"runtime"
	"testing"

	"github.com/prometheus/procfs"
	"github.com/stretchr/testify/require"

	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/simulator"
)

const mebibyte = 1 << 20

func processOf(b *testing.B, process *os.Process) procfs.Proc {
	b.Helper()
	proc, err := procfs.NewProc(process.Pid)
	require.NoError(b, err)
	return proc
}

func statusOf(b *testing.B, process *os.Process) procfs.ProcStatus {
	b.Helper()
	status, err := processOf(b, process).NewStatus()
	require.NoError(b, err)
	return status
}

// residentMiB is VmRSS, which includes the program's own pages.
func residentMiB(b *testing.B, process *os.Process) float64 {
	b.Helper()
	return float64(statusOf(b, process).VmRSS) / mebibyte
}

// peakMiB is VmHWM, the most that VmRSS has been.
func peakMiB(b *testing.B, process *os.Process) float64 {
	b.Helper()
	return float64(statusOf(b, process).VmHWM) / mebibyte
}

// programMiB is RssFile, the pages of the program that are resident. A kernel may take them away at any time.
func programMiB(b *testing.B, process *os.Process) float64 {
	b.Helper()
	return float64(statusOf(b, process).RssFile) / mebibyte
}

// cpuSeconds is the time that a process has run so far, in user and in kernel mode.
func cpuSeconds(b *testing.B, process *os.Process) float64 {
	b.Helper()
	stat, err := processOf(b, process).Stat()
	require.NoError(b, err)
	return stat.CPUTime()
}

// measureCaches says what the objects in Metacontroller's caches consist of. It keeps them as they were decoded
// from JSON, so decoding them here takes the same memory.
func measureCaches(b *testing.B, f *fleet) {
	b.Helper()
	var encoded [][]byte
	for _, tenant := range f.tenants {
		for _, object := range f.objects(tenant.Namespace) {
			content, err := object.MarshalJSON()
			require.NoError(b, err)
			encoded = append(encoded, content)
		}
	}
	report(b, float64(len(encoded)), "objects")

	objects := make([]simulator.Object, len(encoded))
	empty := liveHeapMiB()
	for i, content := range encoded {
		require.NoError(b, objects[i].UnmarshalJSON(content))
	}
	whole := liveHeapMiB()
	report(b, whole-empty, "objects-MiB")

	for _, object := range objects {
		object.SetManagedFields(nil)
	}
	unmanaged := liveHeapMiB()
	report(b, whole-unmanaged, "managedFields-MiB")

	var lastApplied int
	for _, object := range objects {
		lastApplied += len(object.GetAnnotations()[mc.LastAppliedAnnotation])
	}
	report(b, float64(lastApplied)/mebibyte, "last-applied-MiB")
	runtime.KeepAlive(encoded)
}

// liveHeapMiB is that of this process.
func liveHeapMiB() float64 {
	// A sync.Pool lets go only at the second collection.
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / mebibyte
}

package main

import (
	"os"
	"runtime"
	"runtime/debug"

	"github.com/statehook/statehook/internal/service/server"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/database"
)

const (
	// A call takes milliseconds, so two at once answer more than Metacontroller's rate limit lets it ask.
	callsAtOnce = 2
	// Next to nothing outlives a call, so collecting four times as often as Go's default costs little.
	gcPercent = 25
)

// collectGarbageEarly keeps the heap small, unless the user has set GOGC.
func collectGarbageEarly() {
	// The service offers no heap profile, whose table would take more than a MiB.
	runtime.MemProfileRate = 0
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
}

// limitConcurrentCalls bounds the memory that requests take. It leaves out Databases: their calls are small,
// and may wait a second for a SQL server.
func limitConcurrentCalls(kinds []mc.Kind) []mc.Kind {
	turns := server.NewTurns(callsAtOnce)
	for i, kind := range kinds {
		if kind.Definition().Parent.Kind != database.Databases.Kind {
			kinds[i] = turns.Limit(kind)
		}
	}
	return kinds
}

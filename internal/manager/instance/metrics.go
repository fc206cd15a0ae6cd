package instance

import (
	"context"
	"log/slog"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/metrics"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// serveMetrics answers scrapes until stop is called. PostgreSQL runs even if their port cannot be had.
func serveMetrics(ctx context.Context, layout postgres.Layout, mailbox *mailbox) (stop func()) {
	// Scrapes go on during a shutdown, which begins when ctx ends.
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	server, err := metrics.Serve(ctx, layout, func() metrics.Instance { return describeForMetrics(mailbox) })
	if err != nil {
		slog.Error("no metrics are served", "error", err)
		return cancel
	}
	return func() {
		_ = server.Close()
		cancel()
	}
}

func describeForMetrics(mailbox *mailbox) metrics.Instance {
	current := mailbox.readStatus()
	chronicle := mailbox.chronicle
	return metrics.Instance{
		Input:     current.input,
		IsPrimary: current.role == contract.Primary && current.facts.AcceptsWrites,
		IsFenced:  current.report.Fenced,
		Site: metrics.Site{
			IsDesignated: current.facts.IsDesignated(),
			Follows:      current.report.Site.Feed != "",
			LagBytes:     current.lag.bytes,
			LagSeconds:   current.lag.seconds,
		},
		Archive:     current.report.Archive,
		Position:    current.facts.LSN,
		MovedAt:     current.facts.MovedAt,
		Failovers:   chronicle.failovers.Load(),
		Switchovers: chronicle.switchovers.Load(),
		Fencings:    chronicle.fencings.Load(),
		Rewinds:     chronicle.rewinds.Load(),
	}
}

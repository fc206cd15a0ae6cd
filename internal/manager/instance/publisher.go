package instance

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/statehook/statehook/internal/contract"
)

// Someone may have taken the labels off.
const republishInterval = 10 * time.Second

// publisher writes the role and the report on the Pod, when they change. It is for the elector's goroutine.
type publisher struct {
	instance   string
	kubernetes Kubernetes

	// These are what was last written, and when.
	role, report string
	writtenAt    time.Time
	// isFailing keeps all but the first of a series of failures out of the log.
	isFailing bool
}

// publish leaves a failure to the next call.
func (p *publisher) publish(ctx context.Context, role string, report contract.Report, members []string) {
	text := report.String()
	if role == p.role && text == p.report && time.Since(p.writtenAt) < republishInterval {
		return
	}
	err := p.write(ctx, role, report, members)
	if err != nil && !p.isFailing {
		slog.Warn("the role and the report cannot be written on the Pod", "error", err)
	}
	p.isFailing = err != nil
	if err != nil {
		return
	}
	p.role = role
	p.report = text
	p.writtenAt = time.Now()
}

func (p *publisher) write(ctx context.Context, role string, report contract.Report, members []string) error {
	ctx, cancel := withAPITimeout(ctx)
	defer cancel()
	// The primary's Service must never have two Pods, and a lost primary cannot take its own label off.
	if contract.IsPrimary(role) && role != p.role {
		if err := p.unlabelOthers(ctx, members); err != nil {
			return fmt.Errorf("taking the role of primary off the other Pods: %w", err)
		}
	}
	return p.kubernetes.Publish(ctx, role, report)
}

func (p *publisher) unlabelOthers(ctx context.Context, members []string) error {
	var errs []error
	for _, name := range members {
		if name != p.instance {
			errs = append(errs, p.kubernetes.Unlabel(ctx, name))
		}
	}
	return errors.Join(errs...)
}

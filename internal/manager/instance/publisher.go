package instance

import (
	"context"
	"errors"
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
}

// publish leaves a failure to the next call.
func (p *publisher) publish(ctx context.Context, role string, report contract.Report, members []string) {
	text := report.String()
	if role == p.role && text == p.report && time.Since(p.writtenAt) < republishInterval {
		return
	}
	ctx, cancel := withAPITimeout(ctx)
	defer cancel()
	// The primary's Service must never have two Pods, and a lost primary cannot take its own label off.
	if contract.IsPrimary(role) && role != p.role {
		if err := p.unlabelOthers(ctx, members); err != nil {
			return
		}
	}
	if err := p.kubernetes.Publish(ctx, role, report); err != nil {
		return
	}
	p.role = role
	p.report = text
	p.writtenAt = time.Now()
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

package pooler

import (
	"context"
	"log/slog"
	"time"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/kubeapi"
)

// Kubernetes is all that the manager asks of the API server.
type Kubernetes interface {
	// Input reads the Secret that the Pod also mounts.
	Input(ctx context.Context) (contract.Input, error)
	// WatchInput calls changed at first and for each change of that Secret, until ctx or the connection ends.
	WatchInput(ctx context.Context, changed func()) error
	// Publish hands the report to the hooks.
	Publish(ctx context.Context, report contract.PoolerReport) error
}

// APIServer is the real [Kubernetes].
type APIServer struct {
	Client      *kubeapi.Client
	Pooler, Pod string
}

func (a APIServer) secret() kubeapi.Ref {
	return kubeapi.Ref{APIVersion: "v1", Plural: "secrets", Name: contract.PoolerInputName(a.Pooler)}
}

// Input implements [Kubernetes].
func (a APIServer) Input(ctx context.Context) (contract.Input, error) {
	var secret struct {
		Data contract.Input `json:"data"`
	}
	err := a.Client.Get(ctx, a.secret(), &secret)
	return secret.Data, err
}

// WatchInput implements [Kubernetes].
func (a APIServer) WatchInput(ctx context.Context, changed func()) error {
	return a.Client.Watch(ctx, a.secret(), changed)
}

// Publish implements [Kubernetes].
func (a APIServer) Publish(ctx context.Context, report contract.PoolerReport) error {
	configMap := kubeapi.Ref{APIVersion: "v1", Plural: "configmaps", Name: contract.PoolerReportsName(a.Pooler)}
	annotations := map[string]*string{contract.PoolerReportPrefix + a.Pod: new(report.String())}
	return a.Client.Patch(ctx, configMap, kubeapi.Metadata{Annotations: annotations})
}

// republishInterval brings back a report that was lost with its ConfigMap. One that is there causes no write.
const republishInterval = 30 * time.Second

// publisher sends the newest report, so that an API server that hangs delays no reload.
type publisher struct {
	kubernetes Kubernetes
	newest     chan contract.PoolerReport
	last       contract.PoolerReport
}

func newPublisher(kubernetes Kubernetes) *publisher {
	return &publisher{kubernetes: kubernetes, newest: make(chan contract.PoolerReport, 1)}
}

// set never waits. It is for one goroutine at a time.
func (p *publisher) set(report contract.PoolerReport) {
	if report == p.last {
		return
	}
	p.last = report
	select {
	case <-p.newest:
	default:
	}
	p.newest <- report
}

// run begins with an empty report, which replaces that of an earlier container in this Pod.
func (p *publisher) run(ctx context.Context) {
	var report contract.PoolerReport
	for {
		delay := republishInterval
		if err := p.publish(ctx, report); err != nil && ctx.Err() == nil {
			slog.Warn("the report cannot be published", "error", err)
			delay = apiRetry
		}
		select {
		case report = <-p.newest:
		case <-time.After(delay):
		case <-ctx.Done():
			return
		}
	}
}

func (p *publisher) publish(ctx context.Context, report contract.PoolerReport) error {
	ctx, cancel := context.WithTimeout(ctx, apiTimeout)
	defer cancel()
	return p.kubernetes.Publish(ctx, report)
}

// Package pause takes a Pooler's clients through a planned stop of an instance without an error. It holds their
// queries in PgBouncer while no instance can serve them, and sends them straight to the one that can until the Service
// has caught up. The protocol is described at [contract.ManagerSays].
//
// It logs in to the Cluster's instances and to PgBouncer's console, and touches nothing else.
package pause

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// defaultLimit is below PgBouncer's defaults for client_login_timeout and query_wait_timeout.
const defaultLimit = 50 * time.Second

// Options say how a [Follower] reaches PgBouncer and PostgreSQL.
type Options struct {
	// Service is the host that PgBouncer connects to, unless it is redirected.
	Service string
	// Type is the Pooler's: "rw", "ro" or "r".
	Type string
	// Connect opens a session as [contract.PoolerRole]. The host is the Service, or a Pod's address.
	Connect func(ctx context.Context, host string) (*pgconn.PgConn, error)
	// Console opens an administrator's session on PgBouncer's console.
	Console func(ctx context.Context) (*pgconn.PgConn, error)
	// Redirect has PgBouncer connect to those hosts, or to the Service if there are none.
	Redirect func(ctx context.Context, hosts []string) error
	// Limit ends a pause in which no instance comes to serve. Zero stands for the default.
	Limit time.Duration
}

// Follower follows a Cluster's instances for one PgBouncer. Nothing else may pause or resume that.
// It is for any goroutine.
type Follower struct {
	options Options
	bouncer *bouncer
	known   *instances
	tasks   sync.WaitGroup
	// reloading lets one reload run at a time.
	reloading sync.Mutex

	// routing is held while the clients are being moved. It guards the fields below.
	routing sync.Mutex
	// isHolding is set from a pause until an instance serves again.
	isHolding bool
	// redirectedTo are the instances that PgBouncer connects to in place of the Service.
	redirectedTo []run
	// doubtedAt is when the Service was last in doubt: the clients were moved, or it led to no instance that suits.
	doubtedAt time.Time
}

// New returns a Follower that does nothing until it is run.
func New(options Options) *Follower {
	options.Limit = cmp.Or(options.Limit, defaultLimit)
	return &Follower{options: options, bouncer: &bouncer{connect: options.Console}, known: newInstances()}
}

// Run lasts until ctx ends. It leaves no pause of its own behind.
func (f *Follower) Run(ctx context.Context) {
	f.followService(ctx)
	f.tasks.Wait()
}

// SetPaused is the user's own pause, which no switchover ends. It does not wait for open transactions.
func (f *Follower) SetPaused(ctx context.Context, isPaused bool) error {
	return f.bouncer.setPaused(ctx, byUser, isPaused)
}

// Reload runs a function that reloads PgBouncer, in a pause that waits for no transaction. That keeps PgBouncer from
// beginning a login which the reload would cut short: see [console.awaitLogins].
func (f *Follower) Reload(ctx context.Context, reload func() error) error {
	f.reloading.Lock()
	defer f.reloading.Unlock()
	defer f.bouncer.release(ctx, byReload)
	if err := f.bouncer.setPaused(ctx, byReload, true); err != nil {
		return err
	}
	return reload()
}

// IsPaused reports whether PgBouncer is paused, for whichever reason.
func (f *Follower) IsPaused() bool { return f.bouncer.isPaused() }

// IsWatching reports whether there is an instance whose planned stop the Follower would hear of.
func (f *Follower) IsWatching() bool { return len(f.known.watched()) > 0 }

func (f *Follower) needsPrimary() bool { return f.options.Type == "rw" }

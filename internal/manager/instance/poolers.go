package instance

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/flow"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// This file is the manager's side of what [contract.ManagerSays] describes. Fencing never comes through here.

const (
	// alertLimit is how long a Pooler has to notice that the instance will stop.
	alertLimit = 4 * contract.PoolerLookInterval
	// leaveLimit is how long it then has to take its clients off.
	leaveLimit = contract.PoolerDrainLimit + time.Second
	// poolerInterval is between two looks at the Poolers.
	poolerInterval = 10 * time.Millisecond
)

// poolerSessions takes a list of names.
const poolerSessions = `FROM pg_stat_activity
WHERE usename = '` + contract.PoolerRole + `' AND application_name IN (%s)`

var (
	isWatching = fmt.Sprintf(poolerSessions, pgtext.Literal(contract.PoolerWatching))
	isAlert    = fmt.Sprintf(poolerSessions, pgtext.Literal(contract.PoolerAlert))
	isPooler   = fmt.Sprintf(poolerSessions,
		pgtext.Literal(contract.PoolerWatching)+", "+pgtext.Literal(contract.PoolerAlert))
)

// announceRole takes the Pod's role label. A paused Pooler reads it here, long before a Service follows the label.
func (s *server) announceRole(role string) {
	name := contract.ManagerHasNoRole
	switch role {
	case contract.Primary:
		name = contract.ManagerServesAsPrimary
	case contract.Replica:
		name = contract.ManagerServesAsReplica
	}
	session := s.observer.session
	if s.started && session != nil && !session.IsClosed() && session.ParameterStatus("application_name") != name {
		// The next tick tries again.
		_ = s.say(s.mailbox.ctx, name)
	}
}

func (s *server) say(ctx context.Context, name string) error {
	_, err := s.observer.query(ctx, "SET application_name = "+pgtext.Literal(name))
	return err
}

// pausePoolers has the Poolers take their clients off. Whatever fails, the caller must stop the server next.
func (s *server) pausePoolers(goal goal, successor string) {
	if !goal.input.Plan.Poolers.Exist || !s.started || !s.process.Running() || s.mailbox.readStatus().facts.Hung {
		return
	}
	ctx, cancel := s.untilNewOrder()
	defer cancel()
	if count, err := s.countPoolers(ctx, isPooler); err != nil || count == 0 {
		return
	}
	done := s.mailbox.explainIfSlow("PostgreSQL is about to stop, and writes a checkpoint before the Poolers pause")
	// Clients can still write during this checkpoint, which shortens the final one.
	s.checkpoint(ctx, goal)
	done()
	closeSessions := s.nameSuccessors(ctx, goal, successor)
	defer closeSessions()

	slog.Info("asking the Poolers to take their clients off")
	if err := s.askPoolers(ctx, contract.ManagerWillStop, isWatching, alertLimit); err != nil {
		slog.Warn("not waiting for a Pooler that does not answer", "cause", err)
	}
	if err := s.askPoolers(ctx, contract.ManagerStops, isAlert, leaveLimit); err != nil {
		slog.Warn("not waiting any longer for a Pooler", "cause", err)
	}
	// A smart shutdown would wait for these.
	_, _ = s.observer.query(ctx, "SELECT pg_terminate_backend(pid) "+isPooler)
	if s.observer.facts.AcceptsWrites {
		// The shutdown goes by which replicas stream, and that may have changed meanwhile.
		_ = s.observer.readPrimary(ctx, goal.synchronous())
	}
}

// untilNewOrder outlasts the signal that stops the Pod, but not a new order: an election may need this instance.
func (s *server) untilNewOrder() (context.Context, context.CancelFunc) {
	present, _ := s.mailbox.readOrder()
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		defer cancel()
		for flow.Pause(ctx, poolerInterval) == nil {
			if order, _ := s.mailbox.readOrder(); order != present {
				return
			}
		}
	}()
	return ctx, cancel
}

// checkpoint leaves most of spec.stopDelay to the shutdown.
func (s *server) checkpoint(ctx context.Context, goal goal) {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(goal.spec().StopDelay)*time.Second/4)
	defer cancel()
	_ = s.process.Execute(ctx, "CHECKPOINT")
}

const replicaAddresses = `SELECT application_name, host(client_addr) FROM pg_stat_replication
WHERE usename = '` + contract.ReplicationRole + `' AND client_addr IS NOT NULL`

// nameSuccessors tells the addresses of the replicas that may take over. A Pooler finds any other through the Service.
func (s *server) nameSuccessors(ctx context.Context, goal goal, successor string) (closeSessions func()) {
	candidates := goal.duties.Roster
	if successor != anySuccessor {
		candidates = []string{successor}
	}
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	replicas, _ := s.observer.query(ctx, replicaAddresses)
	var sessions []*pgconn.PgConn
	for _, row := range replicas {
		if name, address := row[0], row[1]; slices.Contains(candidates, name) {
			parameters := map[string]string{"application_name": contract.ManagerSuccessor + address}
			if session, err := s.process.Connect(ctx, postgres.MaintenanceDatabase, parameters); err == nil {
				sessions = append(sessions, session)
			}
		}
	}
	return func() {
		for _, session := range sessions {
			_ = session.Close(context.Background())
		}
	}
}

// askPoolers says something, and waits until no Pooler's session is among those any more.
func (s *server) askPoolers(ctx context.Context, notice, among string, limit time.Duration) error {
	if err := s.say(ctx, notice); err != nil {
		return err
	}
	deadline := time.Now().Add(limit)
	for {
		count, err := s.countPoolers(ctx, among)
		if err != nil || count == 0 {
			return err
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("%d of them had not answered %q after %s", count, notice, limit)
		}
		if err := flow.Pause(ctx, poolerInterval); err != nil {
			return err
		}
	}
}

func (s *server) countPoolers(ctx context.Context, among string) (int, error) {
	rows, err := s.observer.query(ctx, "SELECT pid "+among)
	return len(rows), err
}

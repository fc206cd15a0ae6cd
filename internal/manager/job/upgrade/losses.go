package upgrade

import (
	"context"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/statehook/statehook/internal/manager/job"
)

// This file refuses what an upgrade would lose or break without a word.

// A loss is a kind of object, with a query that lists the names.
type loss struct {
	query string
	// message takes the names.
	message string
}

// sharedLosses can be found from any database, and by any role. A standby does not show prepared transactions.
var sharedLosses = []loss{{
	query: `SELECT format('%I in the database %I', subname, datname)
FROM pg_subscription, pg_database d WHERE d.oid = subdbid ORDER BY 1`,
	message: "a subscription would take changes from its publisher that are lost if the upgrade is cancelled or " +
		"undone; drop these, and make them again afterwards: %s",
}, {
	query:   "SELECT quote_literal(gid) FROM pg_prepared_xacts ORDER BY 1",
	message: "pg_upgrade cannot keep prepared transactions; commit these or roll them back: %s",
}}

var unloggedLoss = loss{
	query: "SELECT oid::regclass::text FROM pg_class WHERE relpersistence = 'u' AND relkind IN ('r', 'S') ORDER BY 1",
	message: "the upgrade works on a replica, which has nothing of unlogged tables and sequences; " +
		"drop these, or use ALTER ... SET LOGGED on them: %s",
}

var slotLoss = loss{
	query: "SELECT slot_name FROM pg_replication_slots WHERE NOT temporary ORDER BY 1",
	message: "the upgrade cannot keep replication slots, and their consumers would miss changes; " +
		"drop these, and make them again afterwards: %s",
}

// refuse returns nil if there are no names.
func (l loss) refuse(names []string) error {
	if len(names) == 0 {
		return nil
	}
	return job.Hopeless(l.message, listSome(names))
}

// listSome keeps a message short enough for a condition.
func listSome(names []string) string {
	const most = 10
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

func (l loss) lookIn(ctx context.Context, s *server, database string) error {
	names, err := s.column(ctx, database, l.query)
	if err != nil {
		return refuseIfLocale(err)
	}
	return l.refuse(names)
}

// refuseIfLocale is for the error of a login. The old version runs in the new image, and so shows what that lacks.
func refuseIfLocale(err error) error {
	if strings.Contains(err.Error(), "database locale is incompatible") {
		return job.Hopeless("the new image lacks the locale of a database: %w", err)
	}
	return err
}

// refuseLosses looks at the copy.
func (s *standby) refuseLosses(ctx context.Context) error {
	for _, loss := range sharedLosses {
		if err := loss.lookIn(ctx, s.server, "postgres"); err != nil {
			return err
		}
	}
	return s.eachDatabase(ctx, func(database string) error { return unloggedLoss.lookIn(ctx, s.server, database) })
}

// inspectPrimary refuses the losses that the primary can tell of. It also reads what ALTER SYSTEM has set, which no
// standby gets.
func (s *standby) inspectPrimary(ctx context.Context) error {
	session, err := s.primary.Connect(ctx)
	if err != nil {
		return err
	}
	defer session.Close()
	for _, loss := range sharedLosses {
		names, err := session.Column(ctx, loss.query)
		if err != nil {
			return fmt.Errorf("inspecting the primary: %w", err)
		}
		if err := loss.refuse(names); err != nil {
			return err
		}
	}
	slots, err := session.Column(ctx, slotLoss.query)
	if err != nil {
		return fmt.Errorf("listing the primary's slots: %w", err)
	}
	if err := slotLoss.refuse(slices.DeleteFunc(slots, s.isReplicaSlot)); err != nil {
		return err
	}
	content, err := session.Column(ctx, "SELECT encode(pg_read_binary_file('"+autoFile+"', 0, 1048576, true), 'hex')")
	if err != nil {
		return fmt.Errorf("reading the primary's %s: %w", autoFile, err)
	}
	s.alterSystem, err = hex.DecodeString(content[0])
	return err
}

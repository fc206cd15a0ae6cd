package upgrade

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/manager/job"
	"github.com/statehook/statehook/internal/manager/progress"
	"github.com/statehook/statehook/internal/manager/statistics"
)

const (
	// roughStatisticsLimit is the most that statistics add to the downtime.
	roughStatisticsLimit = 10 * time.Second
	// firstToKeepStatistics is the first version whose pg_upgrade does that.
	firstToKeepStatistics = 18
)

// finish does what pg_upgrade leaves to its user.
func (a attempt) finish(ctx context.Context, next *target) error {
	return next.while(ctx, func() error {
		if err := a.adapt(ctx, next); err != nil {
			return refusal(ctx, err)
		}
		if err := statistics.MarkAll(ctx, next.Layout); err != nil {
			return fmt.Errorf("marking the databases for ANALYZE: %w", err)
		}
		if a.To >= firstToKeepStatistics {
			return nil
		}
		progress.Say(ctx, "gathering rough statistics")
		limited, cancel := context.WithTimeout(ctx, roughStatisticsLimit)
		defer cancel()
		if err := statistics.GatherRough(limited, next.Layout); err != nil {
			slog.Warn("some tables get their statistics only once the Cluster serves", "error", err)
		}
		return ctx.Err()
	})
}

// adapt fits each database to the new image. It is part of the rehearsal too.
func (a attempt) adapt(ctx context.Context, next *target) error {
	return next.eachDatabase(ctx, func(database string) error {
		if err := updateExtensions(ctx, next.server, database); err != nil {
			return err
		}
		return a.followCollations(ctx, next.server, database)
	})
}

// An extension comes after those that it may need, which are older.
const listOutdatedExtensions = `SELECT extname, extversion, default_version
FROM pg_extension e LEFT JOIN pg_available_extensions ON name = extname
WHERE extversion IS DISTINCT FROM default_version
ORDER BY (SELECT count(*) FROM pg_depend
          WHERE classid = e.tableoid AND objid = e.oid AND refclassid = e.tableoid), extname`

func updateExtensions(ctx context.Context, s *server, database string) error {
	outdated, err := s.rows(ctx, database, listOutdatedExtensions)
	if err != nil {
		return fmt.Errorf("listing the extensions: %w", err)
	}
	for _, row := range outdated {
		name, installed, offered := row[0], row[1], row[2]
		// pg_upgrade misses this for an extension without a library.
		if offered == "" {
			return job.Hopeless("the new image lacks the extension %s", name)
		}
		slog.Info("updating an extension", "database", database, "extension", name, "from", installed, "to", offered)
		if _, err := s.rows(ctx, database, "ALTER EXTENSION "+pgtext.Identifier(name)+" UPDATE"); err != nil {
			return fmt.Errorf("updating the extension %s from %s to %s: %w", name, installed, offered, err)
		}
	}
	return nil
}

// changedCollations takes the letters of the providers whose library has changed. The order of the builtin provider
// never changes, but its tables of upper and lower case may do so with every major version. The OID 100 stands for
// the database's default.
const changedCollations = `WITH described AS (
  SELECT c.oid, c.collprovider::text AS provider, c.collcollate::text AS libc, to_jsonb(c)->>'colllocale' AS builtin
  FROM pg_collation c WHERE collprovider <> 'd'
  UNION ALL
  SELECT 100, coalesce(to_jsonb(d)->>'datlocprovider', 'c'), datcollate::text, to_jsonb(d)->>'datlocale'
  FROM pg_database d WHERE datname = current_database()
), changed AS (
  SELECT oid, provider <> 'b' AS sorts FROM described
  WHERE provider = ANY (%s::text[]) AND NOT (provider = 'c' AND libc IN ('C', 'POSIX'))
    OR provider = 'b' AND builtin <> 'C'
)`

// usesChanged is a condition on a list of collations, and on the text of an expression's tree.
const usesChanged = `(%s::oid[] && ARRAY(SELECT oid FROM changed WHERE sorts) OR EXISTS (
  SELECT FROM regexp_matches(%s, 'inputcollid (\d+)', 'g') found, changed WHERE changed.oid = found[1]::oid))`

// holdsText is a condition on an index: it compares strings inside values of a type that has no collation.
// 403 is the B-tree.
const holdsText = `indclass::oid[] && ARRAY(SELECT class.oid FROM pg_opclass class, changed WHERE sorts AND CASE
  WHEN opcintype = 'jsonb'::regtype THEN changed.oid = 100 AND opcmethod = 403
  WHEN opcintype IN ('anyrange'::regtype, 'anymultirange'::regtype)
    THEN changed.oid IN (SELECT rngcollation FROM pg_range)
  ELSE opcintype = 'record'::regtype END)`

// The server would warn of these versions at every use.
const listRefreshes = `
SELECT format('ALTER COLLATION %s REFRESH VERSION', oid::regcollation) FROM pg_collation
WHERE oid >= 16384 AND oid IN (SELECT oid FROM changed) AND collversion IS NOT NULL
UNION ALL
SELECT format('ALTER DATABASE %I REFRESH COLLATION VERSION', datname) FROM pg_database d
WHERE datname = current_database() AND 100 IN (SELECT oid FROM changed) AND to_jsonb(d)->>'datcollversion' IS NOT NULL`

// changedLibraries names the providers that may sort differently in the new image, and describes the change.
func (a attempt) changedLibraries() (providers []string, description string) {
	var changes []string
	if a.before.Libc != a.after.Libc {
		providers = append(providers, "c")
		changes = append(changes, a.before.Libc+" to "+a.after.Libc)
	}
	if a.before.ICU != a.after.ICU && a.before.ICU != "" {
		providers = append(providers, "i")
		changes = append(changes, a.before.ICU+" to "+a.after.ICU)
	}
	return providers, strings.Join(changes, ", and ")
}

// followCollations rebuilds the indexes whose order may have changed. It goes by the images' libraries, because
// PostgreSQL's own record of versions has gaps: pg_upgrade drops that of the collations which initdb makes.
func (a attempt) followCollations(ctx context.Context, s *server, database string) error {
	providers, change := a.changedLibraries()
	with := fmt.Sprintf(changedCollations, pgtext.NameArray(providers))

	partitioned, err := s.column(ctx, database, with+` SELECT partrelid::regclass FROM pg_partitioned_table
WHERE partstrat = 'r' AND partcollation::oid[] && ARRAY(SELECT oid FROM changed WHERE sorts)`)
	if err != nil {
		return fmt.Errorf("looking at the partitions' collations: %w", err)
	}
	if len(partitioned) > 0 {
		return job.Hopeless("the images go from %s, so rows may belong to other partitions of %s afterwards; "+
			"use an image with the old one's libraries", change, listSome(partitioned))
	}

	indexes, err := a.indexesToRebuild(ctx, s, database)
	if err != nil {
		return err
	}
	for i, index := range indexes {
		progress.Say(ctx, "rebuilding index %d of %d in %s, for a changed collation", i+1, len(indexes), database)
		slog.Info("rebuilding an index for a changed collation", "database", database, "index", index)
		if _, err := s.rows(ctx, database, "REINDEX INDEX "+index); err != nil {
			return fmt.Errorf("rebuilding the index %s for a changed collation: %w", index, err)
		}
	}

	refreshes, err := s.column(ctx, database, with+listRefreshes)
	if err == nil && len(refreshes) > 0 {
		_, err = s.rows(ctx, database, refreshes...)
	}
	if err != nil {
		return fmt.Errorf("recording the collations' versions: %w", err)
	}
	return nil
}

func (a attempt) indexesToRebuild(ctx context.Context, s *server, database string) ([]string, error) {
	providers, _ := a.changedLibraries()
	with := fmt.Sprintf(changedCollations, pgtext.NameArray(providers))
	indexes, err := s.column(ctx, database, with+` SELECT indexrelid::regclass FROM pg_index, pg_class c
WHERE c.oid = indexrelid AND relkind = 'i' AND indisvalid AND indexrelid >= 16384 AND (`+
		fmt.Sprintf(usesChanged, "indcollation", "concat(indexprs, indpred)")+" OR "+holdsText+")")
	if err != nil {
		return nil, fmt.Errorf("looking at the indexes' collations: %w", err)
	}
	return indexes, nil
}

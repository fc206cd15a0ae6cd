package upgrade

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/barman"
	"github.com/statehook/statehook/internal/manager/chore"
	"github.com/statehook/statehook/internal/testing/pgtest"
)

const (
	countKept = "SELECT count(*) FROM kept"
	// describeData is what an upgrade must not change.
	describeData = `SELECT current_setting('data_checksums'), current_setting('wal_segment_size'),
  current_setting('timezone'), current_setting('default_text_search_config'), pg_get_userbyid(10),
  datname, encoding, datcollate, datctype, coalesce(to_jsonb(d)->>'datlocprovider', 'c'),
  coalesce(to_jsonb(d)->>'datlocale', to_jsonb(d)->>'daticulocale')
FROM pg_database d ORDER BY datname`
	countMarks = "SELECT count(*) FROM pg_db_role_setting WHERE setconfig::text LIKE '%statehook.after_upgrade%'"
	// pg_upgrade keeps the numbers of files, and REINDEX takes new ones.
	listRebuilt = `SELECT string_agg(relname, ' ' ORDER BY relname) FROM pg_class
WHERE relname ~ '^by_' AND relfilenode <> oid`
)

func TestAnUpgradeHasEveryCommit(t *testing.T) { testUpgrade(t, middle(t), newest(t), nil) }

func TestFullUpgradesKeepWhatInitdbHasChosen(t *testing.T) {
	t.Run("from the oldest version, with checksums and LATIN1", func(t *testing.T) {
		testUpgrade(t, oldest(t), middle(t), func(options *v1alpha1.InitDB) {
			options.DataChecksums, options.Encoding, options.WalSegmentSize = true, "LATIN1", 64
		})
	})
	t.Run("across all versions, with a locale", func(t *testing.T) {
		testUpgrade(t, oldest(t), newest(t), func(options *v1alpha1.InitDB) { options.Locale = "C.utf8" })
	})
}

func testUpgrade(t *testing.T, from, to image, change func(*v1alpha1.InitDB)) {
	t.Helper()
	old := newPrimary(t, from, change)
	old.rows(t, "CREATE EXTENSION pg_trgm VERSION '1.4'", "CREATE INDEX ON kept USING gin (word gin_trgm_ops)",
		"ANALYZE kept", "CREATE INDEX ON kept (word)", "ALTER SYSTEM SET work_mem = '5MB'",
		"CREATE DATABASE closed", "ALTER DATABASE closed SET default_transaction_read_only = on")
	described := old.rows(t, describeData)
	const indexFile = "SELECT pg_relation_filenode('kept_word_idx1')"
	index := old.value(t, indexFile)

	next := old.stage(t, to)
	next.Spec.PostgreSQL.Parameters = map[string]string{"pg_stat_statements.max": "1000"}
	next.WriteInput()
	next.check(t)
	require.Positive(t, next.report().RehearsalSeconds)
	require.Zero(t, next.report().RebuildBytes)
	old.rows(t, "INSERT INTO kept (word) VALUES ('the last commit')")
	next.cutOver(t, old)

	require.Equal(t, strconv.Itoa(to.major(t)), next.Value("SELECT current_setting('server_version_num')::int / 10000"))
	require.Equal(t, "1001", next.value(t, countKept))
	require.Equal(t, "t", next.value(t, "INSERT INTO kept DEFAULT VALUES RETURNING n > 1001"))
	require.Equal(t, described, next.rows(t, describeData))
	require.Equal(t, index, next.value(t, indexFile), "an index whose collation has not changed is left alone")
	require.Equal(t, "5MB", next.Value("SHOW work_mem"))
	require.Equal(t, "t", next.value(t,
		"SELECT installed_version = default_version FROM pg_available_extensions WHERE name = 'pg_trgm'"))
	require.Equal(t, "2", next.value(t, "SELECT count(*) FROM pg_stats WHERE tablename = 'kept'"))
	require.Equal(t, "t", next.Value("SELECT bool_and(has_function_privilege('streaming_replica', oid, 'EXECUTE')) "+
		"FROM pg_proc WHERE proname IN ('pg_backup_start', 'pg_start_backup', 'pg_read_binary_file')"))
	require.NotEqual(t, read(t, old, barman.LineageFile), read(t, next.primary, barman.LineageFile))
	requireOnlyNewData(t, next)
	requireFullStatistics(t, next)

	// The Job may be made again before the hooks have seen its end.
	next.Stop()
	final := next.report().Upgraded
	require.NoError(t, os.Remove(next.Path(jobReportFile)))
	require.Zero(t, next.Do("upgrade"))
	require.Equal(t, final, next.report().Upgraded)

	old.serve(t)
	require.Equal(t, "1001", old.value(t, countKept), "the old data is the way back")
}

func read(t *testing.T, p primary, file string) string {
	t.Helper()
	content, err := os.ReadFile(p.Path(contract.DataDir, file))
	require.NoError(t, err)
	return string(content)
}

func requireOnlyNewData(t *testing.T, next staged) {
	t.Helper()
	versions, err := os.ReadDir(next.TablespaceDir("cold"))
	require.NoError(t, err)
	require.Len(t, versions, 1)
	require.Contains(t, versions[0].Name(), fmt.Sprintf("PG_%d_", next.image.major(t)))
	for _, pattern := range []string{"*/*.statehook-*", "data/pgdata/pg_upgrade*", "wal/pg_wal/archive_status/*"} {
		left, err := filepath.Glob(next.Path(filepath.Dir(contract.DataMount), pattern))
		require.NoError(t, err)
		require.Empty(t, left)
	}
}

// requireFullStatistics runs the chore, on a server that has been restarted since the Job.
func requireFullStatistics(t *testing.T, next staged) {
	t.Helper()
	require.Equal(t, "4", next.Value(countMarks))
	for _, one := range chore.All(next.Layout) {
		if one.Schedule().Name == "gathering statistics" {
			require.NoError(t, one.Do(t.Context(), chore.State{}).Problem)
		}
	}
	await(t, func() bool { return next.Value(countMarks) == "0" })
	require.Equal(t, "101", next.value(t,
		"SELECT array_length(histogram_bounds, 1) FROM pg_stats WHERE tablename = 'kept' AND attname = 'n'"))
}

func TestFullAChangedCollationRebuildsItsIndexes(t *testing.T) {
	old := newPrimary(t, middle(t), func(options *v1alpha1.InitDB) {
		options.LocaleProvider, options.ICULocale = "icu", "sv-SE"
	})
	old.rows(t, "CREATE INDEX by_default ON kept (word)", `CREATE INDEX by_c ON kept (word COLLATE "C")`,
		"CREATE COLLATION own (provider = icu, locale = 'de')", "CREATE INDEX by_own ON kept (word COLLATE own)",
		"CREATE COLLATION libc (locale = 'C.utf8')", "CREATE INDEX by_libc ON kept (word COLLATE libc)",
		"CREATE INDEX by_predicate ON kept (n) WHERE word > 'a'",
		"CREATE TABLE documents (body jsonb)", "CREATE INDEX by_json ON documents (body)",
		"CREATE TYPE span AS RANGE (subtype = text)", "CREATE TABLE shelves (span span)",
		"CREATE INDEX by_range ON shelves USING gist (span)")
	described := old.rows(t, describeData)
	next := old.stage(t, newest(t))
	next.claimOldImageHas(t, "ICU", "ICU 1")
	next.check(t)
	thrice := old.value(t, "SELECT 3 * pg_relation_size('kept') <= "+strconv.FormatInt(next.report().RebuildBytes, 10))
	require.Equal(t, "t", thrice, "three of the indexes read that table")
	next.cutOver(t, old)

	require.Equal(t, described, next.rows(t, describeData))
	require.Equal(t, "by_default by_json by_own by_predicate by_range", next.value(t, listRebuilt))
	next.rows(t, "SELECT FROM kept ORDER BY word COLLATE own")
	require.NotContains(t, next.Log(), "version mismatch")
}

func TestFullTheBuiltinProviderRebuildsOnlyExpressions(t *testing.T) {
	if middle(t).major(t) < 17 {
		t.Skip("the machine's PostgreSQL is older than the builtin provider")
	}
	old := newPrimary(t, middle(t), func(options *v1alpha1.InitDB) {
		options.LocaleProvider, options.BuiltinLocale = "builtin", "C.UTF-8"
	})
	old.rows(t, "CREATE INDEX by_word ON kept (word)", "CREATE INDEX by_lower ON kept (lower(word))")
	described := old.rows(t, describeData)
	next := old.stage(t, newest(t))
	next.check(t)
	next.cutOver(t, old)

	require.Equal(t, described, next.rows(t, describeData))
	require.Equal(t, "by_lower", next.value(t, listRebuilt))
}

func TestFullAnUpgradeKeepsAnotherInstallUser(t *testing.T) {
	old := newPrimary(t, middle(t), nil)
	// A clone of another operator's server may be like this.
	old.rows(t, "CREATE ROLE helper SUPERUSER", "SET SESSION AUTHORIZATION helper",
		`ALTER ROLE postgres RENAME TO "the admin"`, "CREATE ROLE postgres SUPERUSER LOGIN")
	next := old.stage(t, newest(t))
	next.check(t)
	next.cutOver(t, old)
	require.Equal(t, "the admin", next.Value("SELECT pg_get_userbyid(10)"))
	require.Equal(t, "1000", next.value(t, countKept))
}

func TestFullOnlyTheFinalShutdownIsACutOver(t *testing.T) {
	old := newPrimary(t, middle(t), nil)
	replica := primary{Pod: old.SiblingIn(t, 2), image: old.image}
	replica.Mount(contract.TablespaceMount("cold"))
	require.Zero(t, replica.Do("join"))
	next := old.stage(t, newest(t))
	next.check(t)

	// This is a restart, with a report that is left from an earlier upgrade.
	next.announce(2, old.shutDown(t))
	old.serve(t)
	old.rows(t, "INSERT INTO kept (word) VALUES ('after a restart')")

	// Then another instance takes over, at the same address.
	replica.Spec.PostgreSQL.Parameters = map[string]string{"primary_conninfo": replica.PeerConnInfo(old.Host)}
	replica.serve(t)
	old.awaitStreaming(t, replica.Instance)
	old.awaitStreaming(t, next.Instance)
	old.Stop()
	replica.Value("SELECT pg_promote()")
	replica.Stop()
	replica.Host = old.Host
	replica.serve(t)
	replica.rows(t, "INSERT INTO kept (word) VALUES ('after a switchover')")
	replica.awaitStreaming(t, next.Instance)

	next.cutOver(t, replica)
	require.Equal(t, uint64(2), next.report().Upgraded.Timeline)
	require.Equal(t, "1002", next.value(t, countKept))
}

func TestFullACopyThatDoesNotEndWithTheFinalCheckpointIsNotUpgraded(t *testing.T) {
	old := newPrimary(t, middle(t), nil)
	t.Run("it lacks a commit", func(t *testing.T) {
		next := old.stage(t, newest(t))
		next.check(t)
		old.Stop()
		reachable := old.Host
		old.Host = "127.0.0.3"
		old.serve(t)
		old.rows(t, "INSERT INTO kept (word) VALUES ('out of reach')")
		next.announce(1, old.shutDown(t))
		old.Host = reachable
		require.Contains(t, next.failure(t, 1), "the copy lacks the primary's last WAL")
	})
	t.Run("the primary has gone on", func(t *testing.T) {
		old.serve(t)
		next := old.stage(t, newest(t))
		next.check(t)
		stale := old.shutDown(t)
		old.serve(t)
		old.rows(t, "INSERT INTO kept (word) VALUES ('after the report')")
		old.awaitStreaming(t, next.Instance)
		old.Kill()
		next.announce(1, stale)
		require.Contains(t, next.failure(t, 1), "does not end with the primary's final checkpoint")
	})
}

func TestFullRefusalsCostNoDowntime(t *testing.T) {
	old := newPrimary(t, oldest(t), nil)
	for _, c := range []struct {
		name       string
		make, undo []string
		prepare    func(*testing.T, staged)
		want       []string
	}{{
		name: "what pg_upgrade finds",
		make: []string{"CREATE TABLE odd (routine regproc)"}, undo: []string{"DROP TABLE odd"},
		want: []string{"pg_upgrade --check", "reg* data types", "public.odd.routine"},
	}, {
		name: "a view of a column that is gone",
		make: []string{"CREATE VIEW writes AS SELECT buffers_backend FROM pg_stat_bgwriter"},
		undo: []string{"DROP VIEW writes"},
		want: []string{"does not take the schema", pgtest.AppName, "writes (VIEW in public)", "buffers_backend"},
	}, {
		name: "an extension whose library is missing",
		make: []string{"CREATE EXTENSION adminpack"}, undo: []string{"DROP EXTENSION adminpack"},
		want: []string{"required libraries", "adminpack"},
	}, {
		name: "a missing extension without a library",
		make: []string{"CREATE EXTENSION intagg", "UPDATE pg_extension SET extname = 'own' WHERE extname = 'intagg'"},
		undo: []string{"DROP EXTENSION own"},
		want: []string{"the new image lacks the extension own"},
	}, {
		name: "a parameter that is gone",
		prepare: func(_ *testing.T, next staged) {
			next.Spec.PostgreSQL.Parameters = map[string]string{"vacuum_defer_cleanup_age": "1"}
		},
		want: []string{"does not run with the settings", "vacuum_defer_cleanup_age"},
	}, {
		name: "a library that ALTER SYSTEM preloads",
		make: []string{"ALTER SYSTEM SET shared_preload_libraries = adminpack"},
		undo: []string{"ALTER SYSTEM RESET ALL"},
		want: []string{"does not run with the settings", "adminpack"},
	}, {
		name: "a logical slot",
		make: []string{"SELECT pg_create_logical_replication_slot('feed', 'pgoutput')"},
		undo: []string{"SELECT pg_drop_replication_slot('feed')"},
		want: []string{"cannot keep replication slots", "feed"},
	}, {
		name: "a subscription",
		make: []string{"CREATE SUBSCRIPTION orders CONNECTION 'host=127.0.0.1 password=hunter2' PUBLICATION p " +
			"WITH (connect = false, slot_name = NONE)"},
		undo: []string{"DROP SUBSCRIPTION orders"},
		want: []string{"a subscription would", "orders in the database"},
	}, {
		name: "a prepared transaction",
		make: []string{"BEGIN", "PREPARE TRANSACTION 'open'"}, undo: []string{"ROLLBACK PREPARED 'open'"},
		want: []string{"prepared transactions", "'open'"},
	}, {
		name: "an unlogged table",
		make: []string{"CREATE UNLOGGED TABLE cache (n int)"}, undo: []string{"DROP TABLE cache"},
		want: []string{"SET LOGGED", "public.cache"},
	}, {
		name: "partitions by a collation that changes",
		make: []string{`CREATE TABLE names (name text COLLATE "C.utf8") PARTITION BY RANGE (name)`},
		undo: []string{"DROP TABLE names"},
		prepare: func(t *testing.T, next staged) {
			t.Helper()
			next.claimOldImageHas(t, "Libc", "glibc 2.27")
		},
		want: []string{"from glibc 2.27 to glibc", "partitions of public.names"},
	}, {
		name:    "an image with another version than its name says",
		prepare: func(_ *testing.T, next staged) { next.Env = append(next.Env, old.image.env()...) },
		want:    []string{"the images have PostgreSQL 13 and 13, but their names say 13 and 18"},
	}} {
		t.Run(c.name, func(t *testing.T) {
			old.rows(t, c.make...)
			defer old.rows(t, c.undo...)
			next := old.stage(t, newest(t))
			if c.prepare != nil {
				c.prepare(t, next)
				next.WriteInput()
			}
			next.Start("upgrade")
			message := next.failure(t, contract.ExitHopeless)
			for _, want := range c.want {
				require.Contains(t, message, want)
			}
			require.False(t, next.report().Checked)
			require.NotContains(t, next.Log(), "hunter2")
		})
	}
	t.Run("an unlogged table that is made after the checks", func(t *testing.T) {
		next := old.stage(t, newest(t))
		next.check(t)
		old.rows(t, "CREATE UNLOGGED TABLE late (n int)")
		next.announce(1, old.shutDown(t))
		require.Contains(t, next.failure(t, contract.ExitHopeless), "public.late")
		old.serve(t)
		old.rows(t, "DROP TABLE late")
	})
	t.Run("a slot that is made after the checks", func(t *testing.T) {
		next := old.stage(t, newest(t))
		next.check(t)
		old.rows(t, "SELECT pg_create_logical_replication_slot('late', 'pgoutput')")
		require.Contains(t, next.failure(t, contract.ExitHopeless), "late")
	})
}

package upgrade

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/job"
	"github.com/statehook/statehook/internal/manager/job/bootstrap/limits"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// rehearse restores the schema as pg_upgrade will, and adapts it. pg_upgrade --check does not try that, and so misses
// such things as a view of a catalog's column that is gone. The target must be made anew afterwards.
func (a attempt) rehearse(ctx context.Context, old *standby, next *target) (rebuildBytes int64, err error) {
	dump := filepath.Join(a.workDir(contract.DataMount), "schema.sql")
	defer os.Remove(dump)
	if err := dumpSchema(ctx, old, next.installer, dump); err != nil {
		return 0, fmt.Errorf("reading the schema for the rehearsal: %w", err)
	}
	// In this mode the server keeps the OIDs, and makes an extension of its parts.
	const binaryUpgrade = "-b"
	if err := next.while(ctx, func() error { return restoreSchema(ctx, next, dump) }, binaryUpgrade); err != nil {
		return 0, refusal(ctx, fmt.Errorf("PostgreSQL %d does not take the schema: %w", a.To, err))
	}
	err = next.while(ctx, func() error {
		if err := a.adapt(ctx, next); err != nil {
			return refusal(ctx, err)
		}
		rebuildBytes, err = a.measureRebuild(ctx, old, next)
		return err
	})
	return rebuildBytes, err
}

// sumRebuild takes a list of indexes. The rebuild of each reads all of its table.
const sumRebuild = `SELECT coalesce(sum(pg_relation_size(indrelid) + pg_relation_size(indexrelid)), 0)
FROM unnest(ARRAY[%s]::text[]) wanted JOIN pg_index ON indexrelid = to_regclass(wanted)`

// measureRebuild asks the copy for the sizes, because the rehearsal's tables are empty.
func (a attempt) measureRebuild(ctx context.Context, old *standby, next *target) (total int64, err error) {
	err = next.eachDatabase(ctx, func(database string) error {
		indexes, err := a.indexesToRebuild(ctx, next.server, database)
		if err != nil || len(indexes) == 0 {
			return err
		}
		for i, name := range indexes {
			indexes[i] = pgtext.Literal(name)
		}
		sum, err := old.column(ctx, database, fmt.Sprintf(sumRebuild, strings.Join(indexes, ", ")))
		if err != nil {
			return fmt.Errorf("measuring the indexes that are to be rebuilt: %w", err)
		}
		size, err := strconv.ParseInt(sum[0], 10, 64)
		total += size
		return err
	})
	return total, err
}

// dumpSchema logs in as the installer, because the dump makes every role but its own. It may fail because the schema
// changes meanwhile, so its errors are not hopeless.
func dumpSchema(ctx context.Context, old *standby, installer, file string) error {
	return postgres.RunCommand(old.command(ctx, "pg_dumpall", "--file="+file,
		"--port="+strconv.Itoa(oldPort), "--username="+installer,
		"--schema-only", "--binary-upgrade", "--quote-all-identifiers", "--no-sync",
		"--no-tablespaces", "--no-role-passwords", "--no-subscriptions",
		"--lock-wait-timeout="+strconv.FormatInt(limits.TableLock.Milliseconds(), 10)), nil)
}

func restoreSchema(ctx context.Context, next *target, file string) error {
	dump, err := os.Open(file)
	if err != nil {
		return err
	}
	defer dump.Close()
	script := &scriptReader{lines: bufio.NewReader(dump)}
	// A terse error does not quote the statement, which may hold the password of a foreign server.
	cmd := next.command(ctx, "psql", "--no-psqlrc", "--quiet", "--output="+os.DevNull,
		"--port="+strconv.Itoa(newPort), "--username="+next.installer, "--dbname=postgres",
		"--set=ON_ERROR_STOP=1", "--set=VERBOSITY=terse", "--file=-")
	cmd.Stdin = script

	var failure string
	err = postgres.RunCommand(cmd, func(line string) bool {
		if failure == "" && logFailure.MatchString(line) {
			failure = line
		}
		return false
	})
	var number int
	if _, scanErr := fmt.Sscanf(failure, "psql:<stdin>:%d:", &number); err != nil && scanErr == nil {
		return job.Hopeless("%s: %s", objectAt(file, number), logFailure.FindString(failure))
	}
	return err
}

// scriptReader blanks the lines of a dump that are about the manager's own objects.
type scriptReader struct {
	lines   *bufio.Reader
	pending []byte
}

func (r *scriptReader) Read(into []byte) (int, error) {
	if len(r.pending) == 0 {
		line, err := r.lines.ReadBytes('\n')
		if err != nil && (len(line) == 0 || !errors.Is(err, io.EOF)) {
			return 0, err
		}
		r.pending = line
		if managersPrivilege.Match(line) {
			r.pending = []byte("\n")
		}
	}
	count := copy(into, r.pending)
	r.pending = r.pending[count:]
	return count, nil
}

// headingWords shortens the comment above an object of a dump, as to "orders (VIEW in public".
var headingWords = strings.NewReplacer("; Type: ", " (", "; Schema: -", "", "; Schema: ", " in ")

// objectAt names what a line of a dump belongs to, from the comments before it.
func objectAt(file string, number int) string {
	database, object := "", "the roles"
	dump, err := os.Open(file)
	if err != nil {
		return fmt.Sprint("line ", number)
	}
	defer dump.Close()
	lines := bufio.NewReader(dump)
	for range number {
		line, _ := lines.ReadString('\n')
		line = strings.TrimSpace(line)
		if name, found := strings.CutPrefix(line, "-- Database "); found && strings.HasSuffix(name, " dump") {
			database = "in the database " + strings.TrimSuffix(name, " dump") + ", "
		}
		if heading, found := strings.CutPrefix(line, "-- Name: "); found {
			object, _, _ = strings.Cut(heading, "; Owner: ")
			object = headingWords.Replace(object) + ")"
		}
	}
	return database + object
}

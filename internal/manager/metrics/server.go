package metrics

import (
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"time"

	"github.com/Masterminds/semver/v3"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// inspectLimit is how long PostgreSQL may take to answer before it counts as down.
const inspectLimit = 4 * time.Second

// server is what every scrape asks PostgreSQL first.
type server struct {
	// version has the minor release as its third number, as in 17.0.2.
	version   *semver.Version
	isStandby bool
	startedAt string

	standbyNames   string
	segmentSize    uint64
	archiveTimeout time.Duration
	// databases are those that a pattern can match.
	databases []string
}

const serverQuery = `
SELECT current_setting('server_version_num'), pg_is_in_recovery(), pg_postmaster_start_time(),
       current_setting('synchronous_standby_names'), pg_size_bytes(current_setting('wal_segment_size')),
       extract(epoch FROM current_setting('archive_timeout')::interval)::bigint,
       EXISTS (SELECT FROM pg_roles WHERE rolsuper AND pg_has_role(session_user, oid, 'MEMBER'))`

// A connection limit of -2 marks a database whose drop was cut short.
const databasesQuery = `
SELECT datname FROM pg_database
WHERE datallowconn AND NOT datistemplate AND datconnlimit NOT IN (0, -2) AND has_database_privilege(oid, 'CONNECT')
ORDER BY 1`

var errSuperuser = errors.New("no query runs, because the role " + contract.MetricsRole +
	" is a superuser or a member of one; revoke that")

func inspectServer(ctx context.Context, connector *connector) (*server, error) {
	ctx, cancel := context.WithTimeout(ctx, inspectLimit)
	defer cancel()
	session, err := connector.connect(ctx, postgres.MaintenanceDatabase)
	if err != nil {
		return nil, err
	}
	defer session.close()
	rows, err := postgres.Rows(ctx, session.conn, serverQuery)
	if err != nil {
		return nil, err
	}
	row := rows[0]
	if canBecomeSuperuser := row[6] == "t"; canBecomeSuperuser {
		return nil, errSuperuser
	}
	number := func(text string) uint64 {
		parsed, _ := strconv.ParseUint(text, 10, 64)
		return parsed
	}
	version := number(row[0])
	found := &server{
		version:        semver.New(version/10000, 0, version%10000, "", ""),
		isStandby:      row[1] == "t",
		startedAt:      row[2],
		standbyNames:   row[3],
		segmentSize:    number(row[4]),
		archiveTimeout: time.Duration(number(row[5])) * time.Second,
	}
	rows, err = postgres.Rows(ctx, session.conn, databasesQuery)
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		found.databases = append(found.databases, row[0])
	}
	return found, nil
}

// isUp takes the error of [inspectServer]. A server is up even if it has no slot or no role for the metrics.
func isUp(err error) bool {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		const startingOrStopping = "57"
		return refusal.Code[:2] != startingOrStopping
	}
	return err == nil || errors.Is(err, errSuperuser)
}

// awaitedStandbys finds the number in synchronous_standby_names.
var awaitedStandbys = regexp.MustCompile(`^(?i)\s*(?:ANY|FIRST)?\s*(\d+)\s*\(`)

func (s *server) synchronousReplicas() float64 {
	if match := awaitedStandbys.FindStringSubmatch(s.standbyNames); match != nil {
		number, _ := strconv.ParseFloat(match[1], 64)
		return number
	}
	// A plain list of names stands for one of them.
	return truth(s.standbyNames != "")
}

func addServer(p *page, server *server, spec *v1alpha1.ClusterSpec, cluster string) {
	full := fmt.Sprintf("%d.%d", server.version.Major(), server.version.Patch())
	version, _ := strconv.ParseFloat(full, 64)
	p.gauge("cnpg_collector_postgres_version", "PostgreSQL's version.", version, "cluster", cluster, "full", full)
	if !server.isStandby {
		p.gauge(syncReplicasMetric, syncReplicasHelp, server.synchronousReplicas(), "value", "observed")
	}

	walVolume := math.NaN()
	if spec.WalStorage != nil {
		claim := spec.WalStorage.ClaimSpec()
		walVolume = claim.Resources.Requests.Storage().AsApproximateFloat64()
	}
	p.gauge("cnpg_collector_pg_wal", walHelp, walVolume, "value", "volume_size")
	p.gauge("cnpg_collector_pg_wal", walHelp, walVolume/float64(server.segmentSize), "value", "volume_max")
}

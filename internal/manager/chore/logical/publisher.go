package logical

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/contract"
)

// questionLimit ends a statement on the publisher that only reads.
const questionLimit = 5 * time.Second

// publisher is the server and the database that a subscription reads from.
type publisher struct {
	// name is that of the external cluster.
	name string
	// connInfo holds no secret.
	connInfo string
}

// findPublisher also brings the file with its password up to date.
func (p *pass) findPublisher() (publisher, error) {
	spec := p.request.Subscription
	external := p.input.Spec.ExternalCluster(spec.ExternalClusterName)
	if external == nil || len(external.ConnectionParameters) == 0 {
		return publisher{}, because(contract.LogicalExternalMissing,
			"The Cluster has no entry %s with connectionParameters in spec.externalClusters. Add it.",
			spec.ExternalClusterName)
	}
	if err := p.layout.WritePassfile(external, p.input.Files); err != nil {
		return publisher{}, because(contract.LogicalPublisherUnavailable,
			"The password of the publisher %s cannot be used: %v.", external.Name, err)
	}
	parameters := p.layout.ExternalParameters(external)
	if spec.PublicationDBName != "" {
		parameters["dbname"] = spec.PublicationDBName
	}
	return publisher{name: external.Name, connInfo: pgtext.ConnInfo(parameters)}, nil
}

// query runs one statement, and returns what it prints. It uses psql and a replication connection, so that it gets in
// exactly when PostgreSQL's own worker would: both use libpq, with the same parameters and the same environment.
func (r publisher) query(ctx context.Context, limit time.Duration, statement string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, limit+answerLimit)
	defer cancel()
	cmd := exec.CommandContext(ctx, "psql",
		"--no-psqlrc", "--no-password", "--quiet", "--no-align", "--tuples-only",
		"--set=ON_ERROR_STOP=1", "--set=VERBOSITY=verbose",
		"--dbname="+r.connInfo+" replication=database client_encoding=UTF8 application_name=statehook-manager",
		"--command=SET search_path = pg_catalog",
		fmt.Sprintf("--command=SET statement_timeout = %d", limit.Milliseconds()),
		"--command="+statement)
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	cmd.WaitDelay = time.Second
	output, err := cmd.Output()
	switch {
	case err == nil:
		return output, nil
	case ctx.Err() != nil:
		return nil, fmt.Errorf("no answer within %s", limit+answerLimit)
	case complaint.Len() == 0:
		return nil, fmt.Errorf("psql: %w", err)
	}
	text, _, _ := strings.Cut(complaint.String(), "\nLOCATION:")
	return nil, errors.New(steady(strings.TrimPrefix(text, "psql: error: ")))
}

// remote is what the publisher has for one subscription.
type remote struct {
	Major          int
	IsStandby      bool
	WALLevel       string
	HasPublication bool
	Tables         []table
	// Position is the end of its WAL.
	Position uint64
	// Slot is nil if there is none of that name.
	Slot *slot
}

type slot struct {
	IsActive bool
	// IsUsable is false for one of another database, plugin or type, and for one that is still being made.
	IsUsable bool
	IsLost   bool
	// Confirmed is how far its consumer has come.
	Confirmed uint64
}

// remoteQuery takes the names of the publication and of the slot.
const remoteQuery = `
SELECT json_build_object(
  'major', ` + majorVersion + `,
  'isStandby', pg_is_in_recovery(),
  'walLevel', current_setting('wal_level'),
  'hasPublication', EXISTS (SELECT FROM pg_publication WHERE pubname = %[1]s),
  'tables', (SELECT json_agg(json_build_object('schema', schemaname, 'name', tablename))
    FROM pg_publication_tables WHERE pubname = %[1]s),
  'position', CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn() ELSE pg_current_wal_flush_lsn() END - '0/0',
  'slot', (SELECT json_build_object(
      'isActive', active,
      'isUsable', plugin = 'pgoutput' AND database = current_database() AND confirmed_flush_lsn IS NOT NULL,
      'isLost', to_jsonb(s) ->> 'wal_status' = 'lost' OR to_jsonb(s) ->> 'invalidation_reason' IS NOT NULL,
      'confirmed', confirmed_flush_lsn - '0/0')
    FROM pg_replication_slots s WHERE slot_name = %[2]s))`

func (r publisher) read(ctx context.Context, publication, slot string) (found remote, err error) {
	query := fmt.Sprintf(remoteQuery, pgtext.Literal(publication), pgtext.Literal(slot))
	output, err := r.query(ctx, questionLimit, query)
	if err == nil {
		err = json.Unmarshal(output, &found)
	}
	if err != nil {
		return found, because(contract.LogicalPublisherUnavailable,
			"The publisher %s cannot be asked: %v.", r.name, err)
	}
	return found, nil
}

// readPublished is [publisher.read] that requires a publisher which can send the publication.
func (r publisher) readPublished(ctx context.Context, publication, slot string) (remote, error) {
	found, err := r.read(ctx, publication, slot)
	switch {
	case err != nil:
		return found, err
	case found.WALLevel != "logical":
		return found, because(contract.LogicalWALLevelTooLow,
			"The wal_level of the publisher %s is %s. Set it to logical.", r.name, found.WALLevel)
	case !found.HasPublication:
		return found, because(contract.LogicalPublicationMissing,
			"The publisher %s has no publication %q in that database. Create it, or correct spec.publicationName or "+
				"spec.publicationDBName.", r.name, publication)
	}
	return found, nil
}

// failoverSince is the first PostgreSQL whose replicas can keep a copy of a slot.
const failoverSince = 17

func (r remote) canFailOver() bool { return r.Major >= failoverSince && !r.IsStandby }

// createSlot waits for the transactions that are running on the publisher.
func (r publisher) createSlot(ctx context.Context, limit time.Duration, name string, failover bool) error {
	arguments := pgtext.Literal(name) + ", 'pgoutput'"
	if failover {
		arguments += ", failover => true"
	}
	_, err := r.query(ctx, limit, "SELECT pg_create_logical_replication_slot("+arguments+")")
	return err
}

// isDuplicate takes an error of [publisher.query].
func isDuplicate(err error) bool { return err != nil && strings.Contains(err.Error(), " 42710: ") }

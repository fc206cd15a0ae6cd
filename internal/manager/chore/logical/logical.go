// Package logical makes PostgreSQL's publications and subscriptions match the Cluster's Publications and Subscriptions,
// and finds out whether each subscription replicates. It sends SQL to the Pod's own server and to the publishers, and
// writes only what differs. It changes nothing that lacks the ownership mark, and never a table.
package logical

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/postgres"
)

const (
	// statementLimit ends a statement in the Pod's own server. Some of those talk to the publisher.
	statementLimit = 20 * time.Second
	// answerLimit is how much longer the manager waits, for a server that does not keep to a limit.
	answerLimit = 5 * time.Second
	// mostNamed limits the tables that a message names.
	mostNamed = 5
)

// Keeper looks after one request, in passes. It must not make two at once.
type Keeper struct {
	layout  postgres.Layout
	request contract.LogicalRequest
	health  health
	// hasTriedSlot gives later tries to create the slot more time. The first is short, so that the wait is reported.
	hasTriedSlot bool
}

// NewKeeper touches nothing yet.
func NewKeeper(layout postgres.Layout, request contract.LogicalRequest) *Keeper {
	return &Keeper{layout: layout, request: request, health: health{since: time.Now()}}
}

// Keep makes one pass. Each of its steps has a time limit, and it may be cut off between any two.
func (k *Keeper) Keep(ctx context.Context, input *postgres.Input) contract.LogicalOutcome {
	p := &pass{Keeper: k, input: input, object: k.request.Object(), kind: "subscription", began: time.Now()}
	if k.request.Publication != nil {
		p.kind = "publication"
	}
	result := p.run(ctx)
	if isMissingDatabase(result) && k.request.Drop {
		result = because(contract.LogicalDropped, "There is no database %q, and so no %s.", p.object.DBName, p)
	} else if isMissingDatabase(result) {
		result = because(contract.LogicalDatabaseMissing, "The database %q does not exist. Create it.", p.object.DBName)
	}
	found, isExplained := asFinding(result)
	if !isExplained {
		found = because(contract.LogicalRefused,
			"Pod %s cannot apply the %s: %s.", k.layout.Instance, p, describe(result))
	}
	return contract.LogicalOutcome{Reason: found.reason, Message: found.message, Applied: p.isApplied}
}

// pass is one call of [Keeper.Keep].
type pass struct {
	*Keeper
	input  *postgres.Input
	object v1alpha1.LogicalObject
	// kind is "publication" or "subscription".
	kind  string
	began time.Time
	// isApplied is set once PostgreSQL is known to have the object as declared.
	isApplied bool
}

// run never returns nil: a pass that has done all says so in a [finding].
func (p *pass) run(ctx context.Context) error {
	switch {
	case p.request.Publication != nil && p.request.Drop:
		return p.dropPublication(ctx)
	case p.request.Publication != nil:
		return p.keepPublication(ctx)
	case p.request.Drop:
		return p.dropSubscription(ctx)
	}
	return p.keepSubscription(ctx)
}

// String names the object in a message.
func (p *pass) String() string { return fmt.Sprintf("%s %q", p.kind, p.object.Name) }

// sqlName names the object in a statement.
func (p *pass) sqlName() string {
	return strings.ToUpper(p.kind) + " " + pgtext.Identifier(p.object.Name)
}

func (p *pass) alter(clause string) string { return "ALTER " + p.sqlName() + " " + clause }

// finding ends a pass, with an outcome that is ready for the user.
type finding struct{ reason, message string }

func (f *finding) Error() string { return f.message }

func asFinding(err error) (found *finding, isOne bool) { return errors.AsType[*finding](err) }

func because(reason, format string, args ...any) *finding {
	return &finding{reason, fmt.Sprintf(format, args...)}
}

// session runs one message in the object's database. It holds no connection while the publisher is asked.
func (p *pass) session(ctx context.Context, message string) ([][]string, error) {
	ctx, cancel := context.WithTimeout(ctx, statementLimit+answerLimit)
	defer cancel()
	return p.layout.Session(ctx, p.object.DBName, map[string]string{
		"statement_timeout": fmt.Sprint(statementLimit.Milliseconds()),
		"lock_timeout":      "2s",
		// The database's owner can give it settings of its own.
		"role": "none",
	}, message)
}

// execute sends statements as one message, which makes them one transaction.
func (p *pass) execute(ctx context.Context, statements ...string) error {
	if len(statements) == 0 {
		return nil
	}
	_, err := p.session(ctx, strings.Join(statements, "; "))
	return err
}

// read decodes the JSON that a query gives. Without a row, or for NULL, it leaves the value as it is.
func (p *pass) read(ctx context.Context, value any, query string) error {
	rows, err := p.session(ctx, query)
	if err != nil || len(rows) == 0 || rows[0][0] == "" {
		return err
	}
	return json.Unmarshal([]byte(rows[0][0]), value)
}

// jsonLiteral hands a value to a query.
func jsonLiteral(value any) string {
	encoded, _ := json.Marshal(value)
	return pgtext.Literal(string(encoded))
}

func isMissingDatabase(err error) bool {
	const invalidCatalogName = "3D000"
	refusal, isRefusal := errors.AsType[*pgconn.PgError](err)
	return isRefusal && refusal.Code == invalidCatalogName
}

func describe(err error) string {
	text := err.Error()
	if refusal, isRefusal := errors.AsType[*pgconn.PgError](err); isRefusal {
		text = refusal.Message
		if refusal.Detail != "" {
			text += " (" + refusal.Detail + ")"
		}
	}
	return steady(text)
}

var processID = regexp.MustCompile(`\b(PID|[Pp]rocess) \d+`)

// steady makes one line of a server's message, without the figures that would change the report at each pass.
func steady(text string) string {
	const longest = 600
	text = processID.ReplaceAllString(strings.Join(strings.Fields(text), " "), "another process")
	return contract.Shorten(strings.TrimSuffix(text, "."), longest)
}

package logical

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/contract"
)

var publicationParameters = []parameter{
	{name: "publish_via_partition_root", column: "pubviaroot", fallback: "false"},
	{
		name: "publish_generated_columns", column: "pubgencols", since: 18, fallback: "none",
		codes: map[string]string{"n": "none", "s": "stored"},
	},
}

// operations are the words of the parameter publish. Each has a column of its own.
var operations = []string{"insert", "update", "delete", "truncate"}

// publication is one that exists.
type publication struct {
	stored
	WALLevel string
	// Unidentified are its tables without a replica identity.
	Unidentified []table
}

var publicationQuery = `
SELECT json_build_object(` + storedFields("pg_publication", "pubowner") + `,
  'walLevel', current_setting('wal_level'),
  'unidentified', (
    SELECT json_agg(json_build_object(` + tableFields + `))
    FROM pg_get_publication_tables(o.pubname::text) t JOIN pg_class c ON c.oid = t.relid
    WHERE (o.pubupdate OR o.pubdelete) AND c.relkind = 'r' AND c.relreplident <> 'f' AND NOT EXISTS (
      SELECT FROM pg_index i WHERE i.indrelid = c.oid
        AND (c.relreplident = 'd' AND i.indisprimary OR c.relreplident = 'i' AND i.indisreplident))))
FROM pg_publication o WHERE o.pubname = `

// readPublication returns nil if there is none.
func (p *pass) readPublication(ctx context.Context) (found *publication, err error) {
	err = p.read(ctx, &found, publicationQuery+pgtext.Literal(p.object.Name))
	return found, err
}

func (p *pass) keepPublication(ctx context.Context) error {
	found, err := p.readPublication(ctx)
	if err != nil {
		return err
	}
	var statements []string
	if found == nil {
		statements, err = p.createPublication(ctx)
	} else {
		statements, err = p.alterPublication(ctx, found)
	}
	if err != nil {
		return err
	}
	if len(statements) > 0 {
		if err := p.execute(ctx, statements...); err != nil {
			return err
		}
		if found, err = p.readPublication(ctx); err != nil {
			return err
		}
	}
	return p.judgePublication(found)
}

func (p *pass) judgePublication(found *publication) error {
	if found == nil {
		return because(contract.LogicalStarting, "Someone has just dropped the %s. It is made again.", p)
	}
	if found.WALLevel != "logical" {
		return because(contract.LogicalWALLevelTooLow,
			"The %s sends nothing while the Cluster's wal_level is %s. Set it to logical.", p, found.WALLevel)
	}
	p.isApplied = true
	applied := because(contract.LogicalApplied, "The database %q has the %s as declared.", p.object.DBName, p)
	if len(found.Unidentified) > 0 {
		applied.message += " PostgreSQL now refuses UPDATE and DELETE on these tables, until they have a primary key " +
			"or a REPLICA IDENTITY: " + listTables(found.Unidentified) + "."
	}
	return applied
}

// createPublication returns the statements.
func (p *pass) createPublication(ctx context.Context) ([]string, error) {
	var major int
	if err := p.read(ctx, &major, "SELECT "+majorVersion); err != nil {
		return nil, err
	}
	wanted, err := p.wantedPublicationValues(major)
	if err != nil {
		return nil, err
	}
	clause := "ALL TABLES"
	if target := p.request.Publication.Target; !target.AllTables {
		if _, err := p.wantedMembers(ctx, major); err != nil {
			return nil, err
		}
		clause = targetClause(target)
	}
	create := fmt.Sprintf("CREATE %s FOR %s WITH %s", p.sqlName(), clause, wanted.clause())
	return []string{create, p.writeMark(p.newMark())}, nil
}

// alterPublication returns the statements, of which there are none at rest.
func (p *pass) alterPublication(ctx context.Context, found *publication) (statements []string, err error) {
	if _, err := p.claim(ctx, found.stored); err != nil {
		return nil, err
	}
	target := p.request.Publication.Target
	if hasAll := found.Columns["puballtables"] == "true"; hasAll != target.AllTables {
		return nil, because(contract.LogicalCannotApply,
			"PostgreSQL cannot change spec.target.allTables, which is %t for the %s. Set it back, or make a "+
				"Publication with another spec.name.", hasAll, p)
	}
	wanted, err := p.wantedPublicationValues(found.Major)
	if err != nil {
		return nil, err
	}
	current := storedValues(publicationParameters, found.Columns)
	current["publish"] = listOperations(func(word string) bool { return found.Columns["pub"+word] == "true" })
	if differing := wanted.differingFrom(current); len(differing) > 0 {
		statements = append(statements, p.alter("SET "+differing.clause()))
	}
	if target.AllTables {
		return statements, nil
	}
	isCurrent, err := p.hasWantedMembers(ctx, found)
	if err == nil && !isCurrent {
		statements = append(statements, p.alter("SET "+targetClause(target)))
	}
	return statements, err
}

func (p *pass) wantedPublicationValues(major int) (values, error) {
	declared := p.request.Publication.Parameters
	wanted, err := wantedValues(publicationParameters, declared, major)
	if err != nil {
		return nil, err
	}
	list, isDeclared := declared["publish"]
	wanted["publish"] = listOperations(func(word string) bool {
		return !isDeclared || strings.Contains(strings.ToLower(list), word)
	})
	return wanted, nil
}

func listOperations(isPublished func(string) bool) string {
	isLeftOut := func(word string) bool { return !isPublished(word) }
	return strings.Join(slices.DeleteFunc(slices.Clone(operations), isLeftOut), ", ")
}

func (p *pass) dropPublication(ctx context.Context) error {
	found, err := p.readPublication(ctx)
	if err != nil {
		return err
	}
	if found == nil {
		return p.dropped()
	}
	if err := p.checkDrop(found.stored); err != nil {
		return err
	}
	if err := p.execute(ctx, "DROP "+p.sqlName()); err != nil {
		return err
	}
	return p.dropped()
}

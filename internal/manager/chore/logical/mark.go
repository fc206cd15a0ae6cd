package logical

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/postgres"
)

const markFormat = 1

// mark is the comment of a publication or a subscription. It is written in the transaction that creates the object, and
// in each one that changes what it records.
type mark struct {
	Format int `json:"statehook"`
	contract.LogicalOwner
	// SlotPending is set until the subscription's slot is known to exist. Later, a missing slot is never made again,
	// because the changes in between would be lost unnoticed.
	SlotPending bool `json:"slotPending,omitempty"`
	// Paused is set while the manager has disabled the subscription. It enables no other.
	Paused bool `json:"paused,omitempty"`
}

func (p *pass) newMark() mark { return mark{Format: markFormat, LogicalOwner: p.request.Owner} }

// writeMark returns the statement.
func (p *pass) writeMark(m mark) string { return "COMMENT ON " + p.sqlName() + " IS " + jsonLiteral(m) }

// stored is what the catalog has of either kind.
type stored struct {
	// Columns are those of its row, as text.
	Columns map[string]string
	Comment string
	// IsSuperusers is false for an object on which anyone may have written a mark.
	IsSuperusers bool
	// Major is the version of the Pod's own PostgreSQL.
	Major int
}

// storedFields are the arguments of json_build_object for a [stored], from the row o of a catalog.
func storedFields(catalog, ownerColumn string) string {
	return fmt.Sprintf(`'columns', (SELECT json_object_agg(key, value) FROM jsonb_each_text(to_jsonb(o))),
  'comment', obj_description(o.oid, %s),
  'isSuperusers', (SELECT rolsuper FROM pg_roles WHERE oid = o.%s),
  'major', %s`, pgtext.Literal(catalog), ownerColumn, majorVersion)
}

const majorVersion = "current_setting('server_version_num')::int / 10000"

// mark is zero for an object without one.
func (s stored) mark() mark {
	var found mark
	if !s.IsSuperusers || !strings.HasPrefix(s.Comment, contract.MarkPrefix) {
		return mark{}
	}
	if json.Unmarshal([]byte(s.Comment), &found) != nil {
		// A later format may give the keys other types.
		return mark{Format: -1}
	}
	return found
}

// claim returns the mark of an object that the request may change. It renews that of a parent which was made again.
func (p *pass) claim(ctx context.Context, object stored) (mark, error) {
	found := object.mark()
	switch {
	case found.Format != 0 && found.Format != markFormat:
		return found, because(contract.LogicalUnknownMark,
			"The %s has an ownership mark that this release cannot read. Run the statehook that wrote it.", p)
	case found.LogicalOwner == p.request.Owner:
		return found, nil
	case found.IsNamesake(p.request.Owner):
		found.LogicalOwner = p.request.Owner
		return found, p.execute(ctx, p.writeMark(found))
	case p.isAskedForBy(found.LogicalOwner):
		return found, because(contract.LogicalNotOurs,
			"The %s belongs to the object %s in this namespace. Use another spec.name, or delete that object first.",
			p, found.Name)
	case p.request.Adopt:
		found.Format, found.LogicalOwner = markFormat, p.request.Owner
		// Only a superuser's subscription may take its password from a file.
		return found, p.execute(ctx, p.alter("OWNER TO "+postgres.Superuser), p.writeMark(found))
	}
	return found, because(contract.LogicalNotOurs,
		"The %s exists in the database %q, %s, and is left as it is. Use another spec.name, or hand it over: "+
			"kubectl -n %s annotate %ss.statehook.dev %s %s=%s",
		p, p.object.DBName, found.describe(), p.request.Owner.Namespace, p.kind, p.request.Owner.Name,
		v1alpha1.LogicalAdoptAnnotation, "'"+strings.ReplaceAll(p.object.Name, "'", `'\''`)+"'")
}

func (m mark) describe() string {
	if m.Format == 0 {
		return "has no ownership mark"
	}
	return fmt.Sprintf("has the mark of %s/%s in the installation %s", m.Namespace, m.Name, m.Installation)
}

// isAskedForBy keeps two parents that both say "adopt" from taking the object from each other for ever.
func (p *pass) isAskedForBy(owner contract.LogicalOwner) bool {
	return slices.ContainsFunc(ReadInput(p.input).Requests, func(other contract.LogicalRequest) bool {
		return other.Owner.IsNamesake(owner) && KeyOf(other) == KeyOf(p.request)
	})
}

// checkDrop returns nil only for an object with this very parent's mark.
func (p *pass) checkDrop(object stored) error {
	if found := object.mark(); found.Format != markFormat || found.LogicalOwner != p.request.Owner {
		return because(contract.LogicalNothingDropped, "The %s does not have this object's ownership mark.", p)
	}
	return nil
}

func (p *pass) dropped() error {
	return because(contract.LogicalDropped, "No %s is left in the database %q.", p, p.object.DBName)
}

package logical

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/contract"
)

// subscription is one that exists.
type subscription struct {
	stored
	Publications []string
	// Tables are all that it has taken on, and Copying those whose first copy has not ended.
	Tables, Copying []table
	// Worker is nil while no apply worker runs.
	Worker *worker

	// claimed is its mark, once [pass.claim] has accepted that.
	claimed mark
}

func (s *subscription) slotName() string { return s.Columns["subslotname"] }
func (s *subscription) isEnabled() bool  { return s.Columns["subenabled"] == "true" }

const subscribedTables = `SELECT json_agg(json_build_object(` + tableFields + `))
    FROM pg_subscription_rel JOIN pg_class c ON c.oid = srrelid WHERE srsubid = o.oid`

var subscriptionQuery = `
SELECT json_build_object(` + storedFields("pg_subscription", "subowner") + `,
  'publications', o.subpublications,
  'tables', (` + subscribedTables + `),
  'copying', (` + subscribedTables + ` AND srsubstate <> 'r'),
  'worker', (` + workerQuery + `))
FROM pg_subscription o JOIN pg_database d ON d.oid = o.subdbid
WHERE d.datname = current_database() AND o.subname = `

// readSubscription returns nil if there is none.
func (p *pass) readSubscription(ctx context.Context) (found *subscription, err error) {
	err = p.read(ctx, &found, subscriptionQuery+pgtext.Literal(p.object.Name))
	return found, err
}

// option is one of the parameters that tell CREATE SUBSCRIPTION what to do. All are true by default, unless connect
// is false.
func (p *pass) option(name string) bool {
	declared := p.request.Subscription.Parameters
	if value, isBoolean := v1alpha1.ParseBoolean(declared[name]); isBoolean {
		return value
	}
	return name == "connect" || p.option("connect")
}

func (p *pass) keepSubscription(ctx context.Context) error {
	spec := p.request.Subscription
	source, err := p.findPublisher()
	if err != nil {
		return err
	}
	found, err := p.readSubscription(ctx)
	if err != nil {
		return err
	}
	if found == nil {
		return p.createSubscription(ctx, source)
	}
	if found.claimed, err = p.claim(ctx, found.stored); err != nil {
		return err
	}
	if found.slotName() == "" {
		return p.detached()
	}
	if err := p.alterLocally(ctx, found, source); err != nil {
		return err
	}

	p.isApplied = p.needsNoRemoteChange(found)
	published, err := source.readPublished(ctx, spec.PublicationName, spec.Slot())
	if err != nil {
		return err
	}
	if err := p.alterWithPublisher(ctx, found, source, published); err != nil {
		return err
	}
	p.isApplied = true
	if err := p.resume(ctx, found); err != nil {
		return err
	}
	if err := p.refresh(ctx, found, published); err != nil {
		return err
	}
	return p.judgeSubscription(found, published)
}

func (p *pass) detached() error {
	return because(contract.LogicalDetached,
		"The %s has no slot. A recovery takes that away, because the publisher has moved on, and the original may "+
			"still read it. To start afresh, run DROP %s, and TRUNCATE its tables. To go on and miss the changes in "+
			"between, run: %s; %s.",
		p, p.sqlName(), p.alter("SET (slot_name = '"+p.request.Subscription.Slot()+"')"), p.alter("ENABLE"))
}

// createSubscription makes it disabled and without its slot, which PostgreSQL allows in a transaction. So it never
// exists without its mark, and no slot exists that nothing records.
func (p *pass) createSubscription(ctx context.Context, source publisher) error {
	spec := p.request.Subscription
	var major int
	if err := p.read(ctx, &major, "SELECT "+majorVersion); err != nil {
		return err
	}
	with, err := p.wantedSubscriptionValues(major)
	if err != nil {
		return err
	}
	maps.Copy(with, values{"connect": "false", "create_slot": "false", "enabled": "false", "slot_name": spec.Slot()})
	var published remote
	if p.option("connect") {
		if published, err = p.checkNewSubscription(ctx, source); err != nil {
			return err
		}
		with["connect"] = "true"
		with["copy_data"] = strconv.FormatBool(p.option("copy_data"))
		if major >= failoverSince && p.option("create_slot") {
			with["failover"] = strconv.FormatBool(p.wantsFailover(published))
		}
	}

	created := p.newMark()
	created.Paused = true
	created.SlotPending = p.option("create_slot")
	create := fmt.Sprintf("CREATE %s CONNECTION %s PUBLICATION %s WITH %s",
		p.sqlName(), pgtext.Literal(source.connInfo), pgtext.Identifier(spec.PublicationName), with.clause())
	if err := p.execute(ctx, create, p.writeMark(created)); err != nil {
		return err
	}
	if created.SlotPending {
		if err := p.createSlot(ctx, &created, source, published); err != nil {
			return err
		}
	}
	return p.starting()
}

func (p *pass) checkNewSubscription(ctx context.Context, source publisher) (remote, error) {
	spec := p.request.Subscription
	published, err := source.readPublished(ctx, spec.PublicationName, spec.Slot())
	switch {
	case err != nil:
	case p.option("create_slot") && published.Slot != nil:
		err = p.slotTaken(source)
	case !p.option("create_slot") && published.Slot == nil:
		err = because(contract.LogicalSlotMissing,
			"The publisher %s has no slot %q. Create it, or remove spec.parameters.create_slot.",
			source.name, spec.Slot())
	default:
		err = p.checkFailover(published)
	}
	if err != nil {
		return published, err
	}
	return published, p.checkNewTables(ctx, published.Tables)
}

// resume enables the subscription only if the manager has disabled it. It returns nil for one that was running.
func (p *pass) resume(ctx context.Context, found *subscription) error {
	switch {
	case !p.option("enabled"):
		return because(contract.LogicalDisabled,
			"spec.parameters keeps the %s disabled. Its slot keeps WAL on the publisher meanwhile.", p)
	case found.claimed.Paused:
		found.claimed.Paused = false
		if err := p.execute(ctx, p.alter("ENABLE"), p.writeMark(found.claimed)); err != nil {
			return err
		}
		return p.starting()
	case !found.isEnabled():
		return because(contract.LogicalDisabled,
			"The %s was disabled by a person, by disable_on_error or by an upgrade.%s To go on, run %s.",
			p, p.lastError(""), p.alter("ENABLE"))
	}
	return nil
}

// refresh takes on the tables that the publication has gained, and lets go of those that it has lost. It returns nil
// if there are none.
func (p *pass) refresh(ctx context.Context, found *subscription, published remote) error {
	added := without(published.Tables, found.Tables)
	if len(added) == 0 && len(without(found.Tables, published.Tables)) == 0 {
		return nil
	}
	if err := p.checkNewTables(ctx, added); err != nil {
		return err
	}
	refresh := fmt.Sprintf("REFRESH PUBLICATION WITH (copy_data = %t)", p.option("copy_data"))
	if err := p.execute(ctx, p.alter(refresh)); err != nil {
		return err
	}
	return because(contract.LogicalStarting, "The publication's tables have changed, and the %s follows.", p)
}

func (p *pass) hasWantedPublication(found *subscription) bool {
	return slices.Equal(found.Publications, []string{p.request.Subscription.PublicationName})
}

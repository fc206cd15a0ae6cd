package logical

import (
	"context"
	"time"

	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/contract"
)

// This file creates a subscription's slot on the publisher, and drops the two together.

// slotLimit ends a later try to create a slot.
const slotLimit = 2 * time.Minute

// keepSlot returns nil once the subscription has the slot of the spec, and that is usable.
func (p *pass) keepSlot(ctx context.Context, found *subscription, source publisher, published remote) error {
	name := p.request.Subscription.Slot()
	if found.claimed.SlotPending && found.slotName() == name {
		return p.finishSlot(ctx, found, source, published)
	}
	switch existing := published.Slot; {
	case existing == nil && found.slotName() != name:
		return because(contract.LogicalCannotApply,
			"The %s reads the slot %q, and the publisher %s has no slot %q to change to. Set "+
				"spec.parameters.slot_name to the former.", p, found.slotName(), source.name, name)
	case existing == nil || existing.IsLost || !existing.IsUsable:
		return because(contract.LogicalSlotMissing,
			"The publisher %s has no usable slot %q. It was dropped, fell too far behind, or was lost in a change of "+
				"primary. A new one would skip the changes in between, so none is made. To start afresh, delete the "+
				"Subscription with the policy delete, TRUNCATE its tables, and create it again.", source.name, name)
	case found.slotName() != name:
		found.Worker = nil
		found.claimed.SlotPending = false
		return p.execute(ctx, p.alter("SET (slot_name = "+pgtext.Literal(name)+")"), p.writeMark(found.claimed))
	}
	return nil
}

// finishSlot goes on where an earlier pass was cut off. The name was free when the subscription was made.
func (p *pass) finishSlot(ctx context.Context, found *subscription, source publisher, published remote) error {
	switch existing := published.Slot; {
	case existing == nil:
		return p.createSlot(ctx, &found.claimed, source, published)
	case existing.IsActive || !existing.IsUsable:
		return because(contract.LogicalSlotNotCreated,
			"The slot %q on the publisher %s is still being made, or is someone else's.", found.slotName(), source.name)
	}
	found.claimed.SlotPending = false
	return p.execute(ctx, p.writeMark(found.claimed))
}

func (p *pass) createSlot(ctx context.Context, claimed *mark, source publisher, published remote) error {
	limit := questionLimit
	if p.hasTriedSlot {
		limit = slotLimit
	}
	p.hasTriedSlot = true
	name := p.request.Subscription.Slot()
	err := source.createSlot(ctx, limit, name, p.wantsFailover(published))
	if isDuplicate(err) {
		// Another subscriber was faster. This subscription has never run, and must not come to take that slot.
		if err := p.dropWithoutSlot(ctx); err != nil {
			return err
		}
		return p.slotTaken(source)
	}
	if err != nil {
		return because(contract.LogicalSlotNotCreated,
			"The publisher %s has not made the slot %q: %v. For that it needs room in max_replication_slots, and "+
				"waits for its open transactions to end.", source.name, name, err)
	}
	claimed.SlotPending = false
	return p.execute(ctx, p.writeMark(*claimed))
}

func (p *pass) slotTaken(source publisher) error {
	return because(contract.LogicalSlotTaken,
		"The publisher %s has a slot %q already, which may be another subscriber's. Choose another name with "+
			"spec.parameters.slot_name, or drop that slot. To read on from it, set "+
			"spec.parameters.create_slot to false.",
		source.name, p.request.Subscription.Slot())
}

func (p *pass) dropWithoutSlot(ctx context.Context) error {
	return p.execute(ctx, p.alter("DISABLE"), p.alter("SET (slot_name = NONE)"), "DROP "+p.sqlName())
}

// dropSubscription asks the publisher first. A DROP that waits for it would hold a lock that all subscriptions need.
func (p *pass) dropSubscription(ctx context.Context) error {
	found, err := p.readSubscription(ctx)
	if err != nil {
		return err
	}
	if found == nil {
		return p.dropped()
	}
	if err := p.checkDrop(found.stored); err != nil {
		return err
	}
	hasSlot, err := p.prepareSlotForDrop(ctx, found)
	if err != nil {
		return err
	}
	if hasSlot {
		err = p.execute(ctx, "DROP "+p.sqlName())
	} else {
		err = p.dropWithoutSlot(ctx)
	}
	if err != nil {
		return err
	}
	return p.dropped()
}

// prepareSlotForDrop reports whether there is a slot for the DROP to take along.
func (p *pass) prepareSlotForDrop(ctx context.Context, found *subscription) (hasSlot bool, err error) {
	if found.slotName() == "" {
		return false, nil
	}
	source, err := p.findPublisher()
	if err != nil {
		return false, p.slotWouldBeLeft(found, err)
	}
	published, err := source.read(ctx, "", found.slotName())
	switch existing := published.Slot; {
	case err != nil:
		return false, p.slotWouldBeLeft(found, err)
	case existing == nil:
		return false, nil
	case existing.IsActive && (found.Worker == nil || !found.Worker.HasReceived):
		return false, p.slotWouldBeLeft(found,
			because(contract.LogicalSlotInUse, "Someone else reads the slot on the publisher %s.", source.name))
	case !existing.IsUsable && !existing.IsLost:
		// It only has the same name.
		return false, nil
	case found.Columns["subconninfo"] != source.connInfo:
		return true, p.execute(ctx, p.alter("CONNECTION "+pgtext.Literal(source.connInfo)))
	}
	return true, nil
}

func (p *pass) slotWouldBeLeft(found *subscription, cause error) error {
	reason := contract.LogicalPublisherUnavailable
	if explained, isExplained := asFinding(cause); isExplained {
		reason = explained.reason
	}
	return because(reason,
		"The %s is not dropped yet, because its slot %q would be left on the publisher, and keep WAL there. %v "+
			"To drop it all the same, run in the database %q: %s; %s.",
		p, found.slotName(), cause, p.object.DBName, p.alter("DISABLE"), p.alter("SET (slot_name = NONE)"))
}

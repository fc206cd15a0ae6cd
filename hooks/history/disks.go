package history

import (
	"maps"

	"k8s.io/apimachinery/pkg/types"

	mc "github.com/statehook/statehook/metacontroller"
)

// disk is what an instance's data volume really holds.
type disk struct {
	// filled is set once a Job has made a data directory on it, and served once PostgreSQL has run on that.
	filled, served bool
	// major is the version of PostgreSQL that has filled it.
	major int
	// retired is set once its manager has confirmed that it will never be the primary.
	retired bool
	// diverged is set once it holds WAL that the primary lacks.
	diverged bool
	// claims are those that hold a part of the instance's data: the UID that each name had at the last write.
	claims map[string]types.UID
}

// disks finds the disk of a Pod, a Job or a claim in the ledger, and records the writes to it.
type disks struct {
	world  world
	ledger *ledger
}

// dataClaimUID is the UID of the data claim of the object's instance, or "".
func (d *disks) dataClaimUID(o *object) types.UID {
	claim := d.world.find(mc.Claims.Resource, label(o, instanceLabel))
	if claim == nil {
		return ""
	}
	return claim.GetUID()
}

// ofInstance returns the disk of the instance that the object belongs to.
func (d *disks) ofInstance(o *object) disk { return d.ledger.disks[d.dataClaimUID(o)] }

// ofDataClaim is empty for any other claim.
func (d *disks) ofDataClaim(claim *object) disk { return d.ledger.disks[claim.GetUID()] }

// anyServed reports whether a claim is left on which PostgreSQL has run.
func (d *disks) anyServed() bool {
	for _, claim := range d.world.All(mc.Claims.Resource) {
		if d.ofDataClaim(claim).served && !isDeleting(claim) {
			return true
		}
	}
	return false
}

// withPartOn returns the disk whose data is on the claim, even if the instance's data claim has gone.
func (d *disks) withPartOn(claim *object) disk {
	for _, other := range d.ledger.disks {
		if other.served && other.claims[claim.GetName()] == claim.GetUID() {
			return other
		}
	}
	return d.ofInstance(claim)
}

// write records that a Pod or a Job has written to its claims.
func (d *disks) write(workload *object, change func(*disk)) {
	written := d.ofInstance(workload)
	// A checkpoint shares the old map.
	claims := map[string]types.UID{}
	maps.Copy(claims, written.claims)
	for _, name := range claimsOf(workload) {
		claims[name] = d.world.find(mc.Claims.Resource, name).GetUID()
	}
	written.claims = claims
	change(&written)
	d.ledger.disks[d.dataClaimUID(workload)] = written
}

// move follows a claim that was restored under a new UID.
func (d *disks) move(from, to types.UID) {
	moved, exists := d.ledger.disks[from]
	if !exists {
		return
	}
	moved.claims = nil
	d.ledger.disks[to] = moved
	delete(d.ledger.disks, from)
}

// replacedClaim names a claim of the workload that is not the one to which its instance's data was written, or is "".
func (d *disks) replacedClaim(workload *object) string {
	writtenTo := d.ofInstance(workload).claims
	for _, name := range claimsOf(workload) {
		formerUID, known := writtenTo[name]
		claim := d.world.find(mc.Claims.Resource, name)
		if known && claim != nil && claim.GetUID() != formerUID {
			return name
		}
	}
	return ""
}

package history

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/statehook/statehook/internal/service/sqladmin"
)

// ledger is what has really happened in a history, which no cache and no status can forget.
// Together with the simulator's state, it is all that changes while a history runs.
type ledger struct {
	// release is the installed release of statehook, 0 or 1.
	release int
	// audited histories get the checks that are too slow for all.
	audited bool

	requests requests
	// earlierStatuses holds the status that each parent had before Metacontroller last wrote to it.
	earlierStatuses map[key]map[string]any
	// secrets are all passwords and keys that a Secret has held, plain and in base64.
	secrets []string

	// disks are by the UID of an instance's data claim.
	disks       map[types.UID]disk
	generations generations
	// databases are those on the SQL server, by name.
	databases map[string]sqlDatabase
	sqlDown   bool
	schema    schema
	// backends are by name.
	backends map[string]backend
}

// requests is what the user has asked for, and what that allows or explains.
type requests struct {
	// manifests are the objects as the user last wanted them, with their last valid spec.
	manifests map[key]*object
	// invalidNow holds the parents that have an invalid spec instead.
	invalidNow map[key]bool
	// invalidGenerations holds every invalid spec so far, since a cache may still show an old one.
	invalidGenerations map[generation]bool
	// fewestInstances is the lowest spec.instances that a Cluster has had.
	fewestInstances int64
	did             map[userAction]bool
}

// generation is one version of a parent's spec.
type generation struct {
	uid    types.UID
	number int64
}

func newLedger() *ledger {
	return &ledger{
		requests: requests{
			manifests:          map[key]*object{},
			invalidNow:         map[key]bool{},
			invalidGenerations: map[generation]bool{},
			did:                map[userAction]bool{},
		},
		earlierStatuses: map[key]map[string]any{},
		disks:           map[types.UID]disk{},
		generations:     newGenerations(),
		databases:       map[string]sqlDatabase{},
		backends:        map[string]backend{},
	}
}

// clone shares the values in the maps, which are replaced but never changed.
func (l *ledger) clone() ledger {
	clone := *l
	clone.requests.manifests = maps.Clone(l.requests.manifests)
	clone.requests.invalidNow = maps.Clone(l.requests.invalidNow)
	clone.requests.invalidGenerations = maps.Clone(l.requests.invalidGenerations)
	clone.requests.did = maps.Clone(l.requests.did)
	clone.earlierStatuses = maps.Clone(l.earlierStatuses)
	clone.secrets = slices.Clone(l.secrets)
	clone.disks = maps.Clone(l.disks)
	clone.generations = l.generations.clone()
	clone.databases = maps.Clone(l.databases)
	clone.backends = maps.Clone(l.backends)
	return clone
}

// isUsers reports whether the object comes from one of the user's manifests.
func (r *requests) isUsers(k key) bool { return r.manifests[k] != nil }

func (r *requests) manifestKeys() []key {
	return slices.SortedFunc(maps.Keys(r.manifests), func(a, b key) int {
		return strings.Compare(a.String(), b.String())
	})
}

// userAction is something that the user did, to one object or to none in particular.
type userAction struct {
	what   string
	target types.UID
}

// These allow something to be deleted.
var (
	deletedNamespace  = userAction{what: "deleted the namespace"}
	disabledSuperuser = userAction{what: "switched superuser access off"}

	scheduledWithPolicyDelete = userAction{what: "gave a schedule the policy Delete"}
	scheduledAsOwner          = userAction{what: "made a schedule the owner of its Backups"}
)

// These take away what a schedule knows of its runs.
var (
	deletedScheduleMemory  = userAction{what: "deleted a schedule, or its ConfigMap"}
	deletedScheduledBackup = userAction{what: "deleted a Backup that a schedule had made"}
)

// These explain a parent that never gets Ready again.
var (
	destroyedData          = userAction{what: "deleted something that held data"}
	deletedKeptVolumes     = userAction{what: "deleted the volumes that a restore had set aside"}
	movedArchive           = userAction{what: "gave an ObjectStore another destinationPath"}
	lostPartOfData         = userAction{what: "deleted one volume of a data directory as its Job ended"}
	droppedAfterRetaining  = userAction{what: "chose Delete too late for the retained Secret to go too"}
	askedForInvalidUpgrade = userAction{what: "asked for an OpenStack release that may not follow"}
)

func deletedWithPolicyDelete(parent types.UID) userAction {
	return userAction{"deleted it under the policy Delete", parent}
}

func askedToDestroy(parent types.UID) userAction {
	return userAction{"deleted it under the policy Delete, with its children", parent}
}

func orphanedChildren(parent types.UID) userAction {
	return userAction{"deleted it with --cascade=orphan", parent}
}

// leftWithoutSecondOwner means that the parent's retained children have lacked the second owner that protects them.
// It is also recorded for each object that a restore has brought back.
func leftWithoutSecondOwner(parent types.UID) userAction {
	return userAction{"restored it from a dump, or changed its policy from Delete to Retain", parent}
}

// changedPolicyInALag means that a sync may take the owners from before the policy Delete for the present ones.
func changedPolicyInALag(parent types.UID) userAction {
	return userAction{"changed its policy from Delete to Retain while a cache lagged", parent}
}

// finishedRun is recorded when a Backup first completes or fails.
func finishedRun(backup string) userAction {
	return userAction{what: "has seen the end of the Backup " + backup}
}

func askedForLogin(name string, access sqladmin.Access) userAction {
	return userAction{what: "asked for the " + string(access) + " login " + name}
}

func orphanedBeforeCreation(child types.UID) userAction {
	return userAction{"deleted its parent with --cascade=orphan before it was made", child}
}

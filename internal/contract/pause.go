package contract

import "time"

// A Pooler keeps a session on each instance that it sends clients to. It and the instance's manager talk through the
// application_name of their sessions, which pg_stat_activity shows to every role beside the session's user. That works
// on a standby too. Each side believes only the other's user, so no ordinary role has a say.
//
// A planned stop goes like this:
//
//  1. The manager says [ManagerWillStop], and names possible successors with [ManagerSuccessor].
//  2. Each Pooler answers [PoolerAlert], and from then on looks often. One that hangs is left out here, before any
//     client waits.
//  3. The manager says [ManagerStops].
//  4. Each Pooler takes its clients off the instance, and ends its session. Then the manager stops PostgreSQL.
//  5. A Pooler that has paused resumes on the first instance whose manager says that it has the right role.

// The names of the sessions of a manager, which are the superuser's.
const (
	// ManagerSays begins all of them.
	ManagerSays = "statehook: "

	ManagerServesAsPrimary = ManagerSays + Primary
	ManagerServesAsReplica = ManagerSays + Replica
	// ManagerHasNoRole is said while PostgreSQL runs, but is in no Service.
	ManagerHasNoRole = ManagerSays + "no role"
	ManagerWillStop  = ManagerSays + "will stop"
	ManagerStops     = ManagerSays + "stops"
	// ManagerSuccessor is followed by an IP address. Each successor takes a session, since a name has only 63 bytes.
	ManagerSuccessor = ManagerSays + "next "
)

// The names of a Pooler's session, which is that of [PoolerRole].
const (
	PoolerWatching = "statehook-pooler: watching"
	PoolerAlert    = "statehook-pooler: alert"
)

const (
	// PoolerLookInterval is how often a Pooler that is not alert reads what the manager says.
	PoolerLookInterval = 500 * time.Millisecond
	// PoolerDrainLimit is how long a Pooler lets open transactions go on.
	PoolerDrainLimit = 5 * time.Second
)

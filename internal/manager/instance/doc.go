// Package instance is the first process of an instance's container. It runs PostgreSQL in the role that the election
// gives it, and keeps it in step with the hooks' input. It touches the Pod's volumes and its own server, reads from
// the primary, and is the only part of a running manager that talks to the API server.
//
// # Who does what
//
// Two loops share nothing but a [mailbox], and never wait for each other:
//
//   - The [elector] reads and writes the Lease, asks package election for a decision, and leaves that in the mailbox
//     as an order. It also publishes the Pod's role and report.
//   - The [supervisor] owns PostgreSQL's process. At least once a second it carries out the order, through [primary]
//     or [standby], and leaves the facts that it has found in the mailbox.
//
// All other work is in the background: the chores of package chore, and the uploads of package archive. A new order
// ends whatever the supervisor is waiting for, except a shutdown and a rewind that has begun to change the data.
//
// # A failover
//
//  1. The primary's elector can neither renew the Lease nor get new WAL to every replica on its roster. After
//     [election.Timing.Fence], the timer of its [seat] replaces the order, and the mailbox aborts PostgreSQL right
//     then, whatever the supervisor is doing. This is called fencing. A hung volume has the same effect: see
//     [watchVolumes].
//  2. Each replica on the roster has seen neither a renewal nor new WAL for [election.Timing.Duration], which is
//     longer. Its elector gives the order Detach. The supervisor stops the streaming and finds the final position,
//     which the elector publishes as a ballot.
//  3. The replica with the most WAL writes the Lease and gets the order Lead. It now holds the Lease, but accepts no
//     writes until [primary.lead] has promoted it. Only then is the Pod labelled as the primary.
//  4. The others get the order Follow. A former primary is first made a standby by the [rewinder].
//
// In a switchover, [primary.switchOver] shuts PostgreSQL down, and the elector gives the Lease up to the successor.
// The hooks' plan asks for that, or [watchKubelet] does. Before any planned stop, [server.pausePoolers] has the
// Poolers take their clients off.
//
// # A scale-down
//
// A replica that the hooks' plan names as retiring gets the order Retire once the primary has taken it off the roster.
// [supervisor.retire] marks the volume and stops PostgreSQL, and the report then tells the hooks.
//
// # A replica cluster
//
// The Lease says whether the Cluster follows a source. Its holder then runs through [designated], and never through
// [primary]. [designated.demote] makes a standby of a primary, [designated.steer] chooses where the WAL comes from, and
// [designated.decidePromotion] tells the elector when a promotion may be written into the Lease. From there on it is
// step 3 of a failover. Package site finds the facts for all that.
//
// # Safety rules
//
// These orderings protect data. Each is a step of the supervisor itself, and so cannot be a background chore.
//
//   - synchronous_standby_names is in force before a promotion, and the slots exist before the Pod is labelled
//     as the primary: see [primary.lead].
//   - A primary that has just started sets its passwords before it is ready, since restored data has those of its
//     source: see [primary.lead].
//   - A replica is on the roster only once the server says that it has the WAL, and facts from before the present
//     order count for nothing: see [observer.readPrimary] and [mailbox.readStatus].
//   - No logical consumer gets ahead of a replica on the roster: see [consumerGuard].
//   - A replica keeps the WAL that waits for the archive, so it has that if it is promoted. No data is rewound or
//     retired while it has the only copy of a segment: see [rewinder.prepare] and [supervisor.retire].
//   - A stopped primary whose plan has a demotion does not start as a primary again: see [goal.awaitsDemotion].
//   - No data of a replica cluster is rewound without the user's word: see [rewinder.rewindFromSource].
//   - Old WAL leaves a full volume before a start, and never during one: see [supervisor.checkVolumes].
//   - An ALTER SYSTEM that the spec could not ask for is undone before a start and at every tick: see package settings.
//   - An input is reported as applied only once every chore has acted on it: see [reporter.settingsOutcome].
package instance

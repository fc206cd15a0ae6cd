package election

// A user stops the holder on purpose with a fence or a hibernation. It keeps its role meanwhile.

func (n *Node) isHolderPaused(v View) bool { return v.HolderPause != "" && v.Lease.Holder != n.Name }

func (n *Node) observePause(v View) {
	if n.isHolderPaused(v) {
		n.holderPause = v.HolderPause
		n.holderPausedAt = v.Now
	}
}

// sparesHolder outlasts the pause. A holder that has got a new Pod meanwhile takes its Lease back only once that has
// run out, and must be ahead of the standbys then.
func (n *Node) sparesHolder(v View) bool {
	return v.Lease.Holder != n.Name && v.Now.Sub(n.holderPausedAt) < 2*v.Timing.Duration
}

// withholdsFailover is false of a Lease that was given up, to which no delay applies either.
func (n *Node) withholdsFailover(v View) bool { return n.sparesHolder(v) && !v.Lease.isGivenUp() }

package election

import "time"

const (
	// welcomeTime is how long after a member was first missed its new manager is expected.
	welcomeTime = 10 * time.Second
	// welcomeInterval is the time between two renewals meanwhile.
	welcomeInterval = 250 * time.Millisecond
)

// welcome has the holder renew often while a manager is about to start, because that follows only a primary that it
// has seen renew.
type welcome struct {
	// absent are the members that do not stream, and since is when the latest of them was first missed.
	absent []string
	since  time.Time
}

func (w *welcome) observe(holder string, v View) {
	standbys := without(v.Members, []string{holder})
	absent := without(standbys, v.Self.StreamingAmong(standbys))
	if len(without(absent, w.absent)) > 0 {
		w.since = v.Now
	}
	w.absent = absent
}

func (w *welcome) renewalInterval(v View) time.Duration {
	if len(w.absent) > 0 && v.Now.Sub(w.since) < welcomeTime {
		return min(welcomeInterval, v.Timing.Renew)
	}
	return v.Timing.Renew
}

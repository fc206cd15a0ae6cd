package site

import (
	"errors"
	"time"
)

const (
	// maxGap is the longest that a witness may look away.
	maxGap = 15 * time.Second
	// maxSilence is how long a source that neither answers nor refuses connections may be taken to be down. Some
	// networks drop what is sent to a Service without Pods, but so does one that is cut.
	maxSilence = 5 * time.Minute
)

// Witness knows whether the source has been down ever since its stream ended. A shutdown's checkpoint alone proves
// nothing: the source may have started again, and taken commits that never came here.
type Witness struct {
	// DownSince is when the stream ended, and Received how far it had come. Both are zero if it has not, or if the
	// source may have run since.
	DownSince time.Time
	Received  uint64

	wasStreaming bool
	lookedAt     time.Time
	// downAt is when the source was last known to be down.
	downAt time.Time
}

// Observe is called every second or so, with the last look at the source.
func (w *Witness) Observe(now time.Time, isStreaming bool, received uint64, source Look[Server]) {
	hasLookedAway := now.Sub(w.lookedAt) > maxGap
	hasJustEnded := w.wasStreaming && !isStreaming
	w.lookedAt = now
	w.wasStreaming = isStreaming
	if hasJustEnded {
		w.DownSince = now
		w.Received = received
		w.downAt = now
	}
	isNews := source.IsAfter(w.DownSince)
	if isNews && errors.Is(source.Err, ErrDown) {
		w.downAt = source.AskedAt
	}
	hasRun := isStreaming || (isNews && !IsAway(source.Err))
	if hasRun || hasLookedAway || now.Sub(w.downAt) > maxSilence {
		w.DownSince = time.Time{}
		w.Received = 0
	}
}

// IsAway reports whether an error of [AskServer] shows no sign of the server's life.
func IsAway(err error) bool { return errors.Is(err, ErrDown) || errors.Is(err, ErrSilent) }

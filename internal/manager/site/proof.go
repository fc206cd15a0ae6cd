package site

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/common/wal"
)

// A promotion loses no commit if the last record that was replayed is the checkpoint of a clean shutdown, and the
// source has written nothing since. Any of three things shows the latter: its demotion token, its own word that it is
// in recovery at that position, or a [Witness].

const (
	// A source that stops this soon after the request for a promotion is taken to have been stopped for it.
	cutOverWindow = 15 * time.Second
	// One that stops later may only be restarting or switching over, and must stay down this long.
	restartGrace = 30 * time.Second
	// stallLimit is how long WAL that is known to exist may fail to arrive, before that is put to the user.
	stallLimit = 15 * time.Second
)

// UnprovenError means that a promotion would lose commits, or that this cannot be known. Any other error of
// [Evidence.Prove] is a wait that should end by itself.
type UnprovenError struct{ error }

func unproven(format string, args ...any) error { return UnprovenError{fmt.Errorf(format, args...)} }

// Evidence is all that the verdict on a promotion rests on.
type Evidence struct {
	// AskedAt is when the manager heard of the request, and ReplayedAt when its replay last moved, or AskedAt.
	Now, AskedAt, ReplayedAt time.Time
	// RequestedAt is when the user made it. That is long before AskedAt if the instance has restarted since.
	RequestedAt time.Time
	Own         Own
	// Final is [Own.FinalCheckpoint].
	Final *Checkpoint
	Token string
	// Source and Archive are nil if the source has no connection, or no archive.
	Source  *Look[Server]
	Archive *Look[Archive]
	Witness Witness
	// StandbyAt is the first position at which the source was seen in recovery since the request, or 0.
	StandbyAt uint64
}

// Prove returns nil if a promotion loses no commit.
func (e Evidence) Prove() error {
	if e.Source != nil {
		switch source := e.Source; {
		case !source.IsAfter(e.AskedAt):
			return errors.New("it asks the source how far its WAL goes")
		case DivergenceOf(source.Err) != "":
			return unproven("the source's commits would be lost, because %w", source.Err)
		case source.Succeeded() && !source.Value.InRecovery:
			return unproven("the source still accepts writes, so its latest commits and all later ones would be " +
				"lost; demote it or shut it down")
		case source.Succeeded() && source.Value.LSN > e.Own.Replayed:
			return e.awaitWAL("the source's last WAL")
		}
	}
	switch {
	case e.Token != "":
		return e.proveByToken()
	case e.Source == nil && e.Archive == nil:
		return unproven("the source is not known any more, and so neither is what would be lost")
	case e.Source == nil:
		return unproven("an archive cannot show whether the source has later commits; " +
			"demote the source, and give its token as spec.replica.promotionToken")
	case e.Source.Succeeded():
		return e.proveByRecovery()
	}
	return e.proveByShutdown()
}

func (e Evidence) isStalled() bool { return e.Now.Sub(e.ReplayedAt) > stallLimit }

func (e Evidence) awaitWAL(what string) error {
	if e.isStalled() {
		return unproven("%s has not arrived, and its commits would be lost", what)
	}
	return errors.New("it replays " + what)
}

func (e Evidence) proveByToken() error {
	token, err := v1alpha1.ParseDemotionToken(e.Token)
	if err != nil {
		return unproven("spec.replica.promotionToken is no demotion token: %w", err)
	}
	timeline, _ := strconv.ParseUint(token.Timeline, 10, 64)
	lsn := wal.ParseLSN(token.RedoLSN)
	switch {
	case token.SystemID != e.Own.System:
		return unproven("spec.replica.promotionToken is of another database, with the system identifier %s and not %s",
			token.SystemID, e.Own.System)
	case e.Own.Replayed <= lsn && e.Own.Timeline <= timeline:
		return e.awaitWAL(fmt.Sprintf("the WAL up to the token's checkpoint at %s", token.RedoLSN))
	case e.Final == nil || e.Final.LSN != lsn || e.Final.Timeline != timeline:
		return unproven("spec.replica.promotionToken is out of date: the WAL does not end with its checkpoint at %s "+
			"on the timeline %d; give the source's present token", token.RedoLSN, timeline)
	case e.Archive == nil || (e.Source != nil && e.Source.Succeeded()):
		return nil
	}
	// A source that was promoted again since would have left a new timeline in its archive.
	switch archive := e.Archive; {
	case !archive.IsAfter(e.AskedAt):
		return errors.New("it asks the source's archive whether that goes on after the token")
	case DivergenceOf(archive.Err) != "":
		return unproven("the source's commits would be lost, because %w", archive.Err)
	case archive.Succeeded() && (archive.Value.Missing != "" || archive.Value.Timeline > timeline):
		return unproven("spec.replica.promotionToken is out of date: the source's archive goes on after it")
	}
	return nil
}

func (e Evidence) proveByRecovery() error {
	source := e.Source.Value
	if e.Final != nil && source.LSN == e.Own.Replayed && source.History.Timeline == e.Own.Timeline {
		isRelayed := e.StandbyAt != 0 && e.StandbyAt <= e.Final.LSN
		if isRelayed && e.Now.Sub(e.ReplayedAt) < restartGrace {
			return fmt.Errorf("the source's own primary has shut down, and gets %s in case that is only a restart",
				restartGrace)
		}
		return nil
	}
	if e.Final != nil && !e.isStalled() {
		return errors.New("it waits until the source, which is in recovery, has replayed its own WAL")
	}
	return unproven("the source is in recovery, but its WAL does not end with a clean shutdown, " +
		"so its own primary may have later commits")
}

func (e Evidence) proveByShutdown() error {
	witness, cause := e.Witness, e.Source.Err
	switch {
	case !IsAway(cause):
		return unproven("it cannot be known what would be lost, because the source %w", cause)
	case e.Own.Replayed < e.Own.Received && !e.isStalled():
		return errors.New("it replays the WAL that it has received")
	case e.Final == nil:
		return unproven("any commit after %s would be lost: the WAL does not end with a clean shutdown, "+
			"and the source %w", wal.FormatLSN(e.Own.Replayed), cause)
	case witness.DownSince.IsZero() || witness.Received != e.Own.Received:
		return unproven("the source shut down at %s, but this instance has not watched it ever since, so it may have "+
			"run again; now it %w", e.Final.Time.Format(time.RFC3339), cause)
	case !e.Source.IsAfter(witness.DownSince):
		return errors.New("it makes sure that the source is down")
	case witness.DownSince.Sub(e.RequestedAt) > cutOverWindow && e.Now.Sub(witness.DownSince) < restartGrace:
		return fmt.Errorf("the source has shut down, and gets %s in case that is only a restart", restartGrace)
	}
	return nil
}

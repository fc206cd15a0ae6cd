package instance

import (
	"github.com/statehook/statehook/internal/manager/archive"
	"github.com/statehook/statehook/internal/manager/election"
)

// assignArchiving brings the archive's keeper in step with the order. The keeper does its work in the background.
func (s *supervisor) assignArchiving() {
	layout := s.server.process.Layout
	facts := s.observer.facts
	task := archive.Task{
		Role:       s.archiveRole(),
		Store:      s.goal.spec().Backup.BarmanObjectStore.Named(layout.Cluster),
		WAL:        s.observer.wal(),
		Stopped:    !s.server.started,
		Generation: s.goal.input.Plan.Generation,
		IsRelayed:  s.goal.follows(),
	}
	switch task.Role {
	case archive.Lead:
		task.Primary.Timeline = facts.Timeline
		if facts.IsDesignated() {
			task.FinalSegment = s.designated.finalSegment()
		}
	case archive.Follow, archive.Leave:
		task.Primary = s.goal.leader(layout)
	}
	s.keeper.Assign(task)

	var position uint64
	if facts.AcceptsWrites || s.observer.streaming {
		position = facts.LSN
	}
	if facts.IsDesignated() {
		// What it has received beyond that may be of a later timeline.
		position = facts.Replayed
	}
	s.keeper.SetPosition(position)
}

func (s *supervisor) archiveRole() archive.Role {
	role := s.goal.order.Role
	wasPrimary := s.observer.facts.WasPrimary
	isDesignated := s.observer.facts.IsDesignated() && s.goal.follows()
	// Any other data is about to be rewound or replaced.
	keepsItsWAL := !s.markers.diverged && !wasPrimary && !s.standby.pastTheFork
	switch {
	case s.observer.segmentSize == 0, s.markers.retired:
		return archive.Idle
	case role == election.Lead && s.server.resignation == nil && (wasPrimary || isDesignated):
		return archive.Lead
	case role == election.Follow && keepsItsWAL:
		return archive.Follow
	case role == election.Follow, role == election.Retire:
		return archive.Leave
	}
	return archive.Idle
}

// uploadLastWAL is for a manager that exits. The next Pod of a primary that stays would have to wait for it,
// and uploads the queue itself.
func (s *supervisor) uploadLastWAL() {
	if s.server.resignation != nil && !s.staysPrimary() {
		s.keeper.Flush(s.observer.control.Timeline())
	}
}

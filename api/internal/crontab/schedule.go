package crontab

import (
	"time"

	"github.com/robfig/cron/v3"
)

const (
	// The library looks this many years ahead.
	libraryYears = 5
	// A 29th of February may take 40 years to fall on the same day of the week again.
	searchYears = 45
	allHours    = 1<<24 - 1
)

// Schedule is a set of whole seconds. It has either an interval, or fields and a zone.
type Schedule struct {
	interval time.Duration
	fields   *cron.SpecSchedule
	zone     *time.Location
}

// Next returns the first moment after the given one, in UTC.
//
// Where the clocks change, it does what cron does: a time that is skipped fires at the change, and one that is
// repeated fires once. A schedule for every hour just follows the clock.
func (s *Schedule) Next(after time.Time) time.Time {
	if s.interval != 0 {
		seconds := int64(s.interval / time.Second)
		return time.Unix((after.Unix()/seconds+1)*seconds, 0).UTC()
	}
	from := after.Truncate(time.Second).Add(time.Second)
	for limit := from.AddDate(searchYears, 0, 0); from.Before(limit); {
		span := s.spanAt(from)
		if next := s.firstIn(span, from); !next.IsZero() && next.Before(span.end) {
			return next.UTC()
		}
		from = span.end
	}
	return time.Time{}
}

// Latest returns the last moment that is after since, and not after now. It is zero if there is none.
func (s *Schedule) Latest(since, now time.Time) time.Time {
	isDueAfter := func(second int64) bool {
		next := s.Next(time.Unix(second, 0))
		return !next.IsZero() && !next.After(now)
	}
	low, high := since.Unix(), now.Unix()
	if !isDueAfter(low) {
		return time.Time{}
	}
	// A bisection, because millions of moments may have been missed.
	for high-low > 1 {
		if middle := low + (high-low)/2; isDueAfter(middle) {
			low = middle
		} else {
			high = middle
		}
	}
	return s.Next(time.Unix(low, 0))
}

// span is a time in which the zone keeps one offset from UTC.
type span struct {
	start, end time.Time
	// offset and earlierOffset, which held before the start, are in seconds.
	offset, earlierOffset int
}

func (s *Schedule) spanAt(moment time.Time) span {
	local := moment.In(s.zone)
	var found span
	found.start, found.end = local.ZoneBounds()
	_, found.offset = local.Zone()
	_, found.earlierOffset = found.start.Add(-time.Second).In(s.zone).Zone()
	switch limit := moment.AddDate(libraryYears, 0, 0); {
	case found.end.IsZero(), found.end.After(limit):
		found.end = limit
	case !found.end.After(moment):
		// Go ends a span a day early at the end of a leap year.
		found.end = moment.Add(time.Hour)
	}
	return found
}

// firstIn returns the first moment from the given one on, as if the span never ended.
func (s *Schedule) firstIn(in span, from time.Time) time.Time {
	if s.fields.Hour&allHours == allHours {
		return s.firstAtOffset(from, in.offset)
	}
	jump := time.Duration(in.offset-in.earlierOffset) * time.Second
	if jump > 0 && from.Equal(in.start) {
		skipped := s.firstAtOffset(from, in.earlierOffset)
		if !skipped.IsZero() && skipped.Before(from.Add(jump)) {
			return from
		}
	}
	if endOfRepetition := in.start.Add(-jump); jump < 0 && from.Before(endOfRepetition) {
		from = endOfRepetition
	}
	return s.firstAtOffset(from, in.offset)
}

// firstAtOffset hands the library the time on the wall as one in UTC, so that it meets no change of the clocks.
func (s *Schedule) firstAtOffset(from time.Time, offset int) time.Time {
	shift := time.Duration(offset) * time.Second
	onWall := s.fields.Next(from.UTC().Add(shift - time.Second))
	if onWall.IsZero() {
		return onWall
	}
	return onWall.Add(-shift)
}

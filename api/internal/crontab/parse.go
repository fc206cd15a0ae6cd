// Package crontab reads a schedule, and finds the moments at which it fires. It reads the database of time zones,
// and touches nothing else.
package crontab

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/robfig/cron/v3"
)

// MaxLength limits the bytes of a schedule.
const MaxLength = 256

const (
	maxInterval = 366 * 24 * time.Hour
	// starBit is how the library marks a field that begins with a star.
	starBit = 1 << 63
	// itemPattern is a star, a value or a range, and perhaps a step.
	itemPattern = `(\*|\?|\w+(-\w+)?)(/0*[1-9]\d{0,3})?`
)

// The places of the fields among six.
const (
	dayOfMonthField = 3
	dayOfWeekField  = 5
)

var (
	parser = cron.NewParser(cron.Second | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor)
	// fieldPattern refuses what the library would pass over, such as an empty item or the range *-5.
	fieldPattern = regexp.MustCompile(`^` + itemPattern + `(,` + itemPattern + `)*$`)
	zonePattern  = regexp.MustCompile(`^[A-Z][\w+-]{0,31}(/[A-Z][\w+-]{0,31}){0,2}$`)
	// rangeToSunday has the first day and the step of a range that ends the week.
	rangeToSunday = regexp.MustCompile(`^0*([0-7]|sun|mon|tue|wed|thu|fri|sat)-(?:0*7|sun)(?:/(\d+))?$`)
	dayNames      = []string{"sun", "mon", "tue", "wed", "thu", "fri", "sat"}
)

// zones has those that were found, by name, since reading one takes longer than the rest of a sync. There are 600.
var zones sync.Map

// Zone finds a time zone by a name such as Europe/Berlin. The empty name is UTC.
func Zone(name string) (*time.Location, error) {
	if name == "" {
		return time.UTC, nil
	}
	known, _ := zones.Load(name)
	if zone, isKnown := known.(*time.Location); isKnown {
		return zone, nil
	}
	// "Local" would be the zone of whichever machine reads the schedule.
	if zonePattern.MatchString(name) && name != "Local" {
		if zone, err := time.LoadLocation(name); err == nil {
			zones.Store(name, zone)
			return zone, nil
		}
	}
	return nil, errors.New("must be the name of a time zone, such as Europe/Berlin")
}

// Parse reads five fields as crontab does, six that begin with the second, or a descriptor such as @daily.
func Parse(text string, zone *time.Location) (*Schedule, error) {
	if len(text) > MaxLength {
		return nil, fmt.Errorf("may have at most %d characters", MaxLength)
	}
	words := strings.Fields(strings.ToLower(text))
	switch {
	case len(words) == 0:
		return nil, errors.New(`must be set, as in "0 3 * * *" or @daily`)
	case strings.Contains(words[0], "tz="):
		return nil, errors.New("must not name a time zone; put that into spec.timeZone")
	case words[0] == "@every":
		return parseInterval(strings.Join(words[1:], " "))
	case strings.HasPrefix(words[0], "@"):
		return parseDescriptor(strings.Join(words, " "), zone)
	case len(words) == 5:
		return parseFields(append([]string{"0"}, words...), zone)
	case len(words) == 6:
		return parseFields(words, zone)
	}
	return nil, fmt.Errorf("must have 5 fields, or 6 that begin with the second, but has %d", len(words))
}

func parseInterval(text string) (*Schedule, error) {
	interval, err := time.ParseDuration(text)
	if err != nil || interval < time.Second || interval > maxInterval || interval%time.Second != 0 {
		return nil, errors.New("@every needs whole seconds from 1s to a year, as in 6h or 1h30m")
	}
	return &Schedule{interval: interval}, nil
}

func parseDescriptor(text string, zone *time.Location) (*Schedule, error) {
	parsed, _ := parser.Parse(text)
	fields, isKnown := parsed.(*cron.SpecSchedule)
	if !isKnown {
		return nil, errors.New("must be @hourly, @daily, @midnight, @weekly, @monthly, @yearly, @annually or @every")
	}
	return &Schedule{fields: fields, zone: zone}, nil
}

func parseFields(words []string, zone *time.Location) (*Schedule, error) {
	for _, word := range words {
		if !fieldPattern.MatchString(word) {
			return nil, fmt.Errorf("the field %q must be like *, 5, 1-5, 1,3 or */2", word)
		}
	}
	spelt := slices.Clone(words)
	spelt[dayOfWeekField] = withSundayAsZero(words[dayOfWeekField])
	parsed, err := parser.Parse(strings.Join(spelt, " "))
	fields, isParsed := parsed.(*cron.SpecSchedule)
	if !isParsed {
		return nil, fmt.Errorf("cannot be read: %w", err)
	}
	fields.Dom = markStar(fields.Dom, words[dayOfMonthField])
	fields.Dow = markStar(fields.Dow, words[dayOfWeekField])

	inUTC := Schedule{fields: fields, zone: time.UTC}
	if inUTC.Next(time.Unix(0, 0)).IsZero() {
		return nil, errors.New("never fires, because none of its months has such a day")
	}
	return &Schedule{fields: fields, zone: zone}, nil
}

// markStar applies crontab's rule: a day must match both day fields if one begins with a star, and else either.
// The library would not count */2 as a star.
func markStar(bits uint64, word string) uint64 {
	if word[0] == '*' || word[0] == '?' {
		return bits | starBit
	}
	return bits &^ starBit
}

// withSundayAsZero rewrites the days of the week for the library, whose week ends with 6.
func withSundayAsZero(word string) string {
	items := strings.Split(word, ",")
	for i, item := range items {
		if strings.TrimLeft(item, "0") == "7" {
			items[i] = "0"
		}
		isOnlySunday := strings.HasPrefix(item, "sun-sun") || strings.HasPrefix(item, "0-sun")
		if match := rangeToSunday.FindStringSubmatch(item); match != nil && !isOnlySunday {
			items[i] = listDaysToSunday(match[1], match[2])
		}
	}
	return strings.Join(items, ",")
}

func listDaysToSunday(firstDay, stepText string) string {
	first, err := strconv.Atoi(firstDay)
	if err != nil {
		first = slices.Index(dayNames, firstDay)
	}
	step, _ := strconv.Atoi(stepText)
	var days []string
	for day := first; day <= 7; day += max(step, 1) {
		days = append(days, strconv.Itoa(day%7))
	}
	return strings.Join(days, ",")
}

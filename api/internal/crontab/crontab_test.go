package crontab_test

import (
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/internal/crontab"
)

const layout = "2006-01-02T15:04:05"

func parse(t *testing.T, text, zoneName string) *crontab.Schedule {
	t.Helper()
	zone, err := crontab.Zone(zoneName)
	require.NoError(t, err)
	schedule, err := crontab.Parse(text, zone)
	require.NoError(t, err)
	return schedule
}

func moment(t *testing.T, text string) time.Time {
	t.Helper()
	parsed, err := time.Parse(layout, text)
	require.NoError(t, err)
	return parsed
}

func TestTheDaysOnWhichAScheduleFires(t *testing.T) {
	// The first of January 2030 is a Tuesday.
	for text, days := range map[string]string{
		"0 3 * * *":           "01-01 01-02 01-03 01-04",
		" 0\t3 * * *\r\n":     "01-01 01-02 01-03 01-04",
		"0 0 3 * * ?":         "01-01 01-02 01-03 01-04",
		"0 3 * * 7":           "01-06 01-13 01-20 01-27",
		"0 0 3 * * 7":         "01-06 01-13 01-20 01-27",
		"0 3 * * 6-7":         "01-05 01-06 01-12 01-13",
		"0 3 * * Sat-SUN":     "01-05 01-06 01-12 01-13",
		"0 3 * * 0-7":         "01-01 01-02 01-03 01-04",
		"0 3 * * 1-7/3":       "01-03 01-06 01-07 01-10",
		"0 3 * * 2-7/3":       "01-01 01-04 01-08 01-11",
		"0 3 2,10 * fri":      "01-02 01-04 01-10 01-11",
		"0 3 */2 * fri":       "01-11 01-25 02-01 02-15",
		"0 3 1-31/2 * fri":    "01-01 01-03 01-04 01-05",
		"0 3 31 * *":          "01-31 03-31 05-31 07-31",
		"0 3 30 feb mon":      "02-04 02-11 02-18 02-25",
		"@weekly":             "01-06 01-13 01-20 01-27",
		"@monthly":            "02-01 03-01 04-01 05-01",
		"@every 48h":          "01-02 01-04 01-06 01-08",
		"0 3 1 jan-dec/3 *\n": "01-01 04-01 07-01 10-01",
	} {
		schedule, at := parse(t, text, ""), moment(t, "2030-01-01T00:00:00")
		var got []string
		for range 4 {
			at = schedule.Next(at)
			got = append(got, at.Format("01-02"))
		}
		assert.Equal(t, days, strings.Join(got, " "), text)
	}
}

func TestTheMomentsAtWhichAScheduleFires(t *testing.T) {
	for name, test := range map[string]struct{ text, zone, moments string }{
		"five fields begin with the minute": {"1 2 * * *", "", "2030-01-01T00:00:00 2030-01-01T02:01:00"},
		"six begin with the second":         {"1 2 * * * *", "", "2030-01-01T00:00:00 2030-01-01T00:02:01"},
		"a descriptor follows the zone":     {"@daily", "Asia/Kathmandu", "2030-01-01T00:00:00 2030-01-01T18:15:00"},
		"a rare day":                        {"0 0 29 2 */7", "", "2033-01-01T00:00:00 2060-02-29T00:00:00"},
		"a skipped time fires at the change": {
			"30 2 * * *", "Europe/Berlin", "2030-03-30T01:30:00 2030-03-31T01:00:00 2030-04-01T00:30:00",
		},
		"a repeated time fires once": {
			"30 2 * * *", "Europe/Berlin", "2030-10-26T00:30:00 2030-10-27T00:30:00 2030-10-28T01:30:00",
		},
		"every hour follows the clock": {
			"30 * * * *", "Europe/Berlin", "2030-10-27T00:30:00 2030-10-27T01:30:00 2030-10-27T02:30:00",
		},
		"the end of a leap year": {
			"0 12 * * *", "America/New_York", "2040-12-30T17:00:00 2040-12-31T17:00:00 2041-01-01T17:00:00",
		},
	} {
		schedule, moments := parse(t, test.text, test.zone), strings.Fields(test.moments)
		for i, want := range moments[1:] {
			assert.Equal(t, want, schedule.Next(moment(t, moments[i])).Format(layout), name)
		}
	}
}

func TestLatestPassesOverAllThatWereMissed(t *testing.T) {
	since, now := moment(t, "2000-01-01T03:00:00"), moment(t, "2030-06-01T02:59:59")
	assert.Equal(t, now, parse(t, "* * * * * *", "").Latest(since, now))
	daily := parse(t, "0 3 * * *", "")
	assert.Equal(t, moment(t, "2030-05-31T03:00:00"), daily.Latest(since, now))
	assert.Zero(t, daily.Latest(moment(t, "2030-05-31T03:00:00"), now))
	assert.Zero(t, daily.Latest(now, since))
}

var refusals = map[string]string{
	"":                           "must be set",
	"* * * *":                    "but has 4",
	"* * * * * * *":              "but has 7",
	"60 * * * *":                 "above maximum (59)",
	"0 0 * * 8":                  "above maximum",
	"0 0 0 * *":                  "below minimum (1)",
	"*/0 * * * *":                "must be like",
	"0 0 * * 1-7/0":              "must be like",
	"0 5-1 * * *":                "beyond end of range",
	", * * * *":                  `the field ","`,
	"*-5 * * * *":                `the field "*-5"`,
	"0 0 L * *":                  "cannot be read",
	"0 0 30 2 *":                 "never fires",
	"0 0 0 31 4,6 */2":           "never fires",
	"@reboot":                    "must be @hourly",
	"@daily 3":                   "must be @hourly",
	"@every":                     "whole seconds",
	"@every 0s":                  "whole seconds",
	"@every 1d":                  "whole seconds",
	"TZ=UTC":                     "spec.timeZone",
	"CRON_TZ=UTC 0 3 * * *":      "spec.timeZone",
	strings.Repeat("1,", 200):    "at most 256",
	"*/99999999999999 * * * * *": "must be like",
}

func TestWhatCannotWorkIsRefusedWithItsCause(t *testing.T) {
	for text, cause := range refusals {
		_, err := crontab.Parse(text, time.UTC)
		require.ErrorContains(t, err, cause, text)
	}
	for _, name := range []string{"Local", "Mars/Olympus", "Europe", "europe/berlin", "+02:00", "../UTC"} {
		_, err := crontab.Zone(name)
		assert.ErrorContains(t, err, "such as Europe/Berlin", name)
	}
}

func FuzzAScheduleThatIsAcceptedFires(f *testing.F) {
	for text := range refusals {
		f.Add(text, uint8(0), uint32(0))
	}
	zones := []string{"", "Europe/Berlin", "America/Santiago", "Australia/Lord_Howe", "Pacific/Apia"}
	for i, text := range []string{"@every 90m", "30 2 * * 5-7", "* * * * * *", "0 0 29 2 */7", "@daily"} {
		f.Add(text, uint8(i), uint32(1_325_100_000))
	}
	f.Fuzz(func(t *testing.T, text string, zoneIndex uint8, seconds uint32) {
		zone, err := crontab.Zone(zones[int(zoneIndex)%len(zones)])
		require.NoError(t, err)
		schedule, err := crontab.Parse(text, zone)
		if err != nil {
			require.NotContains(t, err.Error(), "%!")
			return
		}
		now := time.Unix(int64(seconds), 0)
		next := schedule.Next(now)
		require.True(t, next.After(now))
		require.Equal(t, next, schedule.Next(next.Add(-time.Second)))
		require.Equal(t, next, schedule.Latest(now, schedule.Next(next).Add(-time.Second)))
		require.Zero(t, schedule.Latest(now, next.Add(-time.Second)))
	})
}

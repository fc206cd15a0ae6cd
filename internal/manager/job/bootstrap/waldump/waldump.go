package waldump

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/manager/job"
)

var (
	versionLine = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)
	recordLine  = regexp.MustCompile(`^rmgr: (\S+) .*? lsn: ([0-9A-F]+/[0-9A-F]+), prev \S+ desc: (\w+)(.*)`)
	commitTime  = regexp.MustCompile(`^ (?:\d+: )?(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d+) UTC`)
	// recordGoesOn matches the complaints which only mean that a long record goes on beyond what was read.
	recordGoesOn = regexp.MustCompile(`could not find a valid record after|missing contrecord`)
)

// CheckMajor refuses data of a version of PostgreSQL whose WAL the image cannot read. A major of 0 is unknown.
func CheckMajor(ctx context.Context, major int) error {
	output, err := exec.CommandContext(ctx, "pg_waldump", "--version").Output()
	if err != nil {
		return fmt.Errorf("a recovery needs pg_waldump in the image: %w", err)
	}
	match := versionLine.FindStringSubmatch(string(output))
	if major != 0 && match != nil && match[1] != strconv.Itoa(major) {
		return job.Hopeless("the backup is of PostgreSQL %d, but the image has %s; change imageName", major, match[1])
	}
	return nil
}

// summary describes the records of one call of pg_waldump.
type summary struct {
	// These are the positions at which records start, and 0 if there is none.
	first, last, lastCheckpoint uint64
	// endsWithSwitch is true if the last record closes its segment.
	endsWithSwitch bool
	// lastCommit is the latest time of a commit or an abort. PostgreSQL compares a targetTime with these alone.
	lastCommit time.Time
	// damage says why the WAL could not be read to its end.
	damage string
}

// read describes the whole records from the start of a segment up to a position.
func (d segmentDir) read(ctx context.Context, number, end uint64) (summary, error) {
	if !d.hasValidSegment(number) {
		return summary{damage: "it is not that segment of a WAL"}, nil
	}
	// At an end that directly follows a page's header, pg_waldump reads stale bytes as another record.
	if end%pageBytes == pageHeaderBytes || end%uint64(d.SegmentSize) == segmentHeaderBytes {
		end -= end % pageBytes
	}
	cmd := exec.CommandContext(ctx, "pg_waldump",
		"--path="+d.path, "--start="+wal.FormatLSN(d.Start(number)), "--end="+wal.FormatLSN(end))
	cmd.Env = append(os.Environ(), "LC_ALL=C", "TZ=UTC")
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	output, err := cmd.StdoutPipe()
	if err != nil {
		return summary{}, err
	}
	if err := cmd.Start(); err != nil {
		return summary{}, err
	}
	records := summarize(output)
	err = cmd.Wait()
	// With the exit code 1, pg_waldump has run, and met something that it cannot read.
	if exit, hasExited := errors.AsType[*exec.ExitError](err); !hasExited || exit.ExitCode() != 1 {
		return records, err
	}
	if !recordGoesOn.Match(stderr.Bytes()) {
		records.damage = strings.Join(strings.Fields(stderr.String()), " ")
	}
	return records, nil
}

// maxLineBytes is far more than the start of a line, which has all that counts. A commit goes on to list its files.
const maxLineBytes = 64 << 10

// summarize reads pg_waldump's output, whose lines can be of any length.
func summarize(output io.Reader) summary {
	var records summary
	lines := bufio.NewReaderSize(output, maxLineBytes)
	startsLine := true
	for {
		piece, isCut, err := lines.ReadLine()
		if err != nil {
			return records
		}
		if startsLine {
			records.add(string(piece))
		}
		startsLine = !isCut
	}
}

func (s *summary) add(line string) {
	match := recordLine.FindStringSubmatch(line)
	if match == nil {
		return
	}
	// A record's kind is its resource manager and the first word of its description.
	kind := match[1] + " " + match[3]
	lsn := wal.ParseLSN(match[2])
	details := match[4]

	if s.first == 0 {
		s.first = lsn
	}
	s.last = lsn
	s.endsWithSwitch = kind == "XLOG SWITCH"
	switch kind {
	case "XLOG CHECKPOINT_ONLINE", "XLOG CHECKPOINT_SHUTDOWN":
		s.lastCheckpoint = lsn
	case "Transaction COMMIT", "Transaction ABORT", "Transaction COMMIT_PREPARED", "Transaction ABORT_PREPARED":
		if moment := parseCommitTime(details); moment.After(s.lastCommit) {
			s.lastCommit = moment
		}
	}
}

// parseCommitTime is zero if the details have no time.
func parseCommitTime(details string) time.Time {
	match := commitTime.FindStringSubmatch(details)
	if match == nil {
		return time.Time{}
	}
	moment, _ := time.Parse(time.DateTime, match[1])
	return moment
}

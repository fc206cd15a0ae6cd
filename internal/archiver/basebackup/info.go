package basebackup

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/statehook/statehook/internal/common/usertext"
	"github.com/statehook/statehook/internal/common/wal"
)

const (
	statusDone   = "DONE"
	statusFailed = "FAILED"

	// maxInfoBytes is enough for the objects of a database of 100 TiB.
	maxInfoBytes = 1 << 20
	// extrasPrefix begins a comment, because barman-cloud refuses a field that it does not know.
	extrasPrefix = "# statehook "
	// timeLayout is how Python prints a time.
	timeLayout = "2006-01-02 15:04:05.999999-07:00"
	// defaultSegmentSize is that of a backup whose own was not recorded.
	defaultSegmentSize = 16 << 20
)

// info is the file backup.info. It has a line name=value for each field, and a value is None or as Python prints it.
type info struct {
	status, name, system string
	// version is PostgreSQL's, such as 170004.
	version          int
	dataDir          string
	tablespaces      []tablespace
	began, ended     time.Time
	beginWAL, endWAL string
	beginLSN, endLSN uint64
	// clusterSize is 0 unless a newer barman-cloud has written it. Older ones refuse the field.
	clusterSize int64
	segmentSize wal.SegmentSize
	// extras are nil in a backup that barman-cloud wrote.
	extras *extras
}

// extras are what barman-cloud has no field for.
type extras struct {
	// Parent is the ID of the backup that an incremental one builds on.
	Parent string `json:"parent,omitempty"`
	// EndTimeline is the timeline on which the backup ends. That of a replica may have begun on an earlier one.
	EndTimeline uint64 `json:"endTimeline"`
	// DatabaseBytes is the server's estimate of all its files.
	DatabaseBytes int64 `json:"databaseBytes"`
	// FileBytes is the size of the files in the backup.
	FileBytes int64 `json:"fileBytes"`
	// Objects has the size of each object but backup.info, by its name.
	Objects map[string]int64 `json:"objects"`
}

func (i *info) parent() string {
	if i.extras == nil {
		return ""
	}
	return i.extras.Parent
}

func (i *info) endTimeline() uint64 {
	if i.extras == nil {
		return wal.TimelineOf(i.endWAL)
	}
	return i.extras.EndTimeline
}

// size is that of the databases, in bytes, or 0.
func (i *info) size() int64 {
	if i.extras == nil {
		return i.clusterSize
	}
	return i.extras.DatabaseBytes
}

func (i *info) major() int { return i.version / 10000 }

// encode writes only fields that barman-cloud 3.4 knows. It leaves out size, which its backup-show fails on.
func (i *info) encode() ([]byte, error) {
	extras, err := json.Marshal(i.extras)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	field := func(name string, value any) { fmt.Fprintf(&text, "%s=%v\n", name, value) }
	field("backup_name", i.name)
	field("begin_offset", i.beginLSN%uint64(i.segmentSize))
	field("begin_time", i.began.UTC().Format(timeLayout))
	field("begin_wal", i.beginWAL)
	field("begin_xlog", wal.FormatLSN(i.beginLSN))
	field("end_offset", i.endLSN%uint64(i.segmentSize))
	field("end_time", i.ended.UTC().Format(timeLayout))
	field("end_wal", i.endWAL)
	field("end_xlog", wal.FormatLSN(i.endLSN))
	field("mode", "postgres")
	field("pgdata", i.dataDir)
	field("server_name", "cloud")
	field("status", i.status)
	field("systemid", i.system)
	field("tablespaces", formatTablespaces(i.tablespaces))
	field("timeline", wal.TimelineOf(i.beginWAL))
	field("version", i.version)
	field("xlog_segment_size", uint64(i.segmentSize))
	fmt.Fprintf(&text, "%s%s\n", extrasPrefix, extras)
	return text.Bytes(), nil
}

// parseInfo reads no more than the status of a backup that is not done.
func parseInfo(content []byte) (*info, error) {
	if len(content) > maxInfoBytes {
		return nil, fmt.Errorf("it has more than %d bytes", maxInfoBytes)
	}
	fields, extras, err := splitInfo(string(content))
	if err != nil {
		return nil, err
	}
	status := fields.text("status")
	if status == "" {
		return nil, errors.New("it has no status")
	}
	if status != statusDone {
		return &info{status: status}, nil
	}
	parsed := &info{
		status:      status,
		name:        fields.text("backup_name"),
		system:      fields.text("systemid"),
		version:     int(fields.number("version")),
		dataDir:     fields.text("pgdata"),
		tablespaces: fields.tablespaces(),
		began:       fields.time("begin_time"),
		ended:       fields.time("end_time"),
		beginWAL:    fields.segment("begin_wal"),
		endWAL:      fields.segment("end_wal"),
		beginLSN:    wal.ParseLSN(fields.text("begin_xlog")),
		endLSN:      wal.ParseLSN(fields.text("end_xlog")),
		clusterSize: fields.number("cluster_size"),
		segmentSize: fields.segmentSize(),
		extras:      extras,
	}
	return parsed, fields.err
}

func splitInfo(content string) (*infoFields, *extras, error) {
	fields := &infoFields{values: map[string]string{}}
	var found *extras
	for line := range strings.Lines(usertext.WithoutMark(content)) {
		line = strings.TrimSpace(line)
		encoded, isExtras := strings.CutPrefix(line, extrasPrefix)
		name, value, isField := strings.Cut(line, "=")
		switch {
		case isExtras:
			if err := json.Unmarshal([]byte(encoded), &found); err != nil {
				return nil, nil, fmt.Errorf("its list of objects is damaged: %w", err)
			}
		case line == "" || strings.HasPrefix(line, "#"):
		case !isField:
			return nil, nil, fmt.Errorf("the line %.40q is not name=value", line)
		default:
			fields.values[strings.TrimSpace(name)] = strings.TrimSpace(value)
		}
	}
	return fields, found, nil
}

// infoFields converts values, and keeps the first error.
type infoFields struct {
	values map[string]string
	err    error
}

func (f *infoFields) refuse(name, wanted string) {
	if f.err == nil {
		f.err = fmt.Errorf("%s is %.40q, which is not %s", name, f.values[name], wanted)
	}
}

func (f *infoFields) text(name string) string {
	if f.values[name] == "None" {
		return ""
	}
	return f.values[name]
}

func (f *infoFields) number(name string) int64 {
	number, err := strconv.ParseUint(cmp.Or(f.text(name), "0"), 10, 63)
	if err != nil {
		f.refuse(name, "a number")
	}
	return int64(number)
}

// time takes one without a zone for UTC.
func (f *infoFields) time(name string) time.Time {
	for _, layout := range []string{timeLayout, time.DateTime} {
		moment, err := time.Parse(layout, f.text(name))
		if err == nil && moment.Year() > 1970 && moment.Year() < 9999 {
			return moment.UTC().Truncate(time.Microsecond)
		}
	}
	f.refuse(name, "a time")
	return time.Time{}
}

func (f *infoFields) segment(name string) string {
	if !wal.IsSegment(f.text(name)) {
		f.refuse(name, "the name of a WAL segment")
	}
	return f.text(name)
}

func (f *infoFields) segmentSize() wal.SegmentSize {
	size := cmp.Or(f.number("xlog_segment_size"), defaultSegmentSize)
	if size < 1<<20 || size > 1<<30 || size&(size-1) != 0 {
		f.refuse("xlog_segment_size", "a power of two from 1 MiB to 1 GiB")
	}
	return wal.SegmentSize(size)
}

func (f *infoFields) tablespaces() []tablespace {
	tablespaces, ok := parseTablespaces(f.text("tablespaces"))
	if !ok {
		f.refuse("tablespaces", "a list of names, OIDs and locations")
	}
	return tablespaces
}

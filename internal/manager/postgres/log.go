package postgres

import (
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"sync"
	"syscall"
	"time"
)

// PostgreSQL writes each record, with all its lines, in one call. The kernel may deliver a long one in pieces,
// between those of other processes. So the log is a socket, which says who wrote each piece, and not a pipe.
const (
	// logBufferBytes is more than the socket holds, so a read never cuts a piece.
	logBufferBytes = 512 << 10
	// A piece that is shorter than this is the last one of its write.
	shortPieceBytes = 2048
	// A record that came in long pieces is over once its process has been silent for this long.
	recordPatience = 250 * time.Millisecond
	// linePatience is the same for a process that has stopped in the middle of a line.
	linePatience = 5 * time.Second
	// keptComplaints is how many messages explain why the server has ended.
	keptComplaints = 3
)

// serverLog turns PostgreSQL's log into JSON records, and remembers why it did not start.
type serverLog struct {
	mutex sync.Mutex
	// recent holds the last complaints that no session wrote.
	recent []string
}

// newLogSocket returns the end for [serverLog.read], and the server's standard output and error.
func newLogSocket() (reader *net.UnixConn, writer *os.File, err error) {
	// No other program may inherit them, or the log would not end with the server.
	syscall.ForkLock.RLock()
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(ends[0])
		syscall.CloseOnExec(ends[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, fmt.Errorf("making the socket for PostgreSQL's log: %w", err)
	}
	askForSenders(ends[0])
	readEnd := os.NewFile(uintptr(ends[0]), "log")
	writer = os.NewFile(uintptr(ends[1]), "log")
	defer readEnd.Close()
	conn, err := net.FileConn(readEnd)
	if err != nil {
		return nil, nil, errors.Join(fmt.Errorf("opening the socket for PostgreSQL's log: %w", err), writer.Close())
	}
	return conn.(*net.UnixConn), writer, nil
}

// read logs what comes from the socket, until every process has closed it.
func (l *serverLog) read(reader *net.UnixConn) {
	unfinished := map[int]*processOutput{}
	piece := make([]byte, logBufferBytes)
	control := make([]byte, 64)
	for {
		var deadline time.Time
		if len(unfinished) > 0 {
			deadline = time.Now().Add(recordPatience)
		}
		_ = reader.SetReadDeadline(deadline)
		length, controlLength, _, _, err := reader.ReadMsgUnix(piece, control)
		if length > 0 {
			pid := sender(control[:controlLength])
			if unfinished[pid] == nil {
				unfinished[pid] = &processOutput{emit: l.emit}
			}
			unfinished[pid].add(piece[:length])
		}
		closed := err != nil && !errors.Is(err, os.ErrDeadlineExceeded)
		for pid, output := range unfinished {
			if closed || output.isOver() {
				output.flush()
				delete(unfinished, pid)
			}
		}
		if closed {
			return
		}
	}
}

func (l *serverLog) emit(record *logRecord) {
	record.log()
	workerErrors.note(record)
	if !record.isComplaint() {
		return
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.recent = append(l.recent, record.summary())
	if len(l.recent) > keptComplaints {
		l.recent = l.recent[1:]
	}
}

func (l *serverLog) complaints() string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return strings.Join(l.recent, "; ")
}

// processOutput puts together the records of one process.
type processOutput struct {
	emit func(*logRecord)
	// line is the start of a line whose end has not come yet.
	line   strings.Builder
	record *logRecord
	// overAt is when the record is taken to have no more lines.
	overAt time.Time
}

func (o *processOutput) add(piece []byte) {
	for part := range strings.Lines(string(piece)) {
		text, whole := strings.CutSuffix(part, "\n")
		o.line.WriteString(text)
		if whole {
			o.endLine()
		}
	}
	o.overAt = time.Now()
	switch {
	case o.line.Len() > 0:
		o.overAt = o.overAt.Add(linePatience)
	case len(piece) >= shortPieceBytes:
		o.overAt = o.overAt.Add(recordPatience)
	}
}

func (o *processOutput) isOver() bool { return !time.Now().Before(o.overAt) }

func (o *processOutput) endLine() {
	line := HideBindPassword(o.line.String())
	o.line.Reset()
	if o.record != nil && o.record.extend(line) {
		return
	}
	o.endRecord()
	o.record = newLogRecord(line)
}

func (o *processOutput) endRecord() {
	if o.record != nil {
		o.emit(o.record)
	}
	o.record = nil
}

func (o *processOutput) flush() {
	if o.line.Len() > 0 {
		o.endLine()
	}
	o.endRecord()
}

package postgres

import (
	"regexp"
	"strings"
	"sync"
	"time"
)

// PostgreSQL tells only its log why a worker of a subscription has failed. This file remembers that.

// Worker is the apply worker of a subscription, or with a table the one that makes its first copy.
type Worker struct{ Subscription, Table string }

// WorkerError is why a [Worker] has ended.
type WorkerError struct {
	// Message leaves out the error's detail, which quotes rows.
	Message string
	At      time.Time
}

// LastWorkerError is zero if the log has shown none. That is always so if lc_messages is not English.
func LastWorkerError(worker Worker) WorkerError {
	workerErrors.mutex.Lock()
	defer workerErrors.mutex.Unlock()
	return workerErrors.last[worker]
}

// workerErrors is for the whole process, as the log is.
var workerErrors = &workerLog{running: map[string]Worker{}, last: map[Worker]WorkerError{}}

// mostWorkers bounds the memory. What is forgotten comes back with the next start of a worker that fails.
const mostWorkers = 1024

var workerStarted = regexp.MustCompile(
	`^logical replication [a-z ]+ worker for subscription "(.*?)"(?:, table "(.*)")? has started$`)

type workerLog struct {
	mutex sync.Mutex
	// running has the process as its key. An error does not say which subscription it is of.
	running map[string]Worker
	last    map[Worker]WorkerError
}

func (l *workerLog) note(record *logRecord) {
	if record.pid == "" || record.session != "" {
		return
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if len(l.running)+len(l.last) > mostWorkers {
		clear(l.running)
		clear(l.last)
	}
	message := record.fields[0].text()
	if match := workerStarted.FindStringSubmatch(message); match != nil {
		l.running[record.pid] = Worker{Subscription: match[1], Table: match[2]}
		return
	}
	worker, isWorker := l.running[record.pid]
	if !isWorker || record.severity != "ERROR" {
		return
	}
	delete(l.running, record.pid)
	// The parallel worker has logged the cause itself.
	if !strings.HasPrefix(message, "logical replication parallel apply worker exited") {
		l.last[worker] = WorkerError{Message: message + appliedChange(record), At: time.Now()}
	}
}

// appliedChange names the table, and the position that ALTER SUBSCRIPTION ... SKIP takes.
func appliedChange(record *logRecord) string {
	for _, field := range record.fields[1:] {
		last := field.lines[len(field.lines)-1]
		if field.label == "CONTEXT" && strings.HasPrefix(last, "processing remote") {
			return ", while " + last
		}
	}
	return ""
}

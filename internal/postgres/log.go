package postgres

import (
	"context"
	"log/slog"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// logLinePrefix is the process, the SQLSTATE and, in a session, the user and the database.
const logLinePrefix = "[%p %e] %q[%u@%d] "

var logLine = regexp.MustCompile(`^\[(\d+) (\w{5})\] (?:\[(.*?)\] )?([A-Z]+)\d?:  (.*)$`)

// serverLog turns PostgreSQL's log into JSON records, and remembers why it did not start.
type serverLog struct {
	mutex sync.Mutex
	// recent holds the last messages that no session wrote.
	recent []string
}

func (l *serverLog) record(line string) {
	match := logLine.FindStringSubmatch(line)
	if match == nil {
		slog.Info(strings.TrimPrefix(line, "\t"), "logger", "postgres")
		l.remember(line)
		return
	}
	pid, _ := strconv.Atoi(match[1])
	session, severity, message := match[3], match[4], match[5]
	attributes := []any{"logger", "postgres", "severity", severity, "pid", pid, "sqlstate", match[2]}
	if session != "" {
		attributes = append(attributes, "session", session)
	} else if match[2] != "00000" {
		l.remember(message)
	}
	level := slog.LevelInfo
	if severity == "WARNING" {
		level = slog.LevelWarn
	} else if slices.Contains([]string{"ERROR", "FATAL", "PANIC"}, severity) {
		level = slog.LevelError
	}
	slog.Log(context.Background(), level, message, attributes...)
}

func (l *serverLog) remember(message string) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.recent = append(l.recent[max(0, len(l.recent)-2):], message)
}

func (l *serverLog) complaints() string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return strings.Join(l.recent, "; ")
}

package postgres

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log/slog"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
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

func (l *serverLog) relay(stream io.Reader) {
	lines := bufio.NewReader(stream)
	for {
		// A line that is longer than the buffer becomes several records.
		line, _, err := lines.ReadLine()
		if err != nil {
			return
		}
		l.record(string(line))
	}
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

// RunProgram runs one of PostgreSQL's programs, and logs what it prints.
func RunProgram(ctx context.Context, program string, arguments ...string) error {
	return RunCommand(exec.CommandContext(ctx, program, arguments...))
}

// RunCommand is [RunProgram] for a command with its own environment or input.
func RunCommand(cmd *exec.Cmd) error {
	program := cmd.Args[0]
	// A killed program's own children may keep its pipes open.
	cmd.WaitDelay = time.Second
	output, err := cmd.CombinedOutput()
	var last string
	for line := range strings.Lines(string(output)) {
		if line = strings.TrimSpace(line); line != "" {
			slog.Info(line, "logger", program)
			last = line
		}
	}
	if err != nil {
		return fmt.Errorf("%s: %w: %s", program, err, last)
	}
	return nil
}

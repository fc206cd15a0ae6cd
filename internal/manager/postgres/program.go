package postgres

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"time"
)

// RunProgram runs one of PostgreSQL's programs, and logs what it prints.
func RunProgram(ctx context.Context, program string, arguments ...string) error {
	return RunCommand(exec.CommandContext(ctx, program, arguments...), nil)
}

// RunWithoutHugePages is [RunProgram] for initdb, which starts servers of its own. Before PostgreSQL 16 it passes
// them no parameter, and since then it writes each one into the data directory for good.
func RunWithoutHugePages(ctx context.Context, program string, arguments ...string) error {
	cmd := exec.CommandContext(ctx, program, arguments...)
	return runLogged(cmd, nil, func() error {
		ended := make(chan error)
		go func() {
			// The thread is never unlocked, so nothing else runs on it.
			runtime.LockOSThread()
			if err := denyHugePagesToThread(); err != nil {
				slog.Warn("cannot keep "+program+" from using huge pages", "error", err)
			}
			ended <- cmd.Run()
			// Nor may it end. It may have started a server earlier, which package reaper would take for an orphan.
			select {}
		}()
		return <-ended
	})
}

var (
	// Hints and notes of a clean-up follow the line that says what went wrong.
	errorLine   = regexp.MustCompile(`\b(error|fatal|FATAL|PANIC): `)
	warningLine = regexp.MustCompile(`\b(warning|WARNING): `)
)

// RunCommand is [RunProgram] for a command with its own environment or input. If there is a filter,
// it sees each line as it is printed, and those that it takes are not logged.
func RunCommand(cmd *exec.Cmd, filter func(line string) (taken bool)) error {
	return runLogged(cmd, filter, cmd.Run)
}

// runLogged calls run, which runs the command, in a goroutine of its own.
func runLogged(cmd *exec.Cmd, filter func(line string) (taken bool), run func() error) error {
	program := cmd.Args[0]
	reader, writer := io.Pipe()
	cmd.Stdout = writer
	cmd.Stderr = writer
	// A killed program's own children may keep its pipes open.
	cmd.WaitDelay = time.Second
	ended := make(chan error, 1)
	go func() {
		defer writer.Close()
		ended <- run()
	}()
	var cause, last string
	eachLine(reader, func(line string) {
		line = strings.TrimSpace(line)
		if line == "" || (filter != nil && filter(line)) {
			return
		}
		slog.Log(context.Background(), lineLevel(line), line, "logger", program)
		last = line
		if cause == "" && errorLine.MatchString(line) {
			cause = line
		}
	})
	if err := <-ended; err != nil {
		return fmt.Errorf("%s: %w: %s", program, err, cmp.Or(cause, last))
	}
	return nil
}

func lineLevel(line string) slog.Level {
	switch {
	case errorLine.MatchString(line):
		return slog.LevelError
	case warningLine.MatchString(line):
		return slog.LevelWarn
	}
	return slog.LevelInfo
}

// eachLine reads to the end, and passes on lines of any length.
func eachLine(stream io.Reader, take func(line string)) {
	lines := bufio.NewReader(stream)
	for {
		line, err := lines.ReadString('\n')
		if line != "" {
			take(strings.TrimSuffix(line, "\n"))
		}
		if err != nil {
			return
		}
	}
}

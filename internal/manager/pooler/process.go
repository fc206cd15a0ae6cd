package pooler

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"time"
)

const (
	startLimit = 30 * time.Second
	// maxComplaints is enough for a refusal and its consequences.
	maxComplaints = 5
)

// errNoVerdict is in an error that says nothing about the settings.
var errNoVerdict = errors.New("PgBouncer did not start")

func findProgram() (string, error) {
	// Debian's is outside the PATH of an ordinary user.
	for _, name := range []string{"pgbouncer", "/usr/sbin/pgbouncer"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("the image has no program pgbouncer on its PATH; check spec.pgbouncer.image")
}

// raiseFileLimit is for PgBouncer, which needs a file for each connection and keeps the limit that it inherits. A
// container's may be 1024. Go raises its own, but hands the original to its children unless it has been set.
func raiseFileLimit() error {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil {
		return err
	}
	limit.Cur = limit.Max
	return syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit)
}

// process is a running PgBouncer.
type process struct {
	command *exec.Cmd
	// isUp is closed once it takes connections, and exited once it has ended.
	isUp, exited chan struct{}
	// complaints are what it has warned of before either. They may be read after that.
	complaints []string
	exitErr    error
}

// startProcess returns once PgBouncer takes connections. If that exits instead, the error has its words.
func startProcess(ctx context.Context, program string, config config) (*process, error) {
	p := &process{
		command: exec.Command(program, config.path(iniFile)),
		isUp:    make(chan struct{}),
		exited:  make(chan struct{}),
	}
	output, err := p.command.StderrPipe()
	if err == nil {
		err = p.command.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errNoVerdict, err)
	}
	go func() {
		p.readLog(output, config)
		p.exitErr = p.command.Wait()
		close(p.exited)
	}()

	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	select {
	case <-p.isUp:
		return p, nil
	case <-p.exited:
		if len(p.complaints) == 0 {
			return nil, fmt.Errorf("%w: %w", errNoVerdict, p.failure())
		}
		return nil, p.complaint()
	case <-ctx.Done():
		p.kill()
		return nil, fmt.Errorf("%w: %w", errNoVerdict, ctx.Err())
	}
}

// logLine has a time, a process ID, a level and the message.
var logLine = regexp.MustCompile(`^\S+ \S+ \S+ \[\d+\] ([A-Z]+) (.*)$`)

var logLevels = map[string]slog.Level{"WARNING": slog.LevelWarn, "ERROR": slog.LevelError, "FATAL": slog.LevelError}

// readLog makes PgBouncer's lines the manager's, until PgBouncer ends.
func (p *process) readLog(output io.Reader, config config) {
	// A line that is too long must not leave PgBouncer blocked on its log.
	defer func() { _, _ = io.Copy(io.Discard, output) }()
	isUp := false
	for lines := bufio.NewScanner(output); lines.Scan(); {
		level, message := slog.LevelWarn, lines.Text()
		if match := logLine.FindStringSubmatch(message); match != nil {
			level, message = logLevels[match[1]], match[2]
		}
		// The manager's own logins, for probes and metrics, would fill the log.
		isOwn := level == slog.LevelInfo && strings.Contains(message, "@unix(")
		if !config.isTrial && !isOwn {
			slog.Log(context.Background(), level, message, "logger", "pgbouncer")
		}
		switch {
		case isUp:
		case strings.HasPrefix(message, "process up"):
			isUp = true
			close(p.isUp)
		case level > slog.LevelInfo && len(p.complaints) < maxComplaints:
			p.complaints = append(p.complaints, strings.ReplaceAll(message, config.dir+"/", ""))
		}
	}
}

func (p *process) complaint() error { return errors.New(strings.Join(p.complaints, "; ")) }

// failure is for a process that has exited.
func (p *process) failure() error { return cmp.Or(p.exitErr, errors.New("exit status 0")) }

func (p *process) signal(signal os.Signal) { _ = p.command.Process.Signal(signal) }

// kill can be repeated.
func (p *process) kill() {
	p.signal(os.Kill)
	<-p.exited
}

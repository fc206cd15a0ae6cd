package instance

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/statehook/statehook/api/v1alpha1"
)

// server is the PostgreSQL process. Its methods are for one goroutine, which runs every other
// program too; that is what lets it collect any ended child without stealing an exit status.
type server struct {
	Layout
	dataDir string
	// private servers listen on the socket alone.
	private bool

	// settings are the ones in use.
	settings v1alpha1.PostgreSQL
	process  *os.Process
	status   syscall.WaitStatus
	log      *serverLog
	logged   chan struct{}
}

// start returns once the server accepts connections, which crash recovery can delay without limit.
func (s *server) start(ctx context.Context, settings v1alpha1.PostgreSQL) error {
	if err := inOrder(s.clearLeftovers, func() error { return s.writeConfig(settings) }, s.spawn); err != nil {
		return err
	}
	for !s.accepting() {
		if !s.running() {
			return s.exitError()
		}
		if err := pause(ctx, 20*time.Millisecond); err != nil {
			return errors.Join(err, s.stop())
		}
	}
	return nil
}

// accepting reads the state from the lock file, as pg_ctl does. Each refused connection would be logged.
func (s *server) accepting() bool {
	const stateLine = 7
	content, _ := os.ReadFile(s.dataDir + "/postmaster.pid")
	lines := strings.Split(string(content), "\n")
	return len(lines) > stateLine && strings.TrimSpace(lines[stateLine]) == "ready"
}

func (s *server) clearLeftovers() error {
	return errors.Join(
		// The kubelet opens a volume to its group, and PostgreSQL refuses such a directory.
		os.Chmod(s.dataDir, 0o700),
		// These name a process of an earlier container, whose number may now be anyone's. We hold the volume's lock.
		os.RemoveAll(s.dataDir+"/postmaster.pid"),
		os.RemoveAll(s.socketLock()))
}

func (s *server) spawn() error {
	reader, writer, err := os.Pipe()
	if err != nil {
		return err
	}
	defer writer.Close()
	cmd := exec.Command("postgres", s.arguments()...)
	cmd.Stdout, cmd.Stderr = writer, writer
	if err := cmd.Start(); err != nil {
		return errors.Join(err, reader.Close())
	}
	log, logged := &serverLog{}, make(chan struct{})
	s.process, s.log, s.logged = cmd.Process, log, logged
	go func() {
		defer close(logged)
		defer reader.Close()
		log.relay(reader)
	}()
	return nil
}

// running also collects the orphans that a container's first process inherits.
func (s *server) running() bool {
	for {
		var status syscall.WaitStatus
		pid, _ := syscall.Wait4(-1, &status, syscall.WNOHANG, nil)
		if pid <= 0 {
			return s.process != nil
		}
		if s.process != nil && pid == s.process.Pid {
			_ = s.process.Release()
			s.process, s.status = nil, status
			// A backend that outlives a killed server keeps the pipe open.
			select {
			case <-s.logged:
			case <-time.After(time.Second):
			}
		}
	}
}

func (s *server) exitError() error {
	if s.log == nil {
		return errors.New("PostgreSQL was not started")
	}
	if s.status.Signaled() {
		return fmt.Errorf("PostgreSQL was ended by the signal %q", s.status.Signal())
	}
	return fmt.Errorf("PostgreSQL exited with code %d: %s", s.status.ExitStatus(), s.log.complaints())
}

func (s *server) reload() error { return s.process.Signal(syscall.SIGHUP) }

// stop ends the sessions, and waits for the final checkpoint. To wait for clients would only make the
// outage longer, because no new ones are let in meanwhile. The kubelet enforces the time limit.
func (s *server) stop() error {
	if !s.running() {
		return nil
	}
	if err := s.process.Signal(syscall.SIGINT); err != nil {
		return err
	}
	for s.running() {
		time.Sleep(10 * time.Millisecond)
	}
	if !s.status.Exited() || s.status.ExitStatus() != 0 {
		return s.exitError()
	}
	return nil
}

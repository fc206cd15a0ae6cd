package postgres

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
)

// postmaster is one run of PostgreSQL's main process, which is the parent of all its others.
type postmaster struct {
	cmd *exec.Cmd
	log serverLog
	// exited is closed when the process has ended, and logEnded when its last messages have been read too.
	exited, logEnded chan struct{}
}

func startPostmaster(arguments []string) (*postmaster, error) {
	reader, writer, err := newLogSocket()
	if err != nil {
		return nil, err
	}
	defer writer.Close()
	cmd := exec.Command("postgres", arguments...)
	cmd.Stdout = writer
	cmd.Stderr = writer
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, reader.Close())
	}

	p := &postmaster{cmd: cmd, exited: make(chan struct{}), logEnded: make(chan struct{})}
	logClosed := make(chan struct{})
	go func() {
		defer close(logClosed)
		defer reader.Close()
		p.log.read(reader)
	}()
	go p.wait(logClosed)
	return p, nil
}

func (p *postmaster) wait(logClosed <-chan struct{}) {
	// The exit status stays in cmd.ProcessState.
	_ = p.cmd.Wait()
	close(p.exited)
	// A backend that outlives a killed server keeps the log open.
	select {
	case <-logClosed:
	case <-time.After(time.Second):
	}
	close(p.logEnded)
}

// running is false only once the log has been read, because that says why the process has ended.
func (p *postmaster) running() bool {
	select {
	case <-p.exited:
		<-p.logEnded
		return false
	default:
		return true
	}
}

// signal does not fail for a process that has just ended. The caller learns of that from running.
func (p *postmaster) signal(signal syscall.Signal) error {
	err := p.cmd.Process.Signal(signal)
	if errors.Is(err, os.ErrProcessDone) {
		return nil
	}
	return err
}

// abort asks for what PostgreSQL calls an immediate shutdown. The postmaster writes to its data directory before it
// passes the signal on. On a volume that hangs it would never do so, and its sessions would go on.
func (p *postmaster) abort() {
	if p.cmd.Process.Signal(syscall.SIGQUIT) != nil {
		return
	}
	for _, child := range p.children() {
		_ = syscall.Kill(child.PID, syscall.SIGQUIT)
	}
}

// children are all other processes of the server.
func (p *postmaster) children() procfs.Procs {
	all, _ := procfs.AllProcs()
	return slices.DeleteFunc(all, func(process procfs.Proc) bool {
		stat, err := process.Stat()
		return err != nil || stat.PPID != p.cmd.Process.Pid
	})
}

func (p *postmaster) exitError() error {
	<-p.logEnded
	state := p.cmd.ProcessState
	if state == nil {
		return errors.New("PostgreSQL has ended, and its exit status is lost")
	}
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return fmt.Errorf("PostgreSQL was ended by the signal %q", status.Signal())
	}
	return fmt.Errorf("PostgreSQL exited with code %d: %s", state.ExitCode(), p.log.complaints())
}

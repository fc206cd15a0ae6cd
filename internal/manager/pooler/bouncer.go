package pooler

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/statehook/statehook/internal/contract"
)

// bouncer is PgBouncer with its configuration. Once it has started, it is for any goroutine.
type bouncer struct {
	pod     Pod
	program string
	// ownPassword is that of a lookup role which has only a certificate. It takes the manager through PgBouncer as
	// that role, and nobody else.
	ownPassword string

	process *process
	inUse   atomic.Pointer[input]

	// writing guards the files, and hosts.
	writing sync.Mutex
	hosts   []string
}

// input is nil until PgBouncer runs.
func (b *bouncer) input() *input { return b.inUse.Load() }

func (b *bouncer) hasStarted() bool { return b.input() != nil }

func (b *bouncer) lookupPassword(in *input) string {
	return cmp.Or(string(in.files[contract.LookupPasswordFile]), b.ownPassword)
}

func (b *bouncer) config(in *input, dir string) config {
	return config{pod: b.pod, input: in, password: b.lookupPassword(in), dir: filepath.Join(b.pod.RunDir, dir)}
}

// try starts a second PgBouncer with the input. A reload is no test: it applies the lines before a bad one, and skips a
// bad rule of pg_hba.
func (b *bouncer) try(ctx context.Context, in *input) error {
	trial := b.config(in, "trial")
	trial.isTrial = true
	defer os.RemoveAll(trial.dir)
	if err := trial.write(); err != nil {
		return err
	}
	process, err := startProcess(ctx, b.program, trial)
	if err != nil && strings.Contains(err.Error(), "auth_dbname") {
		return errors.New("the image needs PgBouncer 1.19 or later")
	}
	if err != nil {
		return err
	}
	process.kill()
	if slices.ContainsFunc(process.complaints, func(text string) bool { return strings.Contains(text, "hba") }) {
		return process.complaint()
	}
	return nil
}

func (b *bouncer) start(ctx context.Context, in *input) error {
	config := b.config(in, "config")
	if err := config.write(); err != nil {
		return fmt.Errorf("writing PgBouncer's configuration: %w", err)
	}
	process, err := startProcess(ctx, b.program, config)
	if err != nil {
		return fmt.Errorf("starting PgBouncer: %w", err)
	}
	b.process = process
	return b.putInUse(in)
}

// reload takes an input that has been tried.
func (b *bouncer) reload(ctx context.Context, in *input) error {
	b.writing.Lock()
	defer b.writing.Unlock()
	// Another type comes with new Pods. The clients of this one keep what they connected to.
	in.Host, in.Type = b.input().Host, b.input().Type
	if err := b.writeAndReload(ctx, in, b.hosts); err != nil {
		return err
	}
	return b.putInUse(in)
}

// redirect has PgBouncer connect to those hosts, or to the Cluster's Service if there are none.
func (b *bouncer) redirect(ctx context.Context, hosts []string) error {
	b.writing.Lock()
	defer b.writing.Unlock()
	if len(hosts) > 0 && b.input().Parameters["server_tls_sslmode"] == "verify-full" {
		return errors.New("with server_tls_sslmode verify-full, PgBouncer accepts no Pod's address")
	}
	if err := b.writeAndReload(ctx, b.input(), hosts); err != nil {
		return err
	}
	b.hosts = hosts
	return nil
}

func (b *bouncer) writeAndReload(ctx context.Context, in *input, hosts []string) error {
	config := b.config(in, "config")
	config.hosts = hosts
	if err := config.write(); err != nil {
		return err
	}
	_, err := b.command(ctx, "RELOAD")
	return err
}

func (b *bouncer) lastWorkingFile() string { return filepath.Join(b.pod.RunDir, "last-working.json") }

func (b *bouncer) putInUse(in *input) error {
	b.inUse.Store(in)
	encoded, _ := json.Marshal(in.files)
	return os.WriteFile(b.lastWorkingFile(), encoded, 0o600)
}

// lastWorking returns the input that an earlier container in this Pod ran with, or nil.
func (b *bouncer) lastWorking() *input {
	var files contract.Input
	encoded, _ := os.ReadFile(b.lastWorkingFile())
	if json.Unmarshal(encoded, &files) != nil {
		return nil
	}
	in, _ := parseInput(files)
	return in
}

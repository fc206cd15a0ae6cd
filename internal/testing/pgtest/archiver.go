package pgtest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/contract"
)

// buildArchiver returns the path of the archiver of this source tree. Go keeps a tool in its build cache, so the tests
// of all packages share one binary, and link it only after a change.
var buildArchiver = sync.OnceValues(func() (string, error) {
	build := exec.Command("go", "tool", "-n", "github.com/statehook/statehook/cmd/archiver")
	var complaints strings.Builder
	build.Stderr = &complaints
	path, err := build.Output()
	if err != nil {
		return "", fmt.Errorf("building the archiver: %w\n%s", err, &complaints)
	}
	return strings.TrimSpace(string(path)), nil
})

// InstallArchiver puts the real archiver where the init container would. [Pod.WriteInput] does that for a Pod
// that has a store's keys.
func (p *Pod) InstallArchiver() {
	destination := p.Path(contract.Archiver)
	if p.hasArchiver {
		return
	}
	built, err := buildArchiver()
	require.NoError(p.t, err)
	p.Mount(filepath.Dir(contract.Archiver))
	// Another user cannot follow a symbolic link into the cache, and a hard one needs the same file system.
	if os.Link(built, destination) != nil {
		content, err := os.ReadFile(built)
		require.NoError(p.t, err)
		require.NoError(p.t, os.WriteFile(destination, content, 0o755))
	}
	p.hasArchiver = true
}

// Package handover carries a PostgreSQL server from one image to another, because pg_upgrade needs two versions and an
// image has one. [Give] runs in the old image, and [Take] in the new one.
//
// It reads the image's files, runs its programs, and writes to one directory.
package handover

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/statehook/statehook/internal/manager/disk"
)

// programs are those that pg_upgrade needs of the old version, and the one that tells where they look for their files.
var programs = []string{"postgres", "pg_ctl", "pg_controldata", "pg_resetwal", "pg_config"}

// What [Give] puts into its directory.
const (
	manifestFile = "manifest.json"
	// treeDir has PostgreSQL's own files under their old paths. It finds them relative to its programs.
	treeDir = "tree"
	// librariesDir has the shared libraries that they need.
	librariesDir = "libraries"
	// wrappersDir has a script for each program, which runs it with those libraries.
	wrappersDir = "bin"
)

// Installation describes one PostgreSQL.
type Installation struct {
	// Bin is the directory of its programs, and Modules that of what it can load.
	Bin, Modules string
	Major        int
	// Libc and ICU are the versions of the libraries that sort its text. ICU may be empty.
	Libc, ICU string
}

type manifest struct {
	Installation
	// Problem says why there is none.
	Problem string
}

// Give copies the PostgreSQL on PATH into dir. It leaves a failure there for [Take], because only the message of a
// Job's main container reaches the user.
func Give(ctx context.Context, dir string) error {
	var content manifest
	given, err := copyInstallation(ctx, dir)
	if err != nil {
		content.Problem = err.Error()
	}
	content.Installation = given
	encoded, err := json.Marshal(content)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, manifestFile), encoded, 0o644)
}

// Take returns what [Give] has left in dir, if that runs in this image.
func Take(ctx context.Context, dir string) (Installation, error) {
	var content manifest
	encoded, err := os.ReadFile(filepath.Join(dir, manifestFile))
	if err == nil {
		err = json.Unmarshal(encoded, &content)
	}
	if err == nil && content.Problem != "" {
		err = errors.New(content.Problem)
	}
	if err != nil {
		return Installation{}, fmt.Errorf("copying PostgreSQL out of the old image: %w", err)
	}
	if _, err := output(ctx, filepath.Join(content.Bin, "postgres"), "--version"); err != nil {
		return Installation{}, fmt.Errorf("the old image's PostgreSQL does not run in the new image, "+
			"which needs the same kind of C library, and no older one: %w", err)
	}
	modulesDir, err := output(ctx, filepath.Join(content.Bin, "pg_config"), "--pkglibdir")
	if err == nil && !disk.Exists(modulesDir) {
		err = fmt.Errorf("the old image's PostgreSQL was built so that it works only with its files in %s, "+
			"and so cannot run in the new image; change to another image of the old version first", modulesDir)
	}
	return content.Installation, err
}

var majorVersion = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// Describe takes the server's program, which may be on PATH. It leaves Modules empty.
func Describe(ctx context.Context, program string) (Installation, error) {
	server, err := exec.LookPath(program)
	if err != nil {
		return Installation{}, err
	}
	if server, err = filepath.EvalSymlinks(server); err != nil {
		return Installation{}, err
	}
	version, err := output(ctx, server, "--version")
	if err != nil {
		return Installation{}, err
	}
	found := Installation{Bin: filepath.Dir(server)}
	if match := majorVersion.FindStringSubmatch(version); match != nil {
		found.Major, _ = strconv.Atoi(match[1])
	}
	linker, err := linkerOf(server)
	if err != nil {
		return Installation{}, err
	}
	found.Libc, found.ICU, err = linker.sortingVersions(ctx, server)
	return found, err
}

func copyInstallation(ctx context.Context, dir string) (Installation, error) {
	own, err := Describe(ctx, "postgres")
	if err != nil {
		return Installation{}, err
	}
	paths, err := output(ctx, filepath.Join(own.Bin, "pg_config"), "--pkglibdir", "--sharedir")
	if err != nil {
		return Installation{}, err
	}
	modulesDir, shareDir, _ := strings.Cut(paths, "\n")
	binaries, err := listModules(modulesDir)
	if err != nil {
		return Installation{}, err
	}
	for _, program := range programs {
		binaries = append(binaries, filepath.Join(own.Bin, program))
	}

	tree := filepath.Join(dir, treeDir)
	for _, file := range append(listTimeZones(shareDir), binaries...) {
		if err := copyFile(file, filepath.Join(tree, file)); err != nil {
			return Installation{}, err
		}
	}
	if err := copyLibraries(ctx, own, binaries, filepath.Join(dir, librariesDir)); err != nil {
		return Installation{}, err
	}
	given := own
	given.Bin = filepath.Join(dir, wrappersDir)
	given.Modules = filepath.Join(tree, modulesDir)
	return given, writeWrappers(dir, filepath.Join(tree, own.Bin))
}

// listModules leaves out the JIT compiler, which is larger than all the rest, and the links that only a compiler needs.
func listModules(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	var modules []string
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(dir, entry.Name())
		isForCompiler := entry.Type() == fs.ModeSymlink && strings.HasPrefix(name, "lib")
		if filepath.Ext(name) == ".so" && name != "llvmjit.so" && !isForCompiler && isFile(path) {
			modules = append(modules, path)
		}
	}
	return modules, err
}

// listTimeZones returns all of the shared files that a server reads in an upgrade.
func listTimeZones(shareDir string) (files []string) {
	for _, name := range []string{"timezonesets", "timezone"} {
		// The second one is absent where PostgreSQL uses the system's.
		_ = filepath.WalkDir(filepath.Join(shareDir, name), func(path string, _ fs.DirEntry, _ error) error {
			if isFile(path) {
				files = append(files, path)
			}
			return nil
		})
	}
	return files
}

func copyLibraries(ctx context.Context, own Installation, binaries []string, into string) error {
	linker, err := linkerOf(filepath.Join(own.Bin, "postgres"))
	if err != nil {
		return err
	}
	for _, binary := range binaries {
		for name, path := range linker.librariesOf(ctx, binary) {
			destination := filepath.Join(into, name)
			if partOfLibc.MatchString(name) || disk.Exists(destination) {
				continue
			}
			if err := copyFile(path, destination); err != nil {
				return err
			}
		}
	}
	return nil
}

// writeWrappers keeps the old libraries away from the new version's programs, which pg_upgrade runs in turn.
func writeWrappers(dir, bin string) error {
	if err := os.MkdirAll(filepath.Join(dir, wrappersDir), 0o755); err != nil {
		return err
	}
	for _, program := range programs {
		script := fmt.Appendf(nil, "#!/bin/sh\nexport LD_LIBRARY_PATH=%s\nexec %s \"$@\"\n",
			shellWord(filepath.Join(dir, librariesDir)), shellWord(filepath.Join(bin, program)))
		if err := os.WriteFile(filepath.Join(dir, wrappersDir, program), script, 0o755); err != nil {
			return err
		}
	}
	return nil
}

func shellWord(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// isFile follows links.
func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func copyFile(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	return disk.CopyProgram(from, to)
}

func output(ctx context.Context, program string, arguments ...string) (string, error) {
	cmd := exec.CommandContext(ctx, program, arguments...)
	var complaints bytes.Buffer
	cmd.Stderr = &complaints
	printed, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w: %s", filepath.Base(program), err, bytes.TrimSpace(complaints.Bytes()))
	}
	return strings.TrimSpace(string(printed)), err
}

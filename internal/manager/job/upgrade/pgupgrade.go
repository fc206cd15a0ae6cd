package upgrade

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// pgUpgrade takes a running copy with --check, and a stopped one without.
func (a attempt) pgUpgrade(ctx context.Context, old *standby, next *target, options ...string) error {
	// Before version 15 it writes its files into its working directory, and since then into the new data directory.
	outputDirs := []string{filepath.Join(a.workDir(contract.DataMount), "output"), next.file("pg_upgrade_output.d")}
	if err := os.MkdirAll(outputDirs[0], 0o700); err != nil {
		return err
	}
	const mostJobs, firstWithNoSync = 8, 15
	arguments := []string{
		"--link", "--username=" + next.installer, "--socketdir=" + next.socketDir(),
		"--jobs=" + strconv.Itoa(min(runtime.GOMAXPROCS(0), mostJobs)),
		"--old-bindir=" + old.bin, "--old-datadir=" + old.dataDir, "--old-port=" + strconv.Itoa(oldPort),
		"--new-bindir=" + next.bin, "--new-datadir=" + next.dataDir, "--new-port=" + strconv.Itoa(newPort),
	}
	if a.To >= firstWithNoSync {
		arguments = append(arguments, "--no-sync")
	}
	cmd := next.command(ctx, "pg_upgrade", append(arguments, options...)...)
	cmd.Dir = outputDirs[0]

	// What it prints after its last step that went well is the explanation.
	var explanation []string
	err := postgres.RunCommand(cmd, func(line string) bool {
		explanation = append(explanation, line)
		if passedStep.MatchString(line) {
			explanation = nil
		}
		return false
	})
	if err == nil {
		return errors.Join(os.RemoveAll(outputDirs[0]), os.RemoveAll(outputDirs[1]))
	}
	if len(explanation) > 0 {
		err = errors.New(describeFailure(explanation, findings(outputDirs)))
	}
	err = fmt.Errorf("%s: %w", strings.Join(append([]string{"pg_upgrade"}, options...), " "), err)
	if slices.Contains(options, "--check") && !old.isRunning() {
		return errors.Join(old.failure(), err)
	}
	return refusal(ctx, err)
}

var (
	passedStep = regexp.MustCompile(`\s{2,}ok$`)
	// noise says nothing, or names a file that goes with the Pod.
	noise = regexp.MustCompile(`^(-+$|Failure, exiting|/|Performing |Consult the last|the probable cause)`)
	// pointerToFile is the sentence before such a name.
	pointerToFile = regexp.MustCompile(` ?A list of [^.:]* file:`)
	// logFailure leaves out the failed statement, which may hold a password.
	logFailure = regexp.MustCompile(`\b(ERROR|FATAL|PANIC|error): .*`)
)

// describeFailure puts the findings before the general advice, because only the start of a long message is shown.
func describeFailure(explanation, found []string) string {
	lines := slices.DeleteFunc(explanation, noise.MatchString)
	if len(lines) > 0 && len(found) > 0 {
		lines = slices.Insert(lines, 1, "("+listSome(found)+").")
	}
	words := strings.Fields(strings.Join(lines, " "))
	return pointerToFile.ReplaceAllString(strings.Join(words, " "), "")
}

// findings are the lines of pg_upgrade's lists of objects, and the errors in its logs.
func findings(dirs []string) []string {
	var listed, logged []string
	for _, dir := range dirs {
		_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
			switch filepath.Ext(path) {
			case ".txt":
				listed = append(listed, readLines(path)...)
			case ".log":
				for _, line := range readLines(path) {
					if failure := logFailure.FindString(line); failure != "" && !slices.Contains(logged, failure) {
						logged = append(logged, failure)
					}
				}
			}
			return nil
		})
	}
	if len(listed) > 0 {
		return listed
	}
	return logged
}

func readLines(path string) (lines []string) {
	content, _ := os.ReadFile(path)
	for line := range strings.Lines(string(content)) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

package pgtest

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/testing/disktest"
)

const (
	// envPowerCuts is how many moments of each operation are chosen by chance, and envSeed chooses them.
	envPowerCuts = "POWER_CUTS"
	envSeed      = "SEED"

	pollInterval = 5 * time.Millisecond
)

// A Moment is just before an operation takes a step for the nth time. A step reads like
// "postgres syncs data/pgdata/pg_wal/#.history" or "manager removes a file". # stands for a number.
type Moment struct {
	step string
	nth  int
}

// lastTime stands for the number of times that the step is taken.
const lastTime = -1

// BeforeFirst is the moment at which a step is about to be taken for the first time.
func BeforeFirst(step string) Moment { return Moment{step, 1} }

// BeforeLast is the moment at which a step is about to be taken for the last time.
func BeforeLast(step string) Moment { return Moment{step, lastTime} }

func (m Moment) String() string {
	// A slash would start another level of a test's name.
	return fmt.Sprintf("before %s %d", strings.ReplaceAll(m.step, "/", ":"), m.nth)
}

// SweepPowerCuts runs a test several times, each with a power cut at another moment of an operation. The test must
// not call t.Parallel.
//
// The first run has it right after the operation has succeeded, and lists the steps. Then there is a run for each
// of the given moments, and $POWER_CUTS more at moments that $SEED chooses.
func SweepPowerCuts(t *testing.T, test func(*testing.T, *PowerCut), always ...Moment) {
	t.Helper()
	disktest.Require(t)
	seed := numberFrom(t, envSeed)
	run := func(name string, at Moment) *PowerCut {
		cut := &PowerCut{at: at, taken: map[string]int{}}
		t.Run(name, func(t *testing.T) {
			cut.t, cut.chance = t, chanceFor(t, seed)
			test(t, cut)
		})
		return cut
	}
	first := run("after success", Moment{})
	if t.Failed() || first.t == nil {
		return
	}
	var chosen []Moment
	for _, at := range always {
		require.Contains(t, first.taken, at.step, "the operation does not take this step")
		if at.nth == lastTime {
			at.nth = first.taken[at.step]
		}
		chosen = append(chosen, at)
	}
	chance := chanceFor(t, seed)
	others := slices.DeleteFunc(first.moments(chance), func(m Moment) bool { return slices.Contains(chosen, m) })
	t.Logf("the operation has %d moments; %s=%d", len(chosen)+len(others), envSeed, seed)
	chance.Shuffle(len(others), func(i, j int) { others[i], others[j] = others[j], others[i] })
	chosen = append(chosen, others[:min(len(others), numberFrom(t, envPowerCuts))]...)
	for _, at := range chosen {
		run(at.String(), at)
	}
}

func numberFrom(t *testing.T, variable string) int {
	t.Helper()
	number, err := strconv.Atoi(cmp.Or(os.Getenv(variable), "0"))
	require.NoError(t, err, variable)
	return number
}

// chanceFor depends on the test's name, so that a test which is run alone makes the same choices.
func chanceFor(t *testing.T, seed int) *rand.Rand {
	t.Helper()
	name := fnv.New64()
	_, _ = name.Write([]byte(t.Name()))
	return rand.New(rand.NewPCG(uint64(seed), name.Sum64()))
}

// PowerCut is that of one run of [SweepPowerCuts].
type PowerCut struct {
	t      *testing.T
	at     Moment
	chance *rand.Rand
	pod    *Pod

	mutex sync.Mutex
	// counting is set while the operation lasts, and reached once it is held at the moment.
	counting, reached bool
	// taken counts the steps.
	taken map[string]int
}

// moments samples the steps that are taken very often, such as the creation of a table's file.
func (c *PowerCut) moments(chance *rand.Rand) (all []Moment) {
	const often = 10
	for _, step := range slices.Sorted(maps.Keys(c.taken)) {
		count := c.taken[step]
		if count >= often {
			all = append(all, Moment{step, 1}, Moment{step, 2 + chance.IntN(count-2)}, Moment{step, count})
			continue
		}
		for nth := range count {
			all = append(all, Moment{step, nth + 1})
		}
	}
	return all
}

// Run runs a Job until the power fails. It reports whether the Job had succeeded by then.
func (c *PowerCut) Run(p *Pod, command string) (succeeded bool) {
	c.Begin()
	c.Start(p, command)
	succeeded = c.Strike(p.HasExited)
	if succeeded {
		require.Zero(c.t, p.Wait(), p.Log())
	}
	return succeeded
}

// Start is [Pod.Start] for the command whose power will fail.
func (c *PowerCut) Start(p *Pod, command string) {
	c.pod = p
	p.startAfter(command, func() error {
		calls, err := setTrap()
		if err == nil {
			go c.watch(calls)
		}
		return err
	})
	// A command that is held would not end by itself.
	c.t.Cleanup(p.Kill)
}

// Begin says that the operation is about to begin. Earlier steps do not count.
func (c *PowerCut) Begin() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.counting = true
}

// Strike waits for the moment or for the end of the operation, and cuts the power. It reports whether the operation
// had ended.
func (c *PowerCut) Strike(hasEnded func() bool) (ended bool) {
	deadline := time.Now().Add(Patience)
	for !hasEnded() && !c.isReached() {
		require.True(c.t, time.Now().Before(deadline), "the operation does not end")
		time.Sleep(pollInterval)
	}
	ended = hasEnded()
	if ended && c.at.step != "" && !c.isReached() {
		c.t.Log("This run has not come to the moment")
	}
	c.pod.Kill()
	c.mutex.Lock()
	c.counting = false
	c.mutex.Unlock()

	if ended {
		c.t.Log("The operation has ended, and all disks lose what was not synced")
		c.pod.CutPower()
		return true
	}
	// A disk may have written more than it had to, and each is on its own.
	for _, disk := range c.pod.disks {
		loss := disktest.Loss(c.chance.IntN(2) == 0)
		c.t.Logf("The disk %s loses what was not synced; it keeps the names: %t", filepath.Base(disk.Dir), loss)
		disk.CutPower(loss)
	}
	return false
}

func (c *PowerCut) isReached() bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.reached
}

// watch lets calls pass until the moment. From then on it holds them all.
func (c *PowerCut) watch(calls trap) {
	defer calls.close()
	for {
		call, isAlive := calls.next()
		if !isAlive {
			return
		}
		if c.passes(c.describe(call)) {
			calls.release(call)
		}
	}
}

func (c *PowerCut) passes(step string) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.counting && !c.reached && step != "" {
		c.taken[step]++
		c.reached = c.at == Moment{step, c.taken[step]}
	}
	return !c.reached
}

var (
	numberInPath = regexp.MustCompile(`[0-9][0-9A-F]*`)
	// recoveryFile matches what decides how PostgreSQL starts. The order in which it syncs the rest does not matter.
	recoveryFile = regexp.MustCompile(`pgdata$|pg_wal|pg_control|backup_label|\.signal`)
)

// describe names the step of a call, or returns "" for the sync of something that is on no volume.
func (c *PowerCut) describe(call heldCall) string {
	name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", call.thread))
	program := strings.TrimSpace(string(name))
	if program == "exe" {
		program = "manager"
	}
	switch call.number {
	case unix.SYS_OPENAT:
		return program + " creates a file"
	case unix.SYS_UNLINKAT:
		return program + " removes a file"
	}
	path, _ := os.Readlink(fmt.Sprintf("/proc/%d/fd/%d", call.thread, call.args[0]))
	path, isOnVolume := strings.CutPrefix(path, c.pod.Path(filepath.Dir(contract.DataMount))+"/")
	if !isOnVolume {
		return ""
	}
	isOfInterest := program == "manager" || (program == "postgres" && recoveryFile.MatchString(path))
	if !isOfInterest {
		// It is one of hundreds of files, so it is enough to name the volume.
		path, _, _ = strings.Cut(path, "/")
	}
	return program + " syncs " + numberInPath.ReplaceAllString(path, "#")
}

// Command simulate runs random histories on every core, and shrinks each kind of failure to a test.
package main

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/statehook/statehook/hooks/history"
)

func main() {
	count, first := flag.Uint64("histories", 100_000, "how many to run"), flag.Uint64("seed", 0, "that of the first")
	replay := flag.String("replay", "", "a history's file, to trace in place of a run")
	out := flag.String("out", "hooks/history/testdata", "where failures go")
	only := flag.String("start", "", "run only the histories whose start has this in its name")
	flag.Parse()
	var err error
	if *replay != "" {
		err = trace(*replay)
	} else {
		err = (&campaign{out: *out, only: *only, starts: map[string]int{}, reported: map[string]bool{}}).run(*first, *count)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func trace(file string) error {
	content, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	runner := history.NewRunner(context.Background())
	runner.Trace = func(line string) { fmt.Println(line) }
	return runner.Replay(history.Parse(string(content)))
}

type campaign struct {
	out, only string

	mutex                 sync.Mutex
	done, failures, calls int
	starts                map[string]int
	reported              map[string]bool
}

func (c *campaign) run(first, count uint64) error {
	var next atomic.Uint64
	var workers sync.WaitGroup
	began := time.Now()
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			runner := history.NewRunner(context.Background())
			for i := next.Add(1); i <= count; i = next.Add(1) {
				c.runOne(runner, first+i-1)
			}
		})
	}
	workers.Wait()
	for _, start := range slices.Sorted(maps.Keys(c.starts)) {
		fmt.Printf("%8d  %s\n", c.starts[start], start)
	}
	fmt.Printf("%d hook calls in %v\n", c.calls, time.Since(began).Round(time.Second))
	if c.failures > 0 {
		return fmt.Errorf("%d of %d histories broke a rule", c.failures, c.done)
	}
	fmt.Println("histories:", c.done)
	return nil
}

func (c *campaign) runOne(runner *history.Runner, seed uint64) {
	if !strings.Contains(history.StartOf(seed), c.only) {
		return
	}
	before := runner.Calls
	made, err := runner.Generate(seed)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.starts[made[0]]++
	if c.done, c.calls = c.done+1, c.calls+runner.Calls-before; c.done%10_000 == 0 {
		fmt.Println(c.done, "so far")
	}
	if err == nil {
		return
	}
	c.failures++
	if made, violation := runner.Shrink(made); !c.reported[made.String()] {
		c.reported[made.String()] = true
		file, text := filepath.Join(c.out, fmt.Sprintf("seed-%d.history", seed)), fmt.Sprintf("# %v\n%s", violation, made)
		fmt.Printf("%s\n%s\n", file, text)
		if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
			fmt.Fprintln(os.Stderr, err)
		}
	}
}

package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/statehook/statehook/hooks/history"
)

// progressInterval is the number of histories between two lines about the progress.
const progressInterval = 10_000

// campaign runs many histories at once, and counts what came of them.
type campaign struct {
	failureDir  string
	startFilter string

	// mutex guards the fields below.
	mutex     sync.Mutex
	histories int
	failures  int
	hookCalls int
	// starts counts the histories by their first line, which names the objects that they begin with.
	starts map[string]int
	// reached counts the histories by the rare moments that they have got to.
	reached map[string]int
	// saved has the text of each failure that was written. Many histories shrink to the same one.
	saved map[string]bool
}

func newCampaign(failureDir, startFilter string) *campaign {
	return &campaign{
		failureDir:  failureDir,
		startFilter: startFilter,
		starts:      map[string]int{},
		reached:     map[string]int{},
		saved:       map[string]bool{},
	}
}

// run fails if one of the histories breaks a rule.
func (c *campaign) run(firstSeed, count uint64) error {
	began := time.Now()
	seeds := make(chan uint64)
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			runner := history.NewRunner(context.Background())
			for seed := range seeds {
				c.runOne(runner, seed)
			}
		})
	}
	for i := range count {
		seeds <- firstSeed + i
	}
	close(seeds)
	workers.Wait()

	for _, start := range slices.Sorted(maps.Keys(c.starts)) {
		fmt.Printf("%8d  %s\n", c.starts[start], start)
	}
	for _, what := range slices.Sorted(maps.Keys(c.reached)) {
		fmt.Printf("%8d  in which %s\n", c.reached[what], what)
	}
	fmt.Printf("%d hook calls in %v\n", c.hookCalls, time.Since(began).Round(time.Second))
	if c.failures > 0 {
		return fmt.Errorf("%d of %d histories broke a rule", c.failures, c.histories)
	}
	fmt.Println("histories:", c.histories)
	return nil
}

func (c *campaign) runOne(runner *history.Runner, seed uint64) {
	if !strings.Contains(history.StartOf(seed), c.startFilter) {
		return
	}
	callsBefore := runner.Calls
	steps, violation := runner.Generate(seed)

	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.starts[steps[0]]++
	for what := range runner.Reached {
		c.reached[what]++
	}
	c.hookCalls += runner.Calls - callsBefore
	c.histories++
	if c.histories%progressInterval == 0 {
		fmt.Println(c.histories, "so far")
	}
	if violation != nil {
		c.failures++
		c.saveFailure(runner, seed, steps)
	}
}

// saveFailure shrinks a history to the steps that its failure needs, and writes it to a file unless it is known.
func (c *campaign) saveFailure(runner *history.Runner, seed uint64, steps history.History) {
	shrunk, violation := runner.Shrink(steps)
	if c.saved[shrunk.String()] {
		return
	}
	c.saved[shrunk.String()] = true

	file := filepath.Join(c.failureDir, fmt.Sprintf("seed-%d.history", seed))
	text := fmt.Sprintf("# %v\n%s", violation, shrunk)
	fmt.Printf("%s\n%s\n", file, text)
	if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
		fmt.Fprintln(os.Stderr, "saving the history:", err)
	}
}

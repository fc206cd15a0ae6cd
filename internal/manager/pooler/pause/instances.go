package pause

import (
	"maps"
	"slices"
	"sync"
	"time"
)

// instances is what a [Follower] knows of the Cluster. It is for any goroutine.
type instances struct {
	mutex sync.Mutex
	// watching holds those that have a session which is being watched, and says whether they suit the Pooler.
	watching map[run]bool
	// left holds the last few that the clients were taken off. A manager that hangs in its notice thus causes
	// one pause, and not one after another.
	left []run
	// lostAt is when a watch last ended, or when the first could have begun.
	lostAt time.Time
}

// rememberedStops is more than the instances that can be stopping at one time.
const rememberedStops = 64

func newInstances() *instances { return &instances{watching: map[run]bool{}, lostAt: time.Now()} }

// add returns false for an instance that is watched already, or was left.
func (i *instances) add(instance run) bool {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	if _, isWatched := i.watching[instance]; isWatched || slices.Contains(i.left, instance) {
		return false
	}
	i.watching[instance] = false
	return true
}

func (i *instances) noteSuits(instance run, suits bool) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	i.watching[instance] = suits
}

func (i *instances) anySuits() bool {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	return slices.Contains(slices.Collect(maps.Values(i.watching)), true)
}

func (i *instances) remove(instance run) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	delete(i.watching, instance)
	i.lostAt = time.Now()
}

func (i *instances) sinceLoss() time.Duration {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	return time.Since(i.lostAt)
}

func (i *instances) leave(instance run) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	delete(i.watching, instance)
	i.left = append(i.left[max(0, len(i.left)-rememberedStops):], instance)
}

func (i *instances) hasLeft(instance run) bool {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	return slices.Contains(i.left, instance)
}

func (i *instances) watched() []run {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	return slices.Collect(maps.Keys(i.watching))
}

func addresses(instances []run) (hosts []string) {
	for _, instance := range instances {
		hosts = append(hosts, instance.address)
	}
	return hosts
}

package status

import (
	"context"
	"errors"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/plugin/kube"
	"github.com/statehook/statehook/internal/plugin/live"
)

// Instance is one PostgreSQL server.
type Instance struct {
	Name string `json:"name"`
	Role string `json:"role,omitempty"`
	// State is that of [live.State]. A Pod that counts as ready, but does not answer, has the state NoAnswer.
	State    string      `json:"state"`
	Node     string      `json:"node,omitempty"`
	Created  metav1.Time `json:"created,omitzero"`
	Restarts int32       `json:"restarts"`
	// Problem is what its manager could not do.
	Problem string `json:"problem,omitempty"`
	// LSN is how far a primary has written, or a replica has replayed.
	LSN string `json:"lsn,omitempty"`
	// Replication is async, sync, quorum or potential for a replica that streams. It may also be catchup, or
	// "not streaming".
	Replication string `json:"replication,omitempty"`
	// LagBytes and LagSeconds say how far its replay is behind the primary. Both need an answer from the primary.
	LagBytes   *uint64  `json:"lagBytes,omitempty"`
	LagSeconds *float64 `json:"lagSeconds,omitempty"`

	// answer is nil if the instance was not asked, or if failure says why there is none.
	answer  *answer
	failure error
}

// readInstances asks all instances at once, so that one which hangs hides no other.
func (s *Status) readInstances(ctx context.Context, client *kube.Client, c *live.Cluster) error {
	if err := c.ReadPods(ctx, client); err != nil {
		return err
	}
	for _, name := range c.Instances() {
		s.Instances = append(s.Instances, describe(name, c))
	}
	var group sync.WaitGroup
	for i := range s.Instances {
		one := &s.Instances[i]
		if pod := c.Pod(one.Name); live.IsRunning(pod) && !live.Report(pod).Fenced {
			group.Go(func() { one.takeAnswer(ask(ctx, client, one.Name)) })
		}
	}
	group.Wait()

	s.measureLag(contract.Primary, contract.Replica)
	s.measureLag(contract.StagedPrimary, contract.StagedReplica)
	if s.Archive != nil {
		s.Archive.Location = archiveLocation(c)
		if primary := s.answeringPrimary(contract.Primary); primary != nil {
			s.Archive.Archiver = &primary.Archiver
		}
	}
	return nil
}

func describe(name string, c *live.Cluster) Instance {
	pod := c.Pod(name)
	one := Instance{Name: name, State: live.State(pod)}
	if pod == nil {
		if slices.Contains(c.Status.InitializingPVC, name) {
			one.State = "Initializing"
		}
		return one
	}
	one.Role = live.Role(pod)
	one.Node = pod.Spec.NodeName
	one.Created = pod.CreationTimestamp
	one.Restarts = restarts(pod)
	one.Problem = live.Report(pod).Problem
	return one
}

func restarts(pod *corev1.Pod) (count int32) {
	for _, container := range pod.Status.ContainerStatuses {
		count += container.RestartCount
	}
	return count
}

func (i *Instance) takeAnswer(said *answer, failure error) {
	i.answer = said
	i.failure = failure
	switch {
	case said != nil:
		i.LSN = said.LSN
	case i.State == "Ready" && !isOwnFailure(failure):
		i.State = "NoAnswer"
	}
}

// isOwnFailure is true where no instance could have been asked, whatever its state.
func isOwnFailure(err error) bool { return errors.Is(err, errNoExec) || errors.Is(err, errNoKubectl) }

// answeringPrimary returns the answer of the instance that has a primary's role, and is not in recovery unless
// it is the designated primary of a replica cluster.
func (s *Status) answeringPrimary(role string) *answer {
	follows := s.Replica != nil && s.Replica.Role != v1alpha1.SitePrimary
	for _, one := range s.Instances {
		if one.Role == role && one.answer != nil && (follows || !one.answer.InRecovery) {
			return one.answer
		}
	}
	return nil
}

// measureLag goes by the primary's view where it has one, in which both positions are of the same moment.
func (s *Status) measureLag(primaryRole, replicaRole string) {
	primary := s.answeringPrimary(primaryRole)
	for i := range s.Instances {
		one := &s.Instances[i]
		if one.Role != replicaRole {
			continue
		}
		if stream := primary.streamTo(one.Name); stream != nil {
			one.Replication = stream.mode()
			one.LagBytes = distance(primary.LSN, stream.ReplayLSN)
			one.LagSeconds = stream.ReplayLag
			continue
		}
		if primary != nil {
			one.LagBytes = distance(primary.LSN, one.LSN)
		}
		if primary != nil || (one.answer != nil && !one.answer.Streaming) {
			one.Replication = "not streaming"
		}
	}
}

// distance is nil if the position that is behind is unknown.
func distance(ahead, behind string) *uint64 {
	if behind == "" {
		return nil
	}
	from, to := wal.ParseLSN(behind), wal.ParseLSN(ahead)
	return new(max(from, to) - from)
}

// noteUnanswered says why an instance has no position.
func (s *Status) noteUnanswered() {
	for _, one := range s.Instances {
		if isOwnFailure(one.failure) {
			s.noteUnknown("The lag", one.failure)
		} else {
			s.noteUnknown("The position of "+one.Name, one.failure)
		}
	}
}

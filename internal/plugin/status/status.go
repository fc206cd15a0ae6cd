// Package status puts the state of a Cluster on one screen. It reads the API server, and runs one read-only query in
// each instance.
package status

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/plugin/kube"
	"github.com/statehook/statehook/internal/plugin/live"
	"github.com/statehook/statehook/sync/cluster"
)

// Status is all that the screen shows. Its JSON is the output of -o json.
type Status struct {
	Name      string    `json:"name"`
	Namespace string    `json:"namespace"`
	Time      time.Time `json:"time"`
	Image     string    `json:"image,omitempty"`
	// Ready is false too while the conditions are about an earlier spec.
	Ready bool `json:"ready"`
	// Outdated is set while the hooks have not answered for the present spec.
	Outdated   bool               `json:"outdated,omitempty"`
	Conditions []metav1.Condition `json:"conditions"`

	// Replica is nil for a Cluster that neither follows another, nor has spec.replica.
	Replica *v1alpha1.ReplicaStatus `json:"replica,omitempty"`

	WantedInstances int32      `json:"wantedInstances"`
	Instances       []Instance `json:"instances"`
	// Archive is nil for a Cluster without one.
	Archive *Archive `json:"archive,omitempty"`
	// RecoverableFrom and RecoverableUntil have been checked against the store.
	RecoverableFrom      *metav1.Time `json:"recoverableFrom,omitempty"`
	RecoverableUntil     *metav1.Time `json:"recoverableUntil,omitempty"`
	LastSuccessfulBackup *metav1.Time `json:"lastSuccessfulBackup,omitempty"`
	// Backups have the newest first.
	Backups   []Backup   `json:"backups"`
	Schedules []Schedule `json:"schedules"`
	// Unknown says what could not be found out, and why.
	Unknown []string `json:"unknown,omitempty"`
}

// Archive is where a Cluster's WAL goes.
type Archive struct {
	Location string `json:"location"`
	// Working is the condition ContinuousArchiving.
	Working bool `json:"working"`
	// Archiver is nil unless the primary has answered.
	*Archiver
}

// Backup is a Backup of the Cluster.
type Backup struct {
	Name      string       `json:"name"`
	Method    string       `json:"method"`
	Phase     string       `json:"phase"`
	Instance  string       `json:"instance,omitempty"`
	StartedAt *metav1.Time `json:"startedAt,omitempty"`
	StoppedAt *metav1.Time `json:"stoppedAt,omitempty"`
	// Conditions are the Backup's own.
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// Schedule is a ScheduledBackup of the Cluster.
type Schedule struct {
	Name      string `json:"name"`
	Schedule  string `json:"schedule"`
	Suspended bool   `json:"suspended,omitempty"`
	HasDrill  bool   `json:"hasDrill,omitempty"`
	v1alpha1.ScheduledBackupStatus
}

// Read fails only if the Cluster itself cannot be read. All else has the time limit, and is left out if it fails.
func Read(ctx context.Context, client *kube.Client, name string, limit time.Duration) (*Status, error) {
	c, err := live.ReadWithoutPods(ctx, client, name)
	if err != nil {
		return nil, err
	}
	s := summarize(c)

	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var podsErr, backupsErr, schedulesErr error
	var group sync.WaitGroup
	group.Go(func() { podsErr = s.readInstances(ctx, client, c) })
	group.Go(func() { backupsErr = s.readBackups(ctx, client) })
	group.Go(func() { schedulesErr = s.readSchedules(ctx, client) })
	group.Wait()

	s.noteUnknown("The Pods", podsErr)
	s.noteUnanswered()
	s.noteUnknown("The Backups", backupsErr)
	s.noteUnknown("The schedules", schedulesErr)
	return s, nil
}

// summarize takes what the Cluster itself says.
func summarize(c *live.Cluster) *Status {
	s := &Status{
		Name:                 c.Name,
		Namespace:            c.Namespace,
		Time:                 time.Now().UTC().Truncate(time.Second),
		Image:                c.Status.Image,
		Ready:                c.IsTrue(api.ConditionReady),
		Outdated:             c.Condition(api.ConditionReady) == nil,
		Conditions:           append([]metav1.Condition{}, c.Status.Conditions...),
		Replica:              c.Status.Replica,
		WantedInstances:      *c.Spec.Instances,
		Instances:            []Instance{},
		RecoverableFrom:      c.Status.FirstRecoverabilityPoint,
		RecoverableUntil:     c.Status.LastRecoverabilityPoint,
		LastSuccessfulBackup: c.Status.LastSuccessfulBackup,
		Backups:              []Backup{},
		Schedules:            []Schedule{},
	}
	if c.Spec.HasArchive() {
		s.Archive = &Archive{Location: archiveLocation(c), Working: c.IsTrue(cluster.ConditionContinuousArchiving)}
	}
	return s
}

// archiveLocation prefers the folder that a manager has checked to what the spec says.
func archiveLocation(c *live.Cluster) string {
	for _, pod := range c.Pods {
		if archive := live.Report(pod).Archive; archive != nil && archive.Recoverable != nil {
			return archive.Recoverable.Archive
		}
	}
	if plugin := c.Spec.ArchivePlugin(); plugin != nil {
		return "ObjectStore " + plugin.ObjectStoreName()
	}
	return c.Spec.Backup.BarmanObjectStore.DestinationPath
}

func (s *Status) readBackups(ctx context.Context, client *kube.Client) error {
	backups, err := live.Backups(ctx, client, s.Name)
	for _, one := range backups {
		s.Backups = append(s.Backups, Backup{
			Name:       one.Name,
			Method:     one.Spec.Method,
			Phase:      one.Status.Phase,
			Instance:   one.Status.Instance,
			StartedAt:  one.Status.StartedAt,
			StoppedAt:  one.Status.StoppedAt,
			Conditions: one.Status.Conditions,
		})
	}
	return err
}

func (s *Status) readSchedules(ctx context.Context, client *kube.Client) error {
	schedules, err := live.Schedules(ctx, client, s.Name)
	for _, one := range schedules {
		s.Schedules = append(s.Schedules, Schedule{
			Name:                  one.Name,
			Schedule:              one.Spec.Schedule,
			Suspended:             one.Spec.Suspend,
			HasDrill:              one.Spec.Drill != nil,
			ScheduledBackupStatus: one.Status,
		})
	}
	return err
}

func (s *Status) noteUnknown(what string, cause error) {
	if cause == nil {
		return
	}
	if note := fmt.Sprintf("%s: %v", what, cause); !slices.Contains(s.Unknown, note) {
		s.Unknown = append(s.Unknown, note)
	}
}

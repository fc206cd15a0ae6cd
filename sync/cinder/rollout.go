package cinder

import (
	"encoding/json"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	mc "github.com/statehook/statehook/metacontroller"
)

const (
	rolloutKey = "rollout.json"
	// rolloutFormat rises only with a change that an older reader must not ignore.
	rolloutFormat = 1
)

var errNewerFormat = errors.New("it was written by a newer statehook, which must be installed again")

// Rollout is the content of the ConfigMap <name>-rollout: what a Cinder has installed, and what each
// process should run now. It is the Cinder's memory, and all that its backends know about it.
//
// It is a stored format, and holds no secret. Fields may be added, but never change their meaning.
type Rollout struct {
	Format    int       `json:"format"`
	CinderUID types.UID `json:"cinderUID"`
	// Schema is zero until the first db-sync has succeeded.
	Schema Schema `json:"schema,omitzero"`
	// Processes is nil until they may start.
	Processes *Processes `json:"processes,omitempty"`
}

// Schema records a db-sync that succeeded, so that its Job may be deleted.
type Schema struct {
	Release string `json:"release"`
	// Database is "host:port/name".
	Database string `json:"database,omitempty"`
	// PodHash is a hash of the Job's Pod spec.
	PodHash string `json:"podHash,omitempty"`
}

// advance publishes as much of the target as the database is ready for. Until db-sync has succeeded,
// the processes keep their software, but still follow a new password or size.
func (r *Rollout) advance(target Processes, schema Schema, synced bool) {
	switch {
	case synced:
		r.Schema, r.Processes = schema, &target
	case r.Processes != nil && r.Schema.Database == schema.Database:
		target.API.Software = r.Processes.API.Software
		target.Scheduler.Software = r.Processes.Scheduler.Software
		target.Volume.Software = r.Processes.Volume.Software
		r.Processes = &target
	}
}

func (r *Rollout) configMap(cinder string) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: childMeta(rolloutName(cinder), cinder, configComponent), Data: map[string]string{rolloutKey: encode(r) + "\n"}}
}

func decodeRollout(configMap *corev1.ConfigMap) (*Rollout, error) {
	var rollout Rollout
	err := json.Unmarshal([]byte(configMap.Data[rolloutKey]), &rollout)
	if rollout.Format > rolloutFormat {
		err = errNewerFormat
	} else if err == nil && rollout.Format < 1 {
		err = errors.New("it names no format")
	}
	if err != nil {
		return nil, fmt.Errorf("ConfigMap %s cannot be read: %w", configMap.Name, err)
	}
	return &rollout, nil
}

// rememberedRollout returns what the Cinder last published. Without that, db-sync runs again, and
// only the installed release has to be recovered, from the scheduler.
func rememberedRollout(req *Request) (*Rollout, error) {
	name := req.Parent.Name
	rollout := &Rollout{}
	if scheduler := mc.Deployments.Child(req.Observed, schedulerName(name)); scheduler != nil {
		rollout.Schema.Release = scheduler.Spec.Template.Annotations[installedReleaseAnnotation]
	}
	if published := mc.ConfigMaps.Applied(req.Observed, rolloutName(name)); published != nil {
		if decoded, err := decodeRollout(published); err == nil {
			rollout = decoded
		} else if errors.Is(err, errNewerFormat) {
			return nil, err
		}
	}
	rollout.Format, rollout.CinderUID = rolloutFormat, req.Parent.UID
	return rollout, nil
}

// encode returns JSON in a stable order. It fails only on a type that JSON cannot hold.
func encode(value any) string {
	encoded, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		panic(fmt.Sprintf("%T cannot be encoded", value))
	}
	return string(encoded)
}

func hashOf(value any) string { return mc.Hash(map[string]string{"": encode(value)}) }

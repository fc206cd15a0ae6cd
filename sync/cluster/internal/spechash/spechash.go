// Package spechash sums up what the spec asks of a Pod, of a Job and of the bootstrap. A Pod or Job whose hash
// differs is replaced, so a hash must be the same in every release. It covers what the user wrote, rather than
// the object that is built from it, and a field enters it only when the user sets it. It touches nothing.
package spechash

import (
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/names"
)

// Pods hashes the Pods of one Cluster.
type Pods struct {
	// shared are the inputs that are the same for every instance.
	shared  map[string]string
	volumes []contract.Volume
}

// ForPods takes a Cluster with its defaults. A new field of [v1alpha1.PodSettings] needs no change here.
// Any other new input may be added only when it is set.
func ForPods(cluster *v1alpha1.Cluster, hasSubdomain bool) Pods {
	spec := &cluster.Spec
	settings := spec.PodSettings
	// Resources are hashed by their value, so that 1Gi and 1024Mi are the same. Those of Jobs restart no Pod.
	settings.Resources = corev1.ResourceRequirements{}
	settings.JobResources = nil
	// It is no part of a Pod.
	settings.Probes.Liveness.IsolationCheck = v1alpha1.IsolationCheck{}

	inputs := map[string]string{
		"image":      spec.ImageName,
		"pullPolicy": string(spec.ImagePullPolicy),
		"user":       fmt.Sprintf("%d:%d", *spec.PostgresUID, *spec.PostgresGID),
		"subdomain":  strconv.FormatBool(hasSubdomain),
		"settings":   encodeChanges(settings, defaultPodSettings),
	}
	if extensions := spec.PostgreSQL.Extensions; len(extensions) > 0 {
		inputs["extensions"] = encode(extensions)
	}
	for key, value := range cluster.Annotations {
		if key == api.RestartAnnotation || strings.HasPrefix(key, names.AppArmorPrefix) {
			inputs[key] = value
		}
	}
	for name, quantity := range spec.Resources.Requests {
		inputs["requests."+string(name)] = strconv.FormatInt(quantity.MilliValue(), 10)
	}
	for name, quantity := range spec.Resources.Limits {
		inputs["limits."+string(name)] = strconv.FormatInt(quantity.MilliValue(), 10)
	}
	return Pods{shared: inputs, volumes: contract.Volumes(spec)}
}

var defaultPodSettings = func() v1alpha1.PodSettings {
	var cluster v1alpha1.Cluster
	cluster.Default()
	return cluster.Spec.PodSettings
}()

// Of returns the hash of an instance's Pod.
func (p Pods) Of(instance string) string {
	inputs := maps.Clone(p.shared)
	for _, volume := range p.volumes {
		inputs[volume.Mount] = instance + volume.Suffix
	}
	return mc.Hash(inputs)
}

// Job is what decides the work of a Job that fills an instance's volumes.
type Job struct {
	// PodHash is that of the instance's Pod.
	PodHash string
	// Args and Env are the manager's.
	Args []string
	Env  []corev1.EnvVar
	// Bootstraps is set for the Job that makes the Cluster's first data directory.
	Bootstraps bool
}

// Hash returns the Job's hash under a spec.
func (j Job) Hash(spec *v1alpha1.ClusterSpec) string {
	command := append([]string{contract.Manager}, j.Args...)
	inputs := map[string]string{
		"pod": j.PodHash,
		"job": encode([]any{command, j.Env, spec.JobResources}),
	}
	if j.Bootstraps {
		inputs["source"] = encode([]any{spec.Bootstrap, spec.ExternalClusters})
	}
	if j.Bootstraps && spec.IsReplicaCluster() {
		inputs["replica"] = "true"
	}
	return mc.Hash(inputs)
}

// Bootstrap covers what decides the content of the first data directory, and no credentials.
func Bootstrap(spec *v1alpha1.ClusterSpec) string {
	var options any
	var sourceName string
	switch bootstrap := &spec.Bootstrap; {
	case bootstrap.Recovery != nil:
		recovery := *bootstrap.Recovery
		recovery.Application = v1alpha1.Application{}
		options = recovery
		sourceName = recovery.Source
	case bootstrap.PgBaseBackup != nil:
		sourceName = bootstrap.PgBaseBackup.Source
	default:
		initdb := *bootstrap.InitDB
		initdb.Application = v1alpha1.Application{}
		options = initdb
		if initdb.Import != nil {
			sourceName = initdb.Import.Source.ExternalCluster
		}
	}
	inputs := map[string]string{names.BootstrapRole(&spec.Bootstrap): encode(options)}
	if source := spec.ExternalCluster(sourceName); source != nil {
		inputs["archive"] = source.BarmanObjectStore.Named(source.Name).Address()
		inputs["server"] = source.ConnectionParameters["host"] + ":" + source.ConnectionParameters["port"]
	}
	return mc.Hash(inputs)
}

// Restore identifies a request for a restore in place, whether or not it is to be undone. It is "" for none.
func Restore(restore *v1alpha1.Restore) string {
	if restore == nil {
		return ""
	}
	request := *restore
	request.Undo = false
	if request.RecoveryTarget != nil {
		// A tool that writes the same time in another form must not start a restore.
		target := *request.RecoveryTarget
		if moment, isTimed := target.Time(); isTimed {
			target.TargetTime = moment.UTC().Format(time.RFC3339Nano)
		}
		request.RecoveryTarget = &target
	}
	return mc.Hash(map[string]string{"restore": encode(request)})
}

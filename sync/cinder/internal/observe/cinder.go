// Package observe answers questions about a Cinder's request. It reads the request and nothing else:
// it changes no object, and reports no condition.
package observe

import (
	"errors"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api"
	cinderv1 "github.com/statehook/statehook/api/cinder/v1alpha1"
	"github.com/statehook/statehook/internal/service/foreign"
	"github.com/statehook/statehook/internal/service/podspec"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cinder/internal/names"
	"github.com/statehook/statehook/sync/cinder/internal/rollout"
)

// Cinder is a Cinder, and what the request shows around it. Nothing changes it once it is made.
type Cinder struct {
	Namespace string
	Name      string
	Spec      *cinderv1.CinderSpec

	// Published is the rollout that has come back from the API server. All workloads follow that one, and
	// not the next, so a cache that lags can delay a step but never take one back.
	Published   *rollout.Rollout
	Deployments Deployments
	Jobs        Jobs

	// Observed is for looking up a single child or related object.
	Observed *mc.Observed
}

// NewCinder reads a request. It fails only if a newer statehook has written the rollout.
func NewCinder(req *mc.Request[*cinderv1.Cinder]) (*Cinder, error) {
	parent := req.Parent
	cinder := &Cinder{
		Namespace:   parent.Namespace,
		Name:        parent.Name,
		Spec:        &parent.Spec,
		Deployments: newDeployments(req.Observed, parent.Namespace, parent.Name),
		Jobs:        Jobs{observed: req.Observed, namespace: parent.Namespace, cinder: parent.Name},
		Observed:    req.Observed,
	}
	published, err := cinder.publishedRollout()
	if err != nil {
		return nil, err
	}
	published.Format = rollout.Format
	published.CinderUID = parent.UID
	cinder.Published = published
	return cinder, nil
}

// publishedRollout returns what the Cinder last published. If that is lost or damaged, db-sync or the
// upgrade starts again, and only the installed release has to be recovered.
func (c *Cinder) publishedRollout() (*rollout.Rollout, error) {
	if configMap := mc.ConfigMaps.Applied(c.Observed, names.Rollout(c.Name)); configMap != nil {
		published, err := rollout.Decode(configMap)
		if err == nil || errors.Is(err, rollout.ErrNewerFormat) {
			return published, err
		}
	}
	var installed string
	for _, deployment := range slices.Concat(mc.Deployments.Children(c.Observed), c.Deployments.ofSatellites()) {
		installed = max(installed, deployment.Annotations[names.InstalledReleaseAnnotation])
	}
	return &rollout.Rollout{Schema: rollout.Schema{Release: installed}}, nil
}

// UserSoFar returns the user that the processes have run as. It reports false if none has been started.
func (c *Cinder) UserSoFar() (podspec.User, bool) {
	if process := c.Published.Processes[names.API]; process != nil {
		return rollout.UserOf(process), true
	}
	// The rollout may have been lost.
	for _, deployment := range slices.Concat(mc.Deployments.Children(c.Observed), c.Deployments.ofSatellites()) {
		if user, isSet := podspec.UserOf(&deployment.Spec.Template.Spec); isSet {
			return user, true
		}
	}
	return podspec.User{}, false
}

// PublishesKeystone reports whether any published process needs the service user's password.
func (c *Cinder) PublishesKeystone() bool {
	for _, process := range c.Published.Processes {
		if process != nil && process.Keystone {
			return true
		}
	}
	return false
}

// APIChecksTokens reports whether every Pod of the API is known to ask Keystone.
func (c *Cinder) APIChecksTokens() bool {
	process := c.Published.Processes[names.API]
	deployment := mc.Deployments.Child(c.Observed, c.Name)
	if process == nil || !process.Keystone || deployment == nil {
		return false
	}
	return Runs(deployment, rollout.Stamp(c.Published, names.API))
}

// CephNetworks lists the address ranges that the satellites call, sorted and each once.
func (c *Cinder) CephNetworks() []string { return c.wordsOfAnnotation(names.CephNetworksAnnotation) }

// StorePorts lists the ports of the S3 stores that the satellites call.
func (c *Cinder) StorePorts() []string { return c.wordsOfAnnotation(names.EgressPortAnnotation) }

// wordsOfAnnotation collects those of all Deployments, sorted and each once.
func (c *Cinder) wordsOfAnnotation(annotation string) []string {
	var words []string
	for _, deployment := range mc.Deployments.AllRelated(c.Observed, c.Namespace, names.Labels(c.Name)) {
		words = append(words, strings.Fields(deployment.Annotations[annotation])...)
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// NewestConfig returns the files of the configuration that was last asked for, or nil.
func (c *Cinder) NewestConfig() map[string]string {
	versions := slices.DeleteFunc(mc.ConfigMaps.Children(c.Observed), func(configMap *corev1.ConfigMap) bool {
		return configMap.Labels[mc.VersionOfLabel] == ""
	})
	if newest := mc.NewestVersion(versions); newest != nil {
		return newest.Data
	}
	return nil
}

// ManagedDatabaseMoved reports whether the spec names another MariaDB or database than the child that exists.
// mariadb-operator would refuse such a change without telling the hook.
func (c *Cinder) ManagedDatabaseMoved() bool {
	wanted := &c.Spec.Database
	existing := foreign.MariaDatabases.Child(c.Observed, c.Name)
	if wanted.ClusterRef == nil || existing == nil {
		return false
	}
	return existing.Spec.Server.Name != wanted.ClusterRef.Name || existing.Spec.Name != wanted.Database
}

// ManagedDatabaseReady reports whether mariadb-operator has made the database, the user and the grant.
func (c *Cinder) ManagedDatabaseReady() bool {
	database := foreign.MariaDatabases.Child(c.Observed, c.Name)
	user := foreign.MariaUsers.Child(c.Observed, c.Name)
	grant := foreign.MariaGrants.Child(c.Observed, c.Name)
	if database == nil || user == nil || grant == nil {
		return false
	}
	return isReady(database.Status) && isReady(user.Status) && isReady(grant.Status)
}

func isReady(status foreign.Conditions) bool {
	return meta.IsStatusConditionTrue(status.Conditions, api.ConditionReady)
}

// SameSpec reports whether two objects have the same [names.SpecHashAnnotation].
func SameSpec(a, b metav1.Object) bool {
	return a.GetAnnotations()[names.SpecHashAnnotation] == b.GetAnnotations()[names.SpecHashAnnotation]
}

package v1alpha1

import (
	"cmp"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

const (
	oldestRelease = "2025.1"
	// maxCinderName leaves room for a suffix within the 52 characters of a CronJob's name.
	maxCinderName = 43
)

var (
	releasePattern      = regexp.MustCompile(`^\d{4}\.[12]$`)
	repositoryPattern   = regexp.MustCompile(`^[a-z0-9]+([._:/-][a-z0-9]+)*$`)
	tagPattern          = regexp.MustCompile(`^[a-zA-Z0-9_][a-zA-Z0-9._-]{0,127}$`)
	digestPattern       = regexp.MustCompile(`^sha256:[a-f0-9]{64}$`)
	databaseHostPattern = regexp.MustCompile(`^[a-zA-Z0-9._:-]+$`)
	databaseNamePattern = regexp.MustCompile(`^[A-Za-z0-9_]{1,64}$`)

	pullPolicies = []string{"Always", "IfNotPresent", "Never"}
)

// Default fills in what the spec leaves out.
func (c *Cinder) Default() {
	spec := &c.Spec
	if spec.Image.Digest != "" {
		spec.Image.PullPolicy = cmp.Or(spec.Image.PullPolicy, "IfNotPresent")
	}
	spec.Image.PullPolicy = cmp.Or(spec.Image.PullPolicy, "Always")
	spec.Database.Port = cmp.Or(spec.Database.Port, 3306)
	spec.Messaging.SecretRef.Key = cmp.Or(spec.Messaging.SecretRef.Key, "transport_url")
	spec.API.setDefaults()
	spec.Scheduler.setDefaults()
	spec.Volume.setDefaults()
}

// Validate names every field of a defaulted spec that cannot work.
func (c *Cinder) Validate() field.ErrorList {
	spec, path := &c.Spec, field.NewPath("spec")
	volumeReplicas := *spec.Volume.Deployment.Replicas
	return slices.Concat(
		validateCinderName(field.NewPath("metadata", "name"), c.Name),
		validateRelease(path.Child("openStackRelease"), spec.OpenStackRelease),
		spec.Image.validate(path.Child("image")),
		spec.Database.validate(path.Child("database")),
		accepted(path.Child("messaging", "secretRef", "name"), spec.Messaging.SecretRef.Name, validation.IsDNS1123Subdomain),
		accepted(path.Child("messaging", "secretRef", "key"), spec.Messaging.SecretRef.Key, validation.IsConfigMapKey),
		spec.API.validate(path.Child("api")),
		spec.Scheduler.validate(path.Child("scheduler")),
		spec.Volume.validate(path.Child("volume")),
		check(volumeReplicas <= 1, path.Child("volume", "deployment", "replicas"), volumeReplicas, "must be 1: two processes cannot share a backend"))
}

// validateCinderName holds a name to the rules of the Service that shares it.
func validateCinderName(path *field.Path, name string) field.ErrorList {
	return append(accepted(path, name, validation.IsDNS1035Label),
		check(len(name) <= maxCinderName, path, name, fmt.Sprintf("may have at most %d characters", maxCinderName))...)
}

func validateRelease(path *field.Path, release string) field.ErrorList {
	if errs := matches(path, release, releasePattern); errs != nil {
		return errs
	}
	return check(release >= oldestRelease, path, release, "must be "+oldestRelease+" or later")
}

func (i Image) validate(path *field.Path) field.ErrorList {
	errs := matches(path.Child("repository"), i.Repository, repositoryPattern)
	if i.Tag != "" || i.Digest == "" {
		errs = append(errs, matches(path.Child("tag"), i.Tag, tagPattern)...)
	}
	if i.Digest != "" {
		errs = append(errs, matches(path.Child("digest"), i.Digest, digestPattern)...)
	}
	if !slices.Contains(pullPolicies, i.PullPolicy) {
		errs = append(errs, field.NotSupported(path.Child("pullPolicy"), i.PullPolicy, pullPolicies))
	}
	return errs
}

func (d Database) validate(path *field.Path) field.ErrorList {
	return slices.Concat(
		matches(path.Child("host"), d.Host, databaseHostPattern),
		check(!strings.Contains(d.Host, ":") || net.ParseIP(d.Host) != nil, path.Child("host"), d.Host, "must not include a port"),
		check(d.Port >= 1 && d.Port <= 65535, path.Child("port"), d.Port, "must be between 1 and 65535"),
		matches(path.Child("database"), d.Database, databaseNamePattern),
		accepted(path.Child("secretRef", "name"), d.SecretRef.Name, validation.IsDNS1123Subdomain))
}

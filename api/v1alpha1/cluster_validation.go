package v1alpha1

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/statehook/statehook/api/internal/valid"
)

// MaxInstances is the most instances that a Cluster may have. It bounds the size of a hook's request.
const MaxInstances = 32

const maxClusterName = 50

// Validate implements [api.Parent].
func (c *Cluster) Validate() field.ErrorList {
	return slices.Concat(
		c.ValidateRunnable(),
		refuseAnnotations(c.Annotations, clusterAnnotations),
		c.validatePauses(),
		c.validateServerNames(field.NewPath("spec")),
		c.Spec.validateSharedBuffers(field.NewPath("spec")),
		c.validateChildren())
}

// ValidateRunnable is the part of [Cluster.Validate] without which no children can be built safely.
//
// It is the check for a spec that an earlier release accepted, so it must never get stricter: the hooks would stop
// looking after a Cluster that runs. A new rule for an existing field belongs in Validate.
func (c *Cluster) ValidateRunnable() field.ErrorList {
	spec := &c.Spec
	path := field.NewPath("spec")
	return slices.Concat(
		validateClusterName(field.NewPath("metadata", "name"), c.Name),
		valid.If(*spec.Instances >= 1 && *spec.Instances <= MaxInstances,
			path.Child("instances"), *spec.Instances, validation.InclusiveRangeError(1, MaxInstances)),
		valid.If(*spec.PostgresUID >= 1, path.Child("postgresUID"), *spec.PostgresUID, "must be positive"),
		valid.If(*spec.PostgresGID >= 1, path.Child("postgresGID"), *spec.PostgresGID, "must be positive"),
		spec.WalStorage.validate(path.Child("walStorage"), extraVolume),
		c.validateUnsupported(path),
		spec.validateChildrenSize(path),
		spec.validateImage(path),
		spec.Storage.validate(path.Child("storage"), dataVolume),
		validateTablespaces(spec.Tablespaces, path.Child("tablespaces")),
		spec.validateBootstrap(path.Child("bootstrap")),
		validateExternalClusters(spec.ExternalClusters, path.Child("externalClusters")),
		c.validateReplicaCluster(path),
		spec.validateBackup(path.Child("backup")),
		spec.validatePlugins(path),
		spec.validateOwnArchive(path),
		spec.Databases.validate(path.Child("databases")),
		spec.PostgreSQL.validate(path.Child("postgresql")),
		spec.validateReplication(path.Child("postgresql", "parameters")),
		spec.validateSynchronous(path.Child("postgresql", "synchronous")),
		spec.PostgreSQL.validateZones(path.Child("postgresql", "syncReplicaElectionConstraint")),
		spec.validatePrimaryUpdate(path),
		spec.validateFailover(path),
		notNegative(path.Child("lostNodeDelay"), spec.LostNodeDelay),
		spec.validatePodSettings(path),
		spec.validateCatalog(path),
		spec.validateExtensions(path),
		spec.validateServerSettings(path),
		spec.validateRoles(path),
		spec.validateServices(path),
		spec.validateCertificates(path),
		spec.validateMonitoring(path),
		spec.validatePodMonitor(path),
		spec.InheritedMetadata.validate(path.Child("inheritedMetadata")),
		validateReferences(spec.References()),
		spec.DeletionPolicy.Validate(path.Child("deletionPolicy")))
}

func validateClusterName(path *field.Path, name string) field.ErrorList {
	isServiceName := len(validation.IsDNS1035Label(name)) == 0
	// The namespace kube-system is the second owner of retained volumes, and Metacontroller tells owners apart by
	// name.
	return valid.If(isServiceName && len(name) <= maxClusterName && name != metav1.NamespaceSystem, path, name,
		"must be at most 50 lowercase letters, digits and dashes, start with a letter, and not be kube-system")
}

// ValidateChange names the fields that differ from an earlier spec, although they cannot change once there is data.
// It does not judge the major version, because a lower one may be the undoing of an upgrade.
func (s *ClusterSpec) ValidateChange(earlier *ClusterSpec) field.ErrorList {
	var errs field.ErrorList
	forbid := func(path *field.Path, format string, args ...any) {
		errs = append(errs, field.Forbidden(path, fmt.Sprintf(format, args...)))
	}
	path := field.NewPath("spec")
	errs = append(errs, s.validateServerChange(path, earlier)...)

	if *s.PostgresUID != *earlier.PostgresUID {
		forbid(path.Child("postgresUID"), "cannot change from %d", *earlier.PostgresUID)
	}
	if *s.PostgresGID != *earlier.PostgresGID {
		forbid(path.Child("postgresGID"), "cannot change from %d", *earlier.PostgresGID)
	}
	errs = append(errs, s.validateOwnerChange(path, earlier)...)

	if s.WalStorage == nil && earlier.WalStorage != nil {
		forbid(path.Child("walStorage"), "cannot be removed")
	}
	kept := s.tablespaceNames()
	for _, tablespace := range earlier.Tablespaces {
		if !kept[tablespace.Name] {
			forbid(path.Child("tablespaces"), "%s cannot be removed", tablespace.Name)
		}
	}

	application, method := s.Bootstrap.Application()
	earlierApplication, _ := earlier.Bootstrap.Application()
	if application.Database != earlierApplication.Database {
		forbid(path.Child("bootstrap", method, "database"), "cannot change from %q", earlierApplication.Database)
	}
	if application.Owner != earlierApplication.Owner {
		forbid(path.Child("bootstrap", method, "owner"), "cannot change from %q", earlierApplication.Owner)
	}
	return errs
}

const (
	maxChildrenBytes = 16 << 20
	// baseChildBytes is what a child is taken to need, beside what it copies from the spec.
	baseChildBytes = 4 << 10
	// childrenOfInstance are a Pod, a Job and two PVCs. Each tablespace adds another PVC.
	childrenOfInstance = 4
)

// validateChildrenSize refuses a small spec that is copied into so many children that they would fill the memory of
// the hook service, which all tenants share.
func (s *ClusterSpec) validateChildrenSize(path *field.Path) field.ErrorList {
	copiedToInstance, _ := json.Marshal([]any{s.PodSettings, s.Storage, s.WalStorage, s.Tablespaces})
	copiedToChild, _ := json.Marshal(s.InheritedMetadata)
	children := childrenOfInstance + len(s.Tablespaces)
	instanceBytes := len(copiedToInstance) + children*(baseChildBytes+len(copiedToChild))
	instances := int(min(*s.Instances, MaxInstances))
	if instances*instanceBytes <= maxChildrenBytes {
		return nil
	}
	return valid.Invalid(path, valid.Omitted, fmt.Sprintf("its children would take more than %d MiB; "+
		"use fewer instances or tablespaces, or less inheritedMetadata and env", maxChildrenBytes>>20))
}

// reservedKey matches the labels and annotations that statehook, Metacontroller or Kubernetes set on children.
var reservedKey = regexp.MustCompile(`^(controller-uid|role` +
	`|app\.kubernetes\.io/(name|instance|component|version|managed-by)` +
	`|(statehook\.dev|cnpg\.io|metacontroller\.k8s\.io|batch\.kubernetes\.io)/.*)$`)

func (m *InheritedMetadata) validate(path *field.Path) field.ErrorList {
	return valid.Sorted(slices.Concat(
		metavalidation.ValidateLabels(m.Labels, path.Child("labels")),
		refuseReservedKeys(path.Child("labels"), m.Labels),
		apivalidation.ValidateAnnotations(m.Annotations, path.Child("annotations")),
		refuseReservedKeys(path.Child("annotations"), m.Annotations)))
}

func refuseReservedKeys(path *field.Path, metadata map[string]string) (errs field.ErrorList) {
	for key := range metadata {
		if reservedKey.MatchString(key) {
			errs = append(errs, field.Invalid(path.Key(key), valid.Omitted, "statehook or Kubernetes sets this key"))
		}
	}
	return errs
}

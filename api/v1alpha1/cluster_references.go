package v1alpha1

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/internal/valid"
)

// Reference is a Secret or a ConfigMap, or one key of it, that a Cluster's spec names.
//
// +kubebuilder:object:generate=false
type Reference struct {
	Kind ReferenceKind
	// KeyRef has no Key if the spec names the whole object.
	KeyRef
	// Field is where the spec names it.
	Field *field.Path
	Use   ReferenceUse
}

// ReferenceKind is the kind of object that a [Reference] names.
type ReferenceKind string

// The values of [Reference.Kind].
const (
	SecretReference    ReferenceKind = "Secret"
	ConfigMapReference ReferenceKind = "ConfigMap"
)

// ReferenceUse says who needs a [Reference], and so how it reaches a Pod.
type ReferenceUse string

// The values of [Reference.Use].
const (
	// UsedByInstances is a key of a Secret that every manager gets as a file. A change restarts nothing.
	UsedByInstances ReferenceUse = "Instances"
	// UsedByBootstrap is a key that only the Job which makes the first data directory gets as a file.
	UsedByBootstrap ReferenceUse = "Bootstrap"
	// UsedAsLogin is a Secret with the keys username and password, in place of a generated one.
	UsedAsLogin ReferenceUse = "Login"
	// UsedByHooks is an object, or a key, that the hooks read. The feature that needs it reports it if it is missing.
	UsedByHooks ReferenceUse = "Hooks"
	// UsedAsEnvironment is read by the kubelet, which starts no container without it.
	UsedAsEnvironment ReferenceUse = "Environment"
	// Unused is a key of an external cluster that is neither followed nor bootstrapped from.
	// It need not exist.
	Unused ReferenceUse = "Unused"
)

// References lists the Secrets and ConfigMaps that a spec with its defaults names. Optional variables and
// imagePullSecrets are left out, because a Pod starts without them.
//
// A field that names a Secret or a ConfigMap is added here. It is then validated and watched by Metacontroller.
// A key that is [UsedByInstances] or [UsedByBootstrap] also reaches the manager as a file, or is reported as missing.
func (s *ClusterSpec) References() []Reference {
	path := field.NewPath("spec")
	return slices.Concat(
		s.Bootstrap.references(path.Child("bootstrap")),
		s.externalReferences(path.Child("externalClusters")),
		s.Backup.BarmanObjectStore.references(path.Child("backup", "barmanObjectStore"), UsedByInstances),
		loginReference(path.Child("superuserSecret"), s.SuperuserSecret),
		s.serverReferences(path),
		s.roleReferences(path),
		s.certificateReferences(path),
		s.queryReferences(path),
		s.podReferences(path),
		envReferences(path.Child("env"), s.Env),
		envFromReferences(path.Child("envFrom"), s.EnvFrom))
}

// SecretRefs lists the keys that open the store. A nil store has none.
func (o *ObjectStore) SecretRefs() []KeyRef { return keyRefs(o.references(nil, Unused)) }

// SecretRefs lists the keys that open the server.
func (e *ExternalCluster) SecretRefs() []KeyRef { return keyRefs(e.references(nil, Unused)) }

func (b *Bootstrap) references(path *field.Path) []Reference {
	application, method := b.Application()
	path = path.Child(method)
	login := loginReference(path.Child("secret"), application.Secret)
	if b.Recovery != nil || b.PgBaseBackup != nil {
		return login
	}
	return slices.Concat(login,
		b.InitDB.PostInitSQLRefs.references(path.Child("postInitSQLRefs")),
		b.InitDB.PostInitTemplateSQLRefs.references(path.Child("postInitTemplateSQLRefs")),
		b.InitDB.PostInitApplicationSQLRefs.references(path.Child("postInitApplicationSQLRefs")))
}

func (r *SQLRefs) references(path *field.Path) []Reference {
	var refs []Reference
	for i, key := range r.SecretRefs {
		refs = append(refs, Reference{SecretReference, key, path.Child("secretRefs").Index(i), UsedByBootstrap})
	}
	for i, key := range r.ConfigMapRefs {
		refs = append(refs, Reference{ConfigMapReference, key, path.Child("configMapRefs").Index(i), UsedByBootstrap})
	}
	return refs
}

func (s *ClusterSpec) externalReferences(path *field.Path) []Reference {
	server, archive := s.Bootstrap.sources()
	var refs []Reference
	for i, external := range s.ExternalClusters {
		serverUse, archiveUse := Unused, Unused
		isReplicaSource := s.ReplicaCluster != nil && external.Name == s.ReplicaCluster.Source
		if isReplicaSource {
			// A promotion may still need them.
			serverUse, archiveUse = UsedByHooks, UsedByHooks
		}
		if external.Name == server {
			serverUse = UsedByBootstrap
		}
		if external.Name == archive {
			archiveUse = UsedByBootstrap
		}
		if isReplicaSource && s.IsReplicaCluster() {
			serverUse, archiveUse = UsedByInstances, UsedByInstances
		}
		entry := path.Index(i)
		refs = append(refs, external.references(entry, serverUse)...)
		refs = append(refs, external.BarmanObjectStore.references(entry.Child("barmanObjectStore"), archiveUse)...)
	}
	return refs
}

// sources names the external cluster whose server the bootstrap connects to, and the one whose archive it reads.
func (b *Bootstrap) sources() (server, archive string) {
	switch {
	case b.Recovery != nil:
		return "", b.Recovery.Source
	case b.PgBaseBackup != nil:
		return b.PgBaseBackup.Source, ""
	case b.InitDB.Import != nil:
		return b.InitDB.Import.Source.ExternalCluster, ""
	}
	return "", ""
}

func (e *ExternalCluster) references(path *field.Path, use ReferenceUse) []Reference {
	return slices.Concat(
		secretKeyReference(path.Child("password"), e.Password, use),
		secretKeyReference(path.Child("sslCert"), e.SSLCert, use),
		secretKeyReference(path.Child("sslKey"), e.SSLKey, use),
		secretKeyReference(path.Child("sslRootCert"), e.SSLRootCert, use))
}

func envReferences(path *field.Path, env []corev1.EnvVar) []Reference {
	var refs []Reference
	for i, variable := range env {
		if variable.ValueFrom == nil {
			continue
		}
		if from := variable.ValueFrom.SecretKeyRef; from != nil && !ptr.Deref(from.Optional, false) {
			at := path.Index(i).Child("valueFrom", "secretKeyRef")
			refs = append(refs, Reference{SecretReference, KeyRef{from.Name, from.Key}, at, UsedAsEnvironment})
		}
		if from := variable.ValueFrom.ConfigMapKeyRef; from != nil && !ptr.Deref(from.Optional, false) {
			at := path.Index(i).Child("valueFrom", "configMapKeyRef")
			refs = append(refs, Reference{ConfigMapReference, KeyRef{from.Name, from.Key}, at, UsedAsEnvironment})
		}
	}
	return refs
}

func envFromReferences(path *field.Path, sources []corev1.EnvFromSource) []Reference {
	var refs []Reference
	for i, source := range sources {
		if from := source.SecretRef; from != nil && !ptr.Deref(from.Optional, false) {
			at := path.Index(i).Child("secretRef")
			refs = append(refs, Reference{SecretReference, KeyRef{Name: from.Name}, at, UsedAsEnvironment})
		}
		if from := source.ConfigMapRef; from != nil && !ptr.Deref(from.Optional, false) {
			at := path.Index(i).Child("configMapRef")
			refs = append(refs, Reference{ConfigMapReference, KeyRef{Name: from.Name}, at, UsedAsEnvironment})
		}
	}
	return refs
}

// secretKeyReference is empty for a field that is not set.
func secretKeyReference(path *field.Path, key *KeyRef, use ReferenceUse) []Reference {
	if key == nil {
		return nil
	}
	return []Reference{{SecretReference, *key, path, use}}
}

// loginReference is empty for a field that is not set.
func loginReference(path *field.Path, secret *api.LocalRef) []Reference {
	if secret == nil {
		return nil
	}
	return []Reference{{SecretReference, KeyRef{Name: secret.Name}, path, UsedAsLogin}}
}

func keyRefs(refs []Reference) []KeyRef {
	var keys []KeyRef
	for _, ref := range refs {
		keys = append(keys, ref.KeyRef)
	}
	return keys
}

// maxNameAndKey is what is left of the length of a file's name, which holds both.
const maxNameAndKey = 240

// ValidateReferencesAt checks the names and the keys of the store's Secrets, for a store outside a Cluster's spec.
func (o *ObjectStore) ValidateReferencesAt(path *field.Path) field.ErrorList {
	return validateReferences(o.references(path, UsedByInstances))
}

func validateReferences(refs []Reference) field.ErrorList {
	var errs field.ErrorList
	for _, ref := range refs {
		if ref.Use == UsedAsEnvironment {
			// These follow Kubernetes' rules for a Pod, which validateContainers applies.
			continue
		}
		errs = append(errs, valid.Name(ref.Field.Child("name"), ref.Name)...)
		if ref.Use == UsedAsLogin || (ref.Use == UsedByHooks && ref.Key == "") {
			continue
		}
		isFileName := len(validation.IsConfigMapKey(ref.Key)) == 0 && len(ref.Name)+len(ref.Key) <= maxNameAndKey
		errs = append(errs, valid.If(isFileName, ref.Field.Child("key"), ref.Key,
			"must be a key, and with the name at most 240 characters")...)
	}
	return errs
}

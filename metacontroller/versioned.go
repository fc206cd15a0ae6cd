package metacontroller

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api"
)

const (
	// VersionOfLabel marks a versioned Secret or ConfigMap with the [LabelValue] of its base name.
	VersionOfLabel = api.KeyPrefix + "version-of"
	// revisionAnnotation orders versions. Creation times cannot: they tie, and a rollback reuses an old object.
	revisionAnnotation = api.KeyPrefix + "revision"
	olderVersionsKept  = 3
)

// Hash returns eight hex digits that change with any key or value.
func Hash[V string | []byte](data map[string]V) string {
	sum := sha256.New()
	for _, key := range slices.Sorted(maps.Keys(data)) {
		_, _ = fmt.Fprintf(sum, "%d:%s%d:%s", len(key), key, len(data[key]), data[key])
	}
	return fmt.Sprintf("%.4x", sum.Sum(nil))
}

// WantVersionedConfigMap asks for an immutable ConfigMap named "<metadata.Name>-<hash of data>", and
// returns that name. Three older versions stay, and so does any that a workload in the request uses.
// Customize must relate the Pods that mount it; while Pods are unknown, nothing is pruned.
func (r *Response) WantVersionedConfigMap(metadata metav1.ObjectMeta, data map[string]string) string {
	return r.wantVersion(ConfigMaps.Resource, &corev1.ConfigMap{ObjectMeta: *metadata.DeepCopy(), Immutable: new(true), Data: data}, Hash(data))
}

// WantVersionedSecret is [Response.WantVersionedConfigMap] for a Secret.
func (r *Response) WantVersionedSecret(metadata metav1.ObjectMeta, data map[string]string) string {
	return r.wantVersion(Secrets.Resource, &corev1.Secret{ObjectMeta: *metadata.DeepCopy(), Immutable: new(true), StringData: data}, Hash(data))
}

func (r *Response) wantVersion(resource Resource, current Object, hash string) string {
	base := LabelValue(current.GetName())
	current.SetName(current.GetName() + "-" + hash)

	older := filter[Object](r.observed.children[resource.key()], func(version Object) bool {
		return version.GetLabels()[VersionOfLabel] == base && version.GetName() != current.GetName()
	})
	slices.SortStableFunc(older, func(a, b Object) int { return cmp.Compare(revision(b), revision(a)) })

	number := 1
	if observed := find(r.observed.children[resource.key()], r.observed.parent.GetNamespace(), current.GetName()); observed != nil {
		number = max(number, revision(observed))
	}
	if len(older) > 0 {
		number = max(number, revision(older[0])+1)
	}
	current.SetLabels(with(current.GetLabels(), VersionOfLabel, base))
	current.SetAnnotations(with(current.GetAnnotations(), revisionAnnotation, strconv.Itoa(number)))
	r.Want(current)

	if len(older) > olderVersionsKept && Pods.Known(r.observed) {
		used := r.observed.inUse()
		for _, version := range older[olderVersionsKept:] {
			if !used[reference{resource.Kind, version.GetName()}] {
				r.Release(version)
			}
		}
	}
	return current.GetName()
}

// inUse returns what the workloads of the parent's namespace use, as far as the request shows them.
func (o *Observed) inUse() map[reference]bool {
	used := map[reference]bool{}
	for _, objects := range slices.Concat(slices.Collect(maps.Values(o.children)), slices.Collect(maps.Values(o.related))) {
		for _, object := range objects {
			if object.GetNamespace() != o.parent.GetNamespace() {
				continue
			}
			for _, ref := range references(object) {
				used[ref] = true
			}
		}
	}
	return used
}

// NewestVersion returns the current one among the versions of a Secret or ConfigMap, or nil.
func NewestVersion[T Object](versions []T) (newest T) {
	if len(versions) == 0 {
		return newest
	}
	return slices.MaxFunc(versions, func(a, b T) int { return cmp.Compare(revision(a), revision(b)) })
}

func revision(version Object) int {
	number, _ := strconv.Atoi(version.GetAnnotations()[revisionAnnotation])
	return number
}

func with(values map[string]string, key, value string) map[string]string {
	if values == nil {
		values = map[string]string{}
	}
	values[key] = value
	return values
}

package observe

import (
	"fmt"
	"slices"

	"github.com/statehook/statehook/api/v1alpha1"
	mc "github.com/statehook/statehook/metacontroller"
)

// References are the result of [v1alpha1.ClusterSpec.References].
type References []v1alpha1.Reference

// Secrets returns the keys of Secrets that have one of the uses.
func (refs References) Secrets(uses ...v1alpha1.ReferenceUse) []v1alpha1.KeyRef {
	return refs.keys(v1alpha1.SecretReference, uses)
}

// ConfigMaps returns the keys of ConfigMaps that have one of the uses.
func (refs References) ConfigMaps(uses ...v1alpha1.ReferenceUse) []v1alpha1.KeyRef {
	return refs.keys(v1alpha1.ConfigMapReference, uses)
}

func (refs References) keys(kind v1alpha1.ReferenceKind, uses []v1alpha1.ReferenceUse) []v1alpha1.KeyRef {
	var keys []v1alpha1.KeyRef
	for _, ref := range refs {
		if ref.Kind == kind && slices.Contains(uses, ref.Use) {
			keys = append(keys, ref.KeyRef)
		}
	}
	return keys
}

// findMissingReferences names each object or key that the spec's Pods need and that does not exist.
func findMissingReferences(cluster *Cluster, objects *mc.Observed) []string {
	// Customize asks for the PriorityClasses whenever it asks for any of these objects. Without them, the
	// request was made by the cached rules of an earlier statehook, and does not show what is missing.
	if !mc.PriorityClasses.Known(objects) {
		return nil
	}
	var missing []string
	class := cluster.Spec.PriorityClassName
	if class != "" && mc.PriorityClasses.Related(objects, "", class) == nil {
		missing = append(missing, "PriorityClass "+class)
	}
	account := cluster.Spec.ServiceAccountName
	if account != "" && mc.ServiceAccounts.Related(objects, cluster.Namespace, account) == nil {
		missing = append(missing, "ServiceAccount "+account)
	}
	for _, ref := range cluster.References {
		if ref.Use != v1alpha1.UsedAsEnvironment {
			continue
		}
		found := lookUp(ref, cluster.Namespace, objects)
		// The kubelet makes files of a ConfigMap's binaryData, but no variables.
		hasKey := found.hasKey && (!found.isBinary || ref.IsMounted())
		switch {
		case !found.hasObject:
			missing = append(missing, fmt.Sprintf("%s %s", ref.Kind, ref.Name))
		case ref.Key != "" && !hasKey:
			missing = append(missing, fmt.Sprintf("the key %s of %s %s", ref.Key, ref.Kind, ref.Name))
		}
	}
	slices.Sort(missing)
	return slices.Compact(missing)
}

// ReferencedText is the content of a key of a Secret or a ConfigMap, which may be empty.
func (s *State) ReferencedText(ref v1alpha1.Reference) (text []byte, isThere bool) {
	found := lookUp(ref, s.Namespace, s.Objects)
	return found.content, found.hasKey
}

// referenced is what a request has of a [v1alpha1.Reference].
type referenced struct {
	hasObject, hasKey bool
	content           []byte
	// isBinary is set for a key of a ConfigMap's binaryData, where kubectl puts a file that is not UTF-8.
	isBinary bool
}

func lookUp(ref v1alpha1.Reference, namespace string, objects *mc.Observed) referenced {
	if ref.Kind == v1alpha1.SecretReference {
		secret := mc.Secrets.Related(objects, namespace, ref.Name)
		if secret == nil {
			return referenced{}
		}
		content, hasKey := secret.Data[ref.Key]
		return referenced{hasObject: true, hasKey: hasKey, content: content}
	}
	configMap := mc.ConfigMaps.Related(objects, namespace, ref.Name)
	if configMap == nil {
		return referenced{}
	}
	if text, isText := configMap.Data[ref.Key]; isText {
		return referenced{hasObject: true, hasKey: true, content: []byte(text)}
	}
	content, isBinary := configMap.BinaryData[ref.Key]
	return referenced{hasObject: true, hasKey: isBinary, content: content, isBinary: isBinary}
}

package podvalid

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/statehook/statehook/api/internal/valid"
)

// Pod checks the rules that place a Pod among others. Whether those are valid depends on the Pod's own labels.
type Pod struct {
	// LabelKeys are the keys of the labels with which the Pod is created.
	LabelKeys sets.Set[string]
}

// Affinity checks all three kinds of affinity, if there are any.
func (p Pod) Affinity(path *field.Path, affinity *corev1.Affinity) field.ErrorList {
	if affinity == nil {
		return nil
	}
	return slices.Concat(
		NodeAffinity(path.Child("nodeAffinity"), affinity.NodeAffinity),
		p.PodAffinity(path.Child("podAffinity"), affinity.PodAffinity),
		p.PodAffinity(path.Child("podAntiAffinity"), (*corev1.PodAffinity)(affinity.PodAntiAffinity)))
}

// PodAffinity checks rules of affinity or of anti-affinity, which have the same form.
func (p Pod) PodAffinity(path *field.Path, affinity *corev1.PodAffinity) field.ErrorList {
	if affinity == nil {
		return nil
	}
	required := affinity.RequiredDuringSchedulingIgnoredDuringExecution
	preferred := affinity.PreferredDuringSchedulingIgnoredDuringExecution
	return slices.Concat(
		valid.Each(path.Child(requiredTerms), required, p.term),
		valid.Each(path.Child(preferredTerms), preferred, p.weightedTerm))
}

func (p Pod) weightedTerm(path *field.Path, term corev1.WeightedPodAffinityTerm) field.ErrorList {
	return slices.Concat(weight(path, term.Weight), p.term(path.Child("podAffinityTerm"), term.PodAffinityTerm))
}

func (p Pod) term(path *field.Path, term corev1.PodAffinityTerm) field.ErrorList {
	inBoth := sets.List(sets.New(term.MatchLabelKeys...).Intersection(sets.New(term.MismatchLabelKeys...)))
	return slices.Concat(
		LabelKey(path.Child("topologyKey"), term.TopologyKey),
		valid.Selector(path.Child("labelSelector"), term.LabelSelector),
		valid.Selector(path.Child("namespaceSelector"), term.NamespaceSelector),
		valid.Each(path.Child("namespaces"), term.Namespaces, namespace),
		p.matchLabelKeys(path.Child("matchLabelKeys"), term.MatchLabelKeys, term.LabelSelector),
		selectorKeys(path.Child("mismatchLabelKeys"), term.MismatchLabelKeys, term.LabelSelector),
		valid.If(len(inBoth) == 0, path.Child("mismatchLabelKeys"), inBoth, "must not be in matchLabelKeys too"))
}

func namespace(path *field.Path, name string) field.ErrorList {
	return valid.Required(path, name, validation.IsDNS1123Label)
}

// SpreadConstraints checks a Pod's topologySpreadConstraints.
func (p Pod) SpreadConstraints(path *field.Path, constraints []corev1.TopologySpreadConstraint) field.ErrorList {
	errs := valid.Each(path, constraints, p.spreadConstraint)
	seen := sets.New[[2]string]()
	for i, constraint := range constraints {
		pair := [2]string{constraint.TopologyKey, string(constraint.WhenUnsatisfiable)}
		errs = append(errs, valid.If(!seen.Has(pair), path.Index(i), valid.Omitted,
			"repeats the topologyKey and whenUnsatisfiable of an earlier constraint")...)
		seen.Insert(pair)
	}
	return errs
}

func (p Pod) spreadConstraint(path *field.Path, spread corev1.TopologySpreadConstraint) field.ErrorList {
	return slices.Concat(
		valid.Positive(path.Child("maxSkew"), &spread.MaxSkew),
		valid.If(spread.TopologyKey != "", path.Child("topologyKey"), "", "must name a label of the nodes"),
		valid.OneOf(path.Child("whenUnsatisfiable"), spread.WhenUnsatisfiable,
			corev1.DoNotSchedule, corev1.ScheduleAnyway),
		valid.Positive(path.Child("minDomains"), spread.MinDomains),
		valid.If(spread.MinDomains == nil || spread.WhenUnsatisfiable == corev1.DoNotSchedule,
			path.Child("minDomains"), valid.Omitted, "needs whenUnsatisfiable: DoNotSchedule"),
		inclusionPolicy(path.Child("nodeAffinityPolicy"), spread.NodeAffinityPolicy),
		inclusionPolicy(path.Child("nodeTaintsPolicy"), spread.NodeTaintsPolicy),
		valid.Selector(path.Child("labelSelector"), spread.LabelSelector),
		p.matchLabelKeys(path.Child("matchLabelKeys"), spread.MatchLabelKeys, spread.LabelSelector))
}

func inclusionPolicy(path *field.Path, policy *corev1.NodeInclusionPolicy) field.ErrorList {
	if policy == nil {
		return nil
	}
	return valid.OneOf(path, *policy, corev1.NodeInclusionPolicyHonor, corev1.NodeInclusionPolicyIgnore)
}

// selectorKeys checks keys by which the API server narrows a selector.
func selectorKeys(path *field.Path, keys []string, selector *metav1.LabelSelector) field.ErrorList {
	return slices.Concat(
		valid.If(len(keys) == 0 || selector != nil, path, valid.Omitted, "needs labelSelector"),
		valid.Each(path, keys, LabelKey))
}

// matchLabelKeys follows the API server, which adds each key that the Pod has to the selector, and then
// refuses a key that is there twice.
func (p Pod) matchLabelKeys(path *field.Path, keys []string, selector *metav1.LabelSelector) field.ErrorList {
	errs := selectorKeys(path, keys, selector)
	if selector == nil {
		return errs
	}
	uses := map[string]int{}
	for key := range selector.MatchLabels {
		uses[key]++
	}
	for _, expression := range selector.MatchExpressions {
		uses[expression.Key]++
	}
	for i, key := range keys {
		if p.LabelKeys.Has(key) {
			uses[key]++
		}
		errs = append(errs, valid.If(uses[key] <= 1, path.Index(i), key, "is in the selector already")...)
	}
	return errs
}

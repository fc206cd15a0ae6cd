package podspec

import (
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	podsecurity "k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"
)

// podSecurityLevels knows what Kubernetes admits at each level. Only a faulty list of checks makes it fail.
var podSecurityLevels = sync.OnceValue(func() policy.Evaluator {
	evaluator, err := policy.NewEvaluator(policy.DefaultChecks(), nil)
	if err != nil {
		panic(err)
	}
	return evaluator
})

// SecurityWarnings has a sentence for a Pod that leaves the Pod Security level restricted, and none for any other.
func SecurityWarnings(metadata *metav1.ObjectMeta, pod *corev1.PodSpec) []string {
	restricted := podsecurity.LevelVersion{Level: podsecurity.LevelRestricted, Version: podsecurity.LatestVersion()}
	result := policy.AggregateCheckResults(podSecurityLevels().EvaluatePod(restricted, metadata, pod))
	if result.Allowed {
		return nil
	}
	return []string{"The security contexts leave the Pod Security level restricted: " + result.ForbiddenDetail() + "."}
}

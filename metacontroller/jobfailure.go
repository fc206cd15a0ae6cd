package metacontroller

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	// A longer cause loses its middle: an error starts with what was being done, and a log ends with why it failed.
	maxCauseLength = 1000
	// A shorter value of a Secret could be any word.
	minSecretLength = 6
	hidden          = "[hidden]"
)

// JobPods returns the related Pods of a Job, the newest first.
func (o *Observed) JobPods(job *batchv1.Job) []*corev1.Pod {
	pods := filter[*corev1.Pod](o.related[Pods.key()], func(pod Object) bool { return metav1.IsControlledBy(pod, job) })
	slices.SortStableFunc(pods, func(a, b *corev1.Pod) int {
		return b.CreationTimestamp.Compare(a.CreationTimestamp.Time)
	})
	return pods
}

// JobContainer returns the Job's newest Pod that has a status of that container, and the status. Both are zero if none
// has.
func (o *Observed) JobContainer(job *batchv1.Job, name string) (*corev1.Pod, corev1.ContainerStatus) {
	for _, pod := range o.JobPods(job) {
		for _, status := range pod.Status.ContainerStatuses {
			if status.Name == name {
				return pod, status
			}
		}
	}
	return nil, corev1.ContainerStatus{}
}

// JobFailure says why the last failed attempt of a Job failed, in words that fit a condition and
// without a final full stop. It is "" while none has failed. Customize must relate the Job's Pods.
func (o *Observed) JobFailure(job *batchv1.Job) string {
	if job == nil {
		return ""
	}
	var failedReason string
	for _, condition := range job.Status.Conditions {
		if condition.Type == batchv1.JobFailed && condition.Status == corev1.ConditionTrue {
			failedReason = condition.Reason
		}
	}
	if failedReason == batchv1.JobReasonDeadlineExceeded {
		return "it ran past its deadline"
	}
	for _, pod := range o.JobPods(job) {
		if cause := podFailure(pod); cause != "" {
			return asOneLine(redact(cause, o.secretValues()))
		}
	}
	if JobFailed(job) || job.Status.Failed > 0 {
		return "its Pod is gone, and the cause with it"
	}
	return ""
}

// podFailure is "" for a Pod that has not failed.
func podFailure(pod *corev1.Pod) string {
	// The kubelet gives these when it evicts or refuses a Pod. The containers then only show that they were stopped.
	if pod.Status.Phase == corev1.PodFailed && pod.Status.Reason != "" {
		return fmt.Sprintf("its Pod was stopped (%s): %s", pod.Status.Reason, pod.Status.Message)
	}
	for _, condition := range pod.Status.Conditions {
		disrupted := condition.Type == corev1.DisruptionTarget && condition.Status == corev1.ConditionTrue
		if disrupted && pod.Status.Phase == corev1.PodFailed {
			return fmt.Sprintf("its Pod was stopped (%s): %s", condition.Reason, condition.Message)
		}
	}
	// A sidecar is killed once the work has ended, so a container that says why it failed is preferred.
	var firstSilentExit string
	for _, container := range slices.Concat(pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses) {
		ended := container.State.Terminated
		if ended == nil || ended.ExitCode == 0 {
			continue
		}
		if ended.Reason == "OOMKilled" {
			return fmt.Sprintf("the container %s ran out of memory (OOMKilled)", container.Name)
		}
		if message := lastError(ended.Message); message != "" {
			return message
		}
		if firstSilentExit == "" {
			firstSilentExit = fmt.Sprintf("the container %s exited with code %d", container.Name, ended.ExitCode)
		}
	}
	return firstSilentExit
}

// redact hides the secrets, and whatever looks like a password.
func redact(text string, secrets []string) string {
	for _, secret := range secrets {
		text = strings.ReplaceAll(text, secret, hidden)
	}
	text = passwordInURL.ReplaceAllString(text, "${1}"+hidden+"@")
	return passwordAsSetting.ReplaceAllString(text, "${1}${2}"+hidden)
}

// asOneLine makes a container's message one printable line of bounded length.
func asOneLine(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	line := []rune(strings.TrimRight(strings.Join(words, " "), ".: "))
	if len(line) <= maxCauseLength {
		return string(line)
	}
	const half = maxCauseLength / 2
	return string(line[:half]) + " ... " + string(line[len(line)-half:])
}

// secretValues returns the values of the request's Secrets. The longest come first, since one may contain another.
func (o *Observed) secretValues() []string {
	var values []string
	all := slices.Concat(o.children[Secrets.key()], o.related[Secrets.key()])
	for _, secret := range filter[*corev1.Secret](all, func(Object) bool { return true }) {
		for key, data := range secret.Data {
			value := strings.TrimSpace(string(data))
			if len(value) >= minSecretLength && !slices.Contains(publicKeys, key) {
				values = append(values, value)
			}
		}
	}
	slices.SortFunc(values, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return values
}

// lastError reads a termination message. That is the error itself, or else the end of the container's
// log. Of a log in JSON, only the last error counts, or the plain lines of a crash that follow it.
func lastError(message string) string {
	var found string
	var plain strings.Builder
	for line := range strings.Lines(message) {
		var record struct{ Level, Msg string }
		if json.Unmarshal([]byte(line), &record) != nil || record.Level == "" {
			plain.WriteString(line)
			continue
		}
		plain.Reset()
		if record.Level == "ERROR" {
			found = record.Msg
		}
	}
	return cmp.Or(strings.TrimSpace(plain.String()), found)
}

var (
	passwordInURL     = regexp.MustCompile(`(://[^:/@\s]*:)[^@\s]+@`)
	passwordAsSetting = regexp.MustCompile(`(?i)(password\s*=\s*|password\s+)'[^']*'|(password=)\S+`)
	// The values under these keys of a Secret are names, which an error needs.
	publicKeys = []string{"username", "user", "host", "dbname", "port", "region"}
)

package podspec

import (
	"fmt"
	"math"
	"regexp"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	mc "github.com/statehook/statehook/metacontroller"
)

// OpenShift gives each namespace these ranges. Its restricted policies admit a Pod whose user is in the first range,
// and whose fsGroup is the start of the second.
const (
	UserRangeAnnotation  = "openshift.io/sa.scc.uid-range"
	GroupRangeAnnotation = "openshift.io/sa.scc.supplemental-groups"
)

// User is who a Pod runs as.
type User struct{ UID, GID int64 }

// String has the form that [ParseUser] reads.
func (u User) String() string { return fmt.Sprintf("%d:%d", u.UID, u.GID) }

var (
	userText = regexp.MustCompile(`^(\d+):(\d+)$`)
	// A range is START/SIZE or START-END. More ranges of groups may follow, after commas.
	rangeText = regexp.MustCompile(`^(\d+)[/-]\d+(,|$)`)
)

// ParseUser reads "UID:GID". It reports false unless a Pod can run as that user.
func ParseUser(text string) (User, bool) {
	match := userText.FindStringSubmatch(text)
	if match == nil {
		return User{}, false
	}
	return userWithIDs(match[1], match[2])
}

// AssignedUser returns the user that OpenShift would choose for a Pod of the namespace. It reports false if the
// namespace has no valid ranges.
func AssignedUser(observed *mc.Observed, namespace string) (User, bool) {
	object := mc.Namespaces.Related(observed, "", namespace)
	if object == nil {
		return User{}, false
	}
	groupRange, hasGroupRange := object.Annotations[GroupRangeAnnotation]
	if !hasGroupRange {
		groupRange = object.Annotations[UserRangeAnnotation]
	}
	users := rangeText.FindStringSubmatch(object.Annotations[UserRangeAnnotation])
	groups := rangeText.FindStringSubmatch(groupRange)
	if users == nil || groups == nil {
		return User{}, false
	}
	return userWithIDs(users[1], groups[1])
}

// UserOf returns the user of a Pod that was built with [PodSecurity].
func UserOf(pod *corev1.PodSpec) (User, bool) {
	security := pod.SecurityContext
	if security == nil || security.RunAsUser == nil || security.FSGroup == nil {
		return User{}, false
	}
	user := User{UID: *security.RunAsUser, GID: *security.FSGroup}
	return user, user.isValid()
}

func userWithIDs(uid, gid string) (User, bool) {
	// A number that is too long is read as the largest one, which is not valid.
	var user User
	user.UID, _ = strconv.ParseInt(uid, 10, 64)
	user.GID, _ = strconv.ParseInt(gid, 10, 64)
	return user, user.isValid()
}

// isValid leaves out root, and IDs that Kubernetes refuses.
func (u User) isValid() bool { return min(u.UID, u.GID) >= 1 && max(u.UID, u.GID) <= math.MaxInt32 }

package rollout

import "github.com/statehook/statehook/internal/service/podspec"

// ImageUser is the user cinder of OpenStack's images.
var ImageUser = podspec.User{UID: 42424, GID: 42424}

// UserOf returns the user that the Pods of a process run as.
func UserOf(process *Process) podspec.User {
	if user, isSet := podspec.ParseUser(process.User); isSet {
		return user
	}
	return ImageUser
}

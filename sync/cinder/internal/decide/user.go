package decide

import (
	"github.com/statehook/statehook/internal/service/podspec"
	"github.com/statehook/statehook/sync/cinder/internal/observe"
	"github.com/statehook/statehook/sync/cinder/internal/rollout"
)

// User returns the value of [rollout.Software.User]. Only a new Cinder takes the user of its namespace. One that has
// run keeps its own, which owns the files on its NFS exports.
func User(cinder *observe.Cinder, assignsUsers bool) string {
	user, found := cinder.UserSoFar()
	if !found && assignsUsers {
		user, found = podspec.AssignedUser(cinder.Observed, cinder.Namespace)
	}
	if !found || user == rollout.ImageUser {
		return ""
	}
	return user.String()
}

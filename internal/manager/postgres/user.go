package postgres

import (
	"fmt"
	"os"
	"syscall"

	"github.com/statehook/statehook/internal/contract"
)

// Passwd is an /etc/passwd in which that user is postgres. initdb and the single-user mode refuse to run as a user
// without a name, and a rule with the method peer compares that name with the role's.
func Passwd(uid, gid int) []byte {
	return fmt.Appendf(nil,
		"root:x:0:0:root:/root:/bin/sh\n"+
			"%s:x:%d:%d:PostgreSQL:/var/lib/postgresql:/bin/sh\n",
		Superuser, uid, gid)
}

// RequireOwnData fails if the data directory belongs to another user. PostgreSQL refuses such a directory, and only
// root could change its owner. Without this check, the first sign would be a file that cannot be opened.
func (l Layout) RequireOwnData() error {
	info, err := os.Stat(l.Path(contract.DataDir))
	if err != nil {
		// Whoever needs the directory reports that.
		return nil //nolint:nilerr // See above.
	}
	owner, user := int(info.Sys().(*syscall.Stat_t).Uid), os.Geteuid()
	if owner == user {
		return nil
	}
	return fmt.Errorf("the data directory belongs to the user %d, but this Pod runs as %d; "+
		"only a Cluster with postgresUID %[1]d can use these volumes", owner, user)
}

package sqltest

import (
	"os"
	"syscall"
)

// nobody runs the servers when the tests run as root, which PostgreSQL refuses.
const nobody = 65534

func handOver(path string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	return os.Chown(path, nobody, nobody)
}

func processAttributes() *syscall.SysProcAttr {
	attributes := dyingWithParent()
	if os.Geteuid() == 0 {
		attributes.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return attributes
}

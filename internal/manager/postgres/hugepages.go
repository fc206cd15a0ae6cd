package postgres

import (
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/statehook/statehook/internal/contract"
)

// By default PostgreSQL takes huge pages if the node has some. The kernel may grant them to a container that has no
// limit for them, and kill the process with SIGBUS once it touches one.

// hugePageParameters keep the server to the huge pages that its container may use.
func (s *Server) hugePageParameters() map[string]string {
	major, _ := MajorVersionOf(s.DataDir)
	return chooseHugePages(os.Getenv(contract.EnvHugePages), defaultHugePageSize(), major)
}

// chooseHugePages takes the value of [contract.EnvHugePages], and the size that PostgreSQL would ask for by itself.
func chooseHugePages(allowed, defaultSize string, major int) map[string]string {
	const firstWithPageSize = 14
	sizes := strings.Fields(allowed)
	switch {
	case len(sizes) == 0, slices.Contains(sizes, defaultSize):
		return nil
	case allowed == contract.NoHugePages, major < firstWithPageSize:
		return map[string]string{"huge_pages": "off"}
	}
	return map[string]string{"huge_page_size": sizes[0]}
}

var hugePageSizeLine = regexp.MustCompile(`Hugepagesize:\s*(\d+) kB`)

// defaultHugePageSize is the node's, such as "2048kB". It is empty if the kernel has no huge pages.
func defaultHugePageSize() string {
	info, _ := os.ReadFile("/proc/meminfo")
	match := hugePageSizeLine.FindSubmatch(info)
	if match == nil {
		return ""
	}
	return string(match[1]) + "kB"
}

// hugePagesAreDenied reports whether the container is known to have no limit of huge pages.
func hugePagesAreDenied() bool { return os.Getenv(contract.EnvHugePages) == contract.NoHugePages }

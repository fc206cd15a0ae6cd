package database

import (
	"fmt"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/api/v1alpha1"
)

var adoptLine = regexp.MustCompile(`^([a-z0-9-]+/[a-z0-9.-]+)\s+(.+)$`)

// mayAdopt reports whether the server's admin has handed spec.name to this very Database.
func mayAdopt(parent *v1alpha1.Database, server *corev1.Secret) (bool, *Trouble) {
	heirs := map[string]string{}
	for i, line := range strings.Split(strings.TrimPrefix(string(server.Data[adoptKey]), "\ufeff"), "\n") {
		if line = strings.TrimSpace(line); line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		match := adoptLine.FindStringSubmatch(line)
		if match == nil {
			return false, invalidKey(server, adoptKey, fmt.Sprintf(`must have lines of "namespace/name database", and line %d is none`, i+1))
		}
		heir, database := match[1], match[2]
		// Two heirs would take it from each other for ever.
		if earlier, taken := heirs[database]; taken && earlier != heir {
			return false, invalidKey(server, adoptKey, fmt.Sprintf("hands the database of line %d to a second Database", i+1))
		}
		heirs[database] = heir
	}
	return heirs[parent.Spec.Name] == parent.Namespace+"/"+parent.Name, nil
}

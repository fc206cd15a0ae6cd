package database

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
)

// AdoptAnnotation on a Cluster has the same lines as the key adopt of a server Secret.
const AdoptAnnotation = api.KeyPrefix + adoptKey

var adoptLine = regexp.MustCompile(`^([a-z0-9-]+/[a-z0-9.-]+)\s+(.+)$`)

// mayAdopt reports whether the located server's admin has handed spec.name to this very Database.
func (s Syncer) mayAdopt(req *Request) (bool, *Trouble) {
	if req.Parent.Spec.ClusterRef != nil {
		host := relatedCluster(req)
		heir, err := isHeir(req.Parent, host.Annotations[AdoptAnnotation])
		if err != nil {
			return false, &Trouble{Reason: ReasonInvalidAdoption, NeedsPerson: true, Message: fmt.Sprintf(
				"The annotation %s of the Cluster %s %v. Correct it.", AdoptAnnotation, host.Name, err)}
		}
		return heir, nil
	}
	server := s.serverSecret(req)
	heir, err := isHeir(req.Parent, string(server.Data[adoptKey]))
	if err != nil {
		return false, invalidKey(server, adoptKey, err.Error())
	}
	return heir, nil
}

func isHeir(parent *v1alpha1.Database, lines string) (bool, error) {
	heirs := map[string]string{}
	for i, line := range strings.Split(strings.TrimPrefix(lines, "\ufeff"), "\n") {
		if line = strings.TrimSpace(line); line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		match := adoptLine.FindStringSubmatch(line)
		if match == nil {
			return false, fmt.Errorf(`must have lines of "namespace/name database", and line %d is none`, i+1)
		}
		heir, database := match[1], match[2]
		// Two heirs would take it from each other for ever.
		if earlier, taken := heirs[database]; taken && earlier != heir {
			return false, fmt.Errorf("hands the database of line %d to a second Database", i+1)
		}
		heirs[database] = heir
	}
	return heirs[parent.Spec.Name] == parent.Namespace+"/"+parent.Name, nil
}

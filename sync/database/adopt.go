package database

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/common/usertext"
)

// AdoptAnnotation on a Cluster has the same lines as the key adopt of a server Secret.
const AdoptAnnotation = api.KeyPrefix + adoptKey

// adoptLine is "namespace/name database". It hands that existing database to the Database of that name.
var adoptLine = regexp.MustCompile(`^([a-z0-9-]+/[a-z0-9.-]+)\s+(.+)$`)

// mayAdopt reports whether the located server's admin has handed spec.name to this very Database.
func (s Syncer) mayAdopt(req *Request) (bool, *Trouble) {
	if req.Parent.Spec.ClusterRef != nil {
		host := relatedCluster(req)
		handedOver, err := isHandedTo(req.Parent, host.Annotations[AdoptAnnotation])
		if err != nil {
			return false, stalling(ReasonInvalidAdoption,
				"The annotation %s of the Cluster %s %v. Correct it.", AdoptAnnotation, host.Name, err)
		}
		return handedOver, nil
	}
	server := s.serverSecret(req)
	handedOver, err := isHandedTo(req.Parent, string(server.Data[adoptKey]))
	if err != nil {
		return false, invalidKey(server, adoptKey, err.Error())
	}
	return handedOver, nil
}

// isHandedTo reads lines of the form [adoptLine]. An error completes a sentence about the text.
func isHandedTo(parent *v1alpha1.Database, text string) (bool, error) {
	adopters := map[string]string{}
	for i, line := range strings.Split(usertext.WithoutMark(text), "\n") {
		line = strings.TrimSpace(line)
		if line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		match := adoptLine.FindStringSubmatch(line)
		if match == nil {
			return false, fmt.Errorf(`must have lines of "namespace/name database", and line %d is none`, i+1)
		}
		adopter, database := match[1], match[2]
		// Two Databases would take it from each other for ever.
		if earlier, taken := adopters[database]; taken && earlier != adopter {
			return false, fmt.Errorf("hands the database of line %d to a second Database", i+1)
		}
		adopters[database] = adopter
	}
	return adopters[parent.Spec.Name] == parent.Namespace+"/"+parent.Name, nil
}

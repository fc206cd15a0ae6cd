package spechash

import (
	"strconv"

	"github.com/statehook/statehook/api/v1alpha1"
	mc "github.com/statehook/statehook/metacontroller"
)

// Upgrade identifies a request for a major upgrade of one generation. It covers all that the checks depend on, and the
// user's annotation. archive is the address of the present one.
func Upgrade(wanted *v1alpha1.ClusterSpec, generation int, archive, annotation string) string {
	return mc.Hash(map[string]string{
		"image":      wanted.ImageName,
		"major":      strconv.Itoa(wanted.MajorVersion()),
		"settings":   encode([]any{wanted.PostgreSQL.Parameters, wanted.PostgreSQL.Extensions}),
		"generation": strconv.Itoa(generation),
		"archive":    archive,
		"annotation": annotation,
	})
}

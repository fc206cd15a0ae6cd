package v1alpha1

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/statehook/statehook/api/internal/valid"
)

// A store refuses every upload whose tags break its limits. These are those of S3 and Azure, and then that of Google.
const (
	maxTags           = 10
	maxTagKeyLength   = 128
	maxTagValueLength = 256
	maxMetadataBytes  = 8 << 10
)

var (
	amazonTagText = regexp.MustCompile(`^[\pL\pN\pZ+\-=._:/@]*$`)
	azureTagText  = regexp.MustCompile(`^[A-Za-z0-9 +\-=._:/]*$`)
)

func (o *ObjectStore) validateTags(path *field.Path, tags *Tags) field.ErrorList {
	if tags == nil {
		return nil
	}
	var errs field.ErrorList
	var size int
	for _, key := range slices.Sorted(maps.Keys(*tags)) {
		value := (*tags)[key]
		size += len(key) + len(value)
		if rule := o.brokenTagRule(key, value); rule != "" {
			errs = append(errs, valid.Invalid(path.Key(key), value, rule)...)
		}
	}
	if o.GoogleCredentials != nil {
		rule := fmt.Sprintf("may have at most %d bytes in all", maxMetadataBytes)
		return append(errs, valid.If(size <= maxMetadataBytes, path, valid.Omitted, rule)...)
	}
	rule := fmt.Sprintf("may have at most %d entries", maxTags)
	return append(errs, valid.If(len(*tags) <= maxTags, path, valid.Omitted, rule)...)
}

// brokenTagRule is empty for a tag that the provider takes.
func (o *ObjectStore) brokenTagRule(key, value string) string {
	isAzure := o.AzureCredentials != nil
	isAmazon := !isAzure && o.EndpointURL == ""
	switch {
	case key == "":
		return "needs a key"
	case o.GoogleCredentials != nil:
		return ""
	case utf8.RuneCountInString(key) > maxTagKeyLength || utf8.RuneCountInString(value) > maxTagValueLength:
		return fmt.Sprintf("may have at most %d characters in its key, and %d in its value",
			maxTagKeyLength, maxTagValueLength)
	case isAzure && !azureTagText.MatchString(key+value):
		return "may have only ASCII letters, digits, spaces and +-=._:/ on Azure"
	case isAmazon && !amazonTagText.MatchString(key+value):
		return "may have only letters, digits, spaces and +-=._:/@ on Amazon S3"
	case isAmazon && strings.HasPrefix(key, "aws:"):
		return "may not begin with aws:, which Amazon keeps for itself"
	}
	return ""
}

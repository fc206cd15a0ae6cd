package convert

import (
	"regexp"
	"slices"
	"strings"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/service/yamledit"
)

// The API groups of CloudNativePG and of its Barman Cloud plugin.
const (
	operatorGroup = "postgresql.cnpg.io"
	pluginGroup   = "barmancloud.cnpg.io"
)

var (
	ourVersion = v1alpha1.SchemeGroupVersion.String()
	// mentionOfGroup does not match the plugin's name, which has another spelling.
	mentionOfGroup = regexp.MustCompile(`\b(postgresql|barmancloud)\.cnpg\.io\b`)
)

// collect finds the objects of CloudNativePG's and of statehook's in a document.
func (c *Conversion) collect(file *file, root *yamledit.Node) {
	version := root.Get("apiVersion").Text()
	group, _, _ := strings.Cut(version, "/")
	o := &object{
		conversion: c,
		file:       file,
		root:       root,
		kind:       root.Get("kind").Text(),
		name:       root.Get("metadata", "name").Text(),
		isForeign:  group == operatorGroup || group == pluginGroup,
	}
	switch {
	case root.Get("items").IsList() && strings.HasSuffix(o.kind, "List"):
		if o.isForeign {
			o.changeVersion()
		}
		for _, item := range root.Get("items").Items() {
			c.collect(file, item)
		}
	case o.isForeign || version == ourVersion:
		c.objects = append(c.objects, o)
		if o.kind == "Cluster" {
			c.clusters[o.name] = append(c.clusters[o.name], o)
		}
	case !root.IsNull():
		c.others = append(c.others, o)
	}
}

// warnOfMentions points at what names CloudNativePG's group in another document, such as a Role or a health check.
func (o *object) warnOfMentions() {
	for scalar := range o.root.Scalars() {
		if group := mentionOfGroup.FindString(scalar.Text()); group != "" {
			o.warn(scalar, "still names %s; if it means a converted object, write %s",
				group, v1alpha1.SchemeGroupVersion.Group)
			return
		}
	}
}

// clustersNamed returns the Clusters among the files that an object's reference means. An overlay may fill in a
// namespace, so an object without one goes with any, as long as that leaves no choice.
func (o *object) clustersNamed(name string) []*object {
	namesakes := o.conversion.clusters[name]
	same := slices.DeleteFunc(slices.Clone(namesakes), func(c *object) bool { return c.namespace() != o.namespace() })
	if len(same) == 0 && len(namesakes) == 1 && (o.namespace() == "" || namesakes[0].namespace() == "") {
		return namesakes
	}
	return same
}

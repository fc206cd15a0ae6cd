package convert

import (
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/service/yamledit"
)

// quoteParameters covers the options of CREATE PUBLICATION and CREATE SUBSCRIPTION.
func quoteParameters(o *object) { o.quoteValues(o.spec("parameters")) }

// adoptExisting writes out that CloudNativePG takes over a publication or a subscription that is there already.
func adoptExisting(o *object) {
	name := o.spec("name")
	if !o.isForeign || name.Text() == "" || o.annotation(v1alpha1.LogicalAdoptAnnotation) != nil {
		return
	}
	o.root.Set(yamledit.Text(name.Text()), "metadata", "annotations", v1alpha1.LogicalAdoptAnnotation)
	o.note(name, "added the annotation %s: as in CloudNativePG, one of that name may be there already",
		v1alpha1.LogicalAdoptAnnotation)
}

package pooler

import (
	"cmp"
	"slices"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
)

// DefaultImage is for a new Pooler that names none.
const DefaultImage = "ghcr.io/cloudnative-pg/pgbouncer:1.25.1"

// defaultImageAnnotation on the Deployment says that no field has named its image.
const defaultImageAnnotation = api.KeyPrefix + "default-image"

// image is PgBouncer's. Its name is "" while that is not known.
type image struct {
	name      string
	isDefault bool
}

func catalogRules(parent *v1alpha1.Pooler) []mc.Rule {
	switch ref := parent.Spec.PgBouncer.ImageCatalogRef; {
	case ref == nil:
		return nil
	case ref.Kind == v1alpha1.ClusterImageCatalogKind:
		return []mc.Rule{cluster.ClusterImageCatalogs.Named("", ref.Name)}
	default:
		return []mc.Rule{cluster.ImageCatalogs.Named(parent.Namespace, ref.Name)}
	}
}

// resolveImage keeps the image in use while a catalog lacks the entry, and when a later statehook has another default.
func resolveImage(req *Request, res *mc.Response) image {
	spec := &req.Parent.Spec
	if named := cmp.Or(spec.Template.Container(v1alpha1.PoolerContainer).Image, spec.PgBouncer.Image); named != "" {
		return image{name: named}
	}
	var inUse image
	if applied := mc.Deployments.Applied(req.Observed, req.Parent.Name); applied != nil {
		inUse.name = imageOf(applied.Spec.Template.Spec.Containers)
		inUse.isDefault = applied.Annotations[defaultImageAnnotation] != ""
	}

	ref := spec.PgBouncer.ImageCatalogRef
	if ref == nil {
		if inUse.isDefault && inUse.name != "" {
			return inUse
		}
		return image{name: DefaultImage, isDefault: true}
	}
	entries := componentImages(req, ref)
	index := slices.IndexFunc(entries, func(entry v1alpha1.ComponentImage) bool { return entry.Key == ref.Key })
	if index < 0 || entries[index].Image == "" {
		res.Hold(ConditionInstancesReady, "ImageNotInCatalog",
			"spec.pgbouncer.imageCatalogRef needs the key %s among the componentImages of the %s %s. Add it.",
			ref.Key, ref.Kind, ref.Name)
		return inUse
	}
	return image{name: entries[index].Image}
}

func componentImages(req *Request, ref *v1alpha1.ComponentImageRef) []v1alpha1.ComponentImage {
	if ref.Kind == v1alpha1.ClusterImageCatalogKind {
		if catalog := cluster.ClusterImageCatalogs.Related(req.Observed, "", ref.Name); catalog != nil {
			return catalog.Spec.ComponentImages
		}
		return nil
	}
	if catalog := cluster.ImageCatalogs.Related(req.Observed, req.Parent.Namespace, ref.Name); catalog != nil {
		return catalog.Spec.ComponentImages
	}
	return nil
}

// imageSetting says where the image of a container is chosen.
func imageSetting(container string) string {
	if container == v1alpha1.PoolerInitContainer {
		return "the image that statehook was installed with, and spec.template.spec.imagePullSecrets"
	}
	return "spec.pgbouncer.image, and spec.template.spec.imagePullSecrets"
}

package v1alpha1

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/statehook/statehook/api/internal/valid"
)

// Publication is a publication in one of a Cluster's databases.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=statehook
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Cluster,type=string,JSONPath=`.spec.cluster.name`
// +kubebuilder:printcolumn:name=Publication,type=string,JSONPath=`.spec.name`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type Publication struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says what is published, and where.
	Spec PublicationSpec `json:"spec"`
	// Status says whether the primary has the publication.
	// +optional
	Status LogicalStatus `json:"status,omitzero"`
}

// PublicationSpec says what is published, and where.
type PublicationSpec struct {
	LogicalObject `json:",inline"`

	// Target says which tables are published.
	Target PublicationTarget `json:"target"`
	// Parameters are those of the WITH clause of CREATE PUBLICATION: publish, publish_via_partition_root and
	// publish_generated_columns. One that is removed goes back to PostgreSQL's default.
	// +optional
	Parameters map[string]string `json:"parameters,omitempty"`
	// ReclaimPolicy says what becomes of the publication when this object is deleted. With retain, the default, it
	// stays. With delete, it is dropped.
	// +kubebuilder:default=retain
	// +kubebuilder:validation:Enum=retain;delete
	// +optional
	ReclaimPolicy string `json:"publicationReclaimPolicy,omitempty"`
}

// PublicationTarget has either allTables or objects. PostgreSQL cannot turn the one into the other.
type PublicationTarget struct {
	// AllTables publishes every table of the database, also those that are made later.
	// +optional
	AllTables bool `json:"allTables,omitempty"`
	// Objects are the tables and the schemas to publish.
	// +optional
	Objects []PublicationObject `json:"objects,omitempty"`
}

// PublicationObject has either tablesInSchema or table.
type PublicationObject struct {
	// TablesInSchema names a schema whose tables are published, also those that are made later. It needs
	// PostgreSQL 15.
	// +optional
	TablesInSchema string `json:"tablesInSchema,omitempty"`
	// Table is one table to publish.
	// +optional
	Table *PublicationTable `json:"table,omitempty"`
}

// PublicationTable is one table to publish.
type PublicationTable struct {
	// Name is the table's name, as PostgreSQL stores it.
	Name string `json:"name"`
	// Schema is the table's schema. The default is public.
	// +optional
	Schema string `json:"schema,omitempty"`
	// Only leaves out the tables that inherit from this one.
	// +optional
	Only bool `json:"only,omitempty"`
	// Columns are the ones to publish. The default is all. A list needs PostgreSQL 15, and excludes tablesInSchema.
	// +optional
	Columns []string `json:"columns,omitempty"`
}

// Default implements [api.Parent].
func (p *Publication) Default() {
	p.Spec.ReclaimPolicy = cmp.Or(p.Spec.ReclaimPolicy, ReclaimRetain)
}

// Validate implements [api.Parent].
func (p *Publication) Validate() field.ErrorList {
	return slices.Concat(validateLogicalMetadata(&p.ObjectMeta, p.Spec.Name), p.Spec.Validate())
}

// Validate names every field of a defaulted spec that cannot work.
func (s *PublicationSpec) Validate() field.ErrorList {
	path := field.NewPath("spec")
	return slices.Concat(
		s.validate(path),
		s.Target.validateAt(path.Child("target")),
		validateLogicalParameters(path.Child("parameters"), s.Parameters, publicationParameters),
		valid.OneOf(path.Child("publicationReclaimPolicy"), s.ReclaimPolicy, ReclaimRetain, ReclaimDelete))
}

func (t *PublicationTarget) validateAt(path *field.Path) field.ErrorList {
	hasSchema := slices.ContainsFunc(t.Objects, func(o PublicationObject) bool { return o.TablesInSchema != "" })
	hasColumns := slices.ContainsFunc(t.Objects, func(o PublicationObject) bool {
		return o.Table != nil && len(o.Table.Columns) > 0
	})
	return slices.Concat(
		valid.If(t.AllTables != (len(t.Objects) > 0), path, valid.Omitted, "needs either allTables or objects"),
		valid.If(!hasSchema || !hasColumns, path.Child("objects"), valid.Omitted,
			"cannot have both tablesInSchema and a table with columns"),
		valid.Each(path.Child("objects"), t.Objects, validatePublicationObject))
}

func validatePublicationObject(path *field.Path, object PublicationObject) field.ErrorList {
	table := object.Table
	if (table == nil) == (object.TablesInSchema == "") {
		return valid.Invalid(path, valid.Omitted, "needs either tablesInSchema or table")
	}
	if table == nil {
		return validateSQLName(path.Child("tablesInSchema"), object.TablesInSchema)
	}
	path = path.Child("table")
	return slices.Concat(
		validateRequiredSQLName(path.Child("name"), table.Name),
		validateSQLName(path.Child("schema"), table.Schema),
		valid.Each(path.Child("columns"), table.Columns, validateRequiredSQLName))
}

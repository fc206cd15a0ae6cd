package v1alpha1

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/statehook/statehook/api"
)

// CinderBackend attaches one store of volumes to a Cinder, and runs the cinder-volume that serves it.
// A volume type selects it by its name, as volume_backend_name.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=statehook
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Type",type=string,JSONPath=`.spec.type`
// +kubebuilder:printcolumn:name="Cinder",type=string,JSONPath=`.spec.cinderRef.name`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:validation:XValidation:rule="self.metadata.name.size() <= 35 && !self.metadata.name.contains('.')",message="metadata.name may have at most 35 characters, and no dot"
// +kubebuilder:validation:XValidation:rule="self.metadata.name.size() + self.spec.cinderRef.name.size() <= 47",message="metadata.name and spec.cinderRef.name may have at most 47 characters together"
type CinderBackend struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says where the volumes are kept, and for which Cinder.
	Spec CinderBackendSpec `json:"spec"`
	// Status reports whether the backend is served.
	// +optional
	Status CinderBackendStatus `json:"status,omitzero"`
}

// BackendType names a volume driver.
// +kubebuilder:validation:Enum=NFS
type BackendType string

// BackendNFS keeps each volume as a file on an NFS export.
const BackendNFS BackendType = "NFS"

// CinderBackendSpec says where the volumes are kept, and for which Cinder.
// +kubebuilder:validation:XValidation:rule="(self.type == 'NFS') == has(self.nfs)",message="type NFS needs the nfs block"
type CinderBackendSpec struct {
	// CinderRef names the Cinder, which need not exist yet. It cannot change.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cinderRef cannot change"
	CinderRef api.LocalRef `json:"cinderRef"`
	// Type selects the driver. It cannot change.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="type cannot change"
	Type BackendType `json:"type"`
	// NFS locates the export, for type NFS.
	// +optional
	NFS *NFS `json:"nfs,omitempty"`
}

// NFS locates an export, which the CSI driver nfs.csi.k8s.io mounts as an inline volume.
type NFS struct {
	// Server is the server's DNS name or IPv4 address. It cannot change.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9.-]{1,253}$`
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="server cannot change: Cinder finds its volumes by it"
	Server string `json:"server"`
	// Path is the exported directory, below /, in printable ASCII without spaces or backslashes.
	// It cannot change.
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:Pattern=`^/[!-\[\]-~]+$`
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="path cannot change: Cinder finds its volumes by it"
	Path string `json:"path"`
	// MountOptions are NFS mount options, separated by commas.
	// +optional
	// +kubebuilder:default="nfsvers=4.1,soft,timeo=30,retrans=2"
	// +kubebuilder:validation:Pattern=`^[ -~]+$`
	MountOptions string `json:"mountOptions,omitempty"`
}

// Share is the export as Cinder spells it.
func (n *NFS) Share() string { return n.Server + ":" + n.Path }

// CinderBackendStatus reports whether a backend is served.
type CinderBackendStatus struct {
	api.Status `json:",inline"`
}

const (
	maxBackendName = 35
	// maxJoinedNames keeps "<cinder>-<backend>-service-remove" within the 63 characters of a Job's name.
	maxJoinedNames = 47
	maxNFSPath     = 1024
)

var (
	nfsServerPattern = regexp.MustCompile(`^[A-Za-z0-9.-]{1,253}$`)
	// Cinder reads a backslash in its list of shares as an escape, and skips a share that is just "/".
	nfsPathPattern      = regexp.MustCompile(`^/[!-\[\]-~]+$`)
	mountOptionsPattern = regexp.MustCompile(`^[ -~]+$`)

	// A backend's name is also its section in Cinder's configuration, where these have other uses.
	reservedSections = []string{
		"backend", "barbican", "coordination", "cors", "database", "default", "fc-zone-manager",
		"glance", "healthcheck", "nova", "privsep", "profiler", "ssl", "vault",
	}
)

// Default fills in what the spec leaves out.
func (b *CinderBackend) Default() {
	if nfs := b.Spec.NFS; nfs != nil {
		nfs.MountOptions = cmp.Or(nfs.MountOptions, "nfsvers=4.1,soft,timeo=30,retrans=2")
	}
}

// Validate names every field of a defaulted spec that cannot work.
func (b *CinderBackend) Validate() field.ErrorList {
	errs, path := b.ValidateIdentity(), field.NewPath("spec")
	if b.Spec.Type != BackendNFS {
		return append(errs, field.NotSupported(path.Child("type"), b.Spec.Type, []BackendType{BackendNFS}))
	}
	return append(errs, b.Spec.NFS.validate(path.Child("nfs"))...)
}

// ValidateIdentity checks the two names under which the backend registers with Cinder.
// A backend that fails this check has never run.
func (b *CinderBackend) ValidateIdentity() field.ErrorList {
	path, cinder := field.NewPath("metadata", "name"), b.Spec.CinderRef.Name
	return slices.Concat(
		accepted(path, b.Name, validation.IsDNS1123Label),
		check(len(b.Name) <= maxBackendName, path, b.Name, fmt.Sprintf("may have at most %d characters", maxBackendName)),
		check(len(b.Name)+len(cinder) <= maxJoinedNames, path, b.Name, fmt.Sprintf("may have at most %d characters together with spec.cinderRef.name", maxJoinedNames)),
		check(!slices.Contains(reservedSections, b.Name), path, b.Name, "is the name of a section in cinder.conf"),
		validateCinderName(field.NewPath("spec", "cinderRef", "name"), cinder))
}

func (n *NFS) validate(path *field.Path) field.ErrorList {
	if n == nil {
		return field.ErrorList{field.Required(path, "type NFS needs it")}
	}
	return slices.Concat(
		matches(path.Child("server"), n.Server, nfsServerPattern),
		matches(path.Child("path"), n.Path, nfsPathPattern),
		check(len(n.Path) <= maxNFSPath, path.Child("path"), n.Path, fmt.Sprintf("may have at most %d characters", maxNFSPath)),
		matches(path.Child("mountOptions"), n.MountOptions, mountOptionsPattern))
}

package names

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/api"
)

// These keys are CloudNativePG's, on which dashboards, policies and scripts already select.
const (
	ClusterLabel  = "cnpg.io/cluster"
	InstanceLabel = "cnpg.io/instanceName"
	PodRoleLabel  = "cnpg.io/podRole"
	JobRoleLabel  = "cnpg.io/jobRole"

	OperatorVersionAnnotation = "cnpg.io/operatorVersion"
	NodeSerialAnnotation      = "cnpg.io/nodeSerial"
	InstanceSerialAnnotation  = "cnpg.io/instanceSerial"
	ClaimStatusAnnotation     = "cnpg.io/pvcStatus"
)

// The values of [PodRoleLabel] on an instance's Pod, in the serving generation and in a staged one.
const (
	PodRoleInstance = "instance"
	PodRoleStaged   = "staged"
)

const (
	// GenerationLabel holds the number of a Pod's generation, once a restore in place has begun.
	GenerationLabel = api.KeyPrefix + "generation"
	// KeptLabel holds the Cluster's name, on the PVCs that a restore in place has set aside.
	KeptLabel = api.KeyPrefix + "kept"
)

// The values of [ClaimStatusAnnotation]. A Pod starts only on ready PVCs.
const (
	ClaimInitializing = "initializing"
	ClaimReady        = "ready"
	ClaimDetached     = "detached"
)

const (
	// SpecHashAnnotation on a Pod or a Job sums up what it was made from.
	SpecHashAnnotation = api.KeyPrefix + "spec-hash"
	// PartnersAnnotation on a filled data PVC names the instance's other PVCs.
	PartnersAnnotation = api.KeyPrefix + "partners"
	// ImageAnnotation on a data PVC holds a record.Image. It stands in for a ConfigMap that was lost.
	ImageAnnotation = api.KeyPrefix + "image"
	// UserAnnotation on a PVC holds the UID:GID that owns its files, where the service assigns users. It too stands
	// in for the ConfigMap.
	UserAnnotation = api.KeyPrefix + "user"
	// ProvenanceAnnotation holds a record.Provenance. It is on the data PVCs and on the ConfigMap, so that
	// either may be lost.
	ProvenanceAnnotation = api.KeyPrefix + "bootstrap"
	// RestoresAnnotation on a PVC repeats the ConfigMap's [RestoresKey].
	RestoresAnnotation = api.KeyPrefix + "restores"
	// UnusedAnnotation is on a PVC that was added to an instance with data, until it is bound. It holds the
	// Cluster's UID, because a PVC that comes back from a dump is unbound for a while too.
	UnusedAnnotation = api.KeyPrefix + "unused"
	// WithdrawalAnnotation is on a PVC that was never bound, and is about to be made again.
	WithdrawalAnnotation = api.KeyPrefix + "withdrawal"

	// ResizeAnnotation on a PVC with autoGrow holds a record.Resize.
	ResizeAnnotation = api.KeyPrefix + "resize"
	// TemplateHashAnnotation marks an additional Service, and sums up the entry of the spec that it was made from.
	TemplateHashAnnotation = api.KeyPrefix + "template-hash"
	// ObeysPausesAnnotation is on the ConfigMap once the annotations for hibernation and fencing count.
	ObeysPausesAnnotation = api.KeyPrefix + "obeys-pauses"
	// AppArmorPrefix and a container's name make the annotation that holds its AppArmor profile.
	AppArmorPrefix = corev1.DeprecatedAppArmorBetaContainerAnnotationKeyPrefix
)

// The values of [WithdrawalAnnotation], in the order in which they are set.
const (
	WithdrawalBegun     = "begun"
	WithdrawalConfirmed = "confirmed"
)

// The keys of the Cluster's [ConfigMap], beside the files that the managers read.
const (
	// VolumesKey lists the PVCs that hold the Cluster's data, a line for each. It is absent until there is any.
	VolumesKey = "volumes"
	// RestoresKey holds a record.Restores. It is absent until spec.restore is first set.
	RestoresKey = "restores"
	// SwitchoverKey is the last request for a switchover that was carried out.
	SwitchoverKey = "switchover"
	// GrownSizesKey holds a record.GrownSizes. It is absent until a volume has grown.
	GrownSizesKey = "sizes"
)

// The keys of the [CASecret].
const (
	CACertKey       = "ca.crt"
	CAPrivateKeyKey = "ca.key"
)

// SSLModeKey of the [AdminSecret] is verify-ca while the server's certificate does not name the [WriteService].
const SSLModeKey = "sslmode"

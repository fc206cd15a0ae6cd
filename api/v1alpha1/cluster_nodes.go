package v1alpha1

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/statehook/statehook/api/internal/podvalid"
	"github.com/statehook/statehook/api/internal/valid"
)

// NodeLoss says what happens to an instance whose node goes away, for a time or for good. A change restarts nothing.
type NodeLoss struct {
	// NodeMaintenanceWindow says how nodes are drained whose instances cannot simply start elsewhere.
	// +optional
	NodeMaintenanceWindow NodeMaintenanceWindow `json:"nodeMaintenanceWindow,omitzero"`
	// LostNodeDelay is how many seconds an instance may be stranded on a node that does not answer, or that its Pod
	// cannot return to. Then a new instance replaces it. Its volumes are kept. If this is not set, the Cluster waits
	// for the node for ever.
	// +kubebuilder:validation:Minimum=1
	// +optional
	LostNodeDelay int32 `json:"lostNodeDelay,omitempty"`
}

// NodeMaintenanceWindow is a time in which nodes are drained.
type NodeMaintenanceWindow struct {
	// InProgress opens the window. Replicas and a primary that has replicas can be evicted without it.
	// +optional
	InProgress bool `json:"inProgress,omitempty"`
	// ReusePVC says whether a drained node comes back. With true, the default, even a Cluster's only instance may be
	// evicted, and lostNodeDelay does not apply. With false, an instance on a cordoned node is first replaced by a new
	// one elsewhere, and the drain waits for that.
	// +optional
	ReusePVC *bool `json:"reusePVC,omitempty"`
}

// WaitsForNodes reports whether the window is open, and instances are to wait for their nodes.
func (w NodeMaintenanceWindow) WaitsForNodes() bool {
	return w.InProgress && ptr.Deref(w.ReusePVC, true)
}

// LeavesNodes reports whether the window is open, and instances are to leave cordoned nodes for good.
func (w NodeMaintenanceWindow) LeavesNodes() bool { return w.InProgress && !w.WaitsForNodes() }

// SyncReplicaElectionConstraint keeps the copies of a commit in different zones.
type SyncReplicaElectionConstraint struct {
	// Enabled lets only those replicas confirm a commit that are in another zone than the primary.
	Enabled bool `json:"enabled"`
	// NodeLabelsAntiAffinity are the labels of a node that make up its zone, such as topology.kubernetes.io/zone. Two
	// nodes are in different zones if the value of one of these labels differs.
	// +optional
	NodeLabelsAntiAffinity []string `json:"nodeLabelsAntiAffinity,omitempty"`
}

// ZoneLabels are the labels that tell zones apart. There are none if any replica may confirm a commit.
func (p *PostgreSQL) ZoneLabels() []string {
	if !p.SyncReplicaElectionConstraint.Enabled {
		return nil
	}
	return p.SyncReplicaElectionConstraint.NodeLabelsAntiAffinity
}

func (p *PostgreSQL) validateZones(path *field.Path) field.ErrorList {
	if !p.SyncReplicaElectionConstraint.Enabled {
		return nil
	}
	labels := p.ZoneLabels()
	labelsPath := path.Child("nodeLabelsAntiAffinity")
	return slices.Concat(
		valid.If(p.Synchronous != nil, path.Child("enabled"), true, "needs postgresql.synchronous"),
		valid.If(len(labels) > 0, labelsPath, valid.Omitted,
			"must name a label of the nodes, such as topology.kubernetes.io/zone"),
		valid.Each(labelsPath, labels, podvalid.LabelKey))
}

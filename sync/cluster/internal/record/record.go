// Package record holds the JSON that one sync stores in a Cluster's children for later syncs to read.
// It touches nothing.
package record

import (
	"encoding/json"

	"k8s.io/apimachinery/pkg/types"
)

// Image is the part of a spec that says which PostgreSQL runs. The JSON of a whole spec decodes into it too.
type Image struct {
	Name         string `json:"imageName"`
	MajorVersion int32  `json:"postgresMajorVersion,omitempty"`
}

// Provenance says which bootstrap made the Cluster's data.
type Provenance struct {
	// Hash is the spechash.Bootstrap of the spec that made the data, or "" if that is unknown.
	Hash string `json:"hash"`
	// Cluster is the one whose Job made it, or "" for an earlier one that is unknown.
	Cluster types.UID `json:"cluster"`
	// AsReplica is set for data that was copied for a replica cluster.
	AsReplica bool `json:"asReplica,omitempty"`
}

// Encode returns the JSON of a value. It panics for a type that JSON cannot hold.
func Encode(value any) string {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic("a decoded value cannot be encoded: " + err.Error())
	}
	return string(encoded)
}

package v1alpha1

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"strconv"
	"strings"
)

// DemotionToken describes the last checkpoint of a site that has stopped accepting writes. The values are as
// pg_controldata prints them. Its encoding is CloudNativePG's, so that each can take over from the other.
//
// +kubebuilder:object:generate=false
type DemotionToken struct {
	Timeline       string `json:"latestCheckpointTimelineID,omitempty"`
	RedoWALFile    string `json:"redoWalFile,omitempty"`
	SystemID       string `json:"databaseSystemIdentifier,omitempty"`
	RedoLSN        string `json:"latestCheckpointREDOLocation,omitempty"`
	CheckpointTime string `json:"timeOfLatestCheckpoint,omitempty"`
	// Version is that of the operator which made the token.
	Version string `json:"operatorVersion,omitempty"`
}

// Encode returns the value for status.demotionToken.
func (t DemotionToken) Encode() string {
	encoded, _ := json.Marshal(t)
	return base64.StdEncoding.EncodeToString(encoded)
}

// ParseDemotionToken reads spec.replica.promotionToken. It ignores the spaces and line breaks that copying may add.
func ParseDemotionToken(text string) (DemotionToken, error) {
	var token DemotionToken
	decoded, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(text), ""))
	if err != nil {
		return token, errors.New("it is not base64")
	}
	if json.Unmarshal(decoded, &token) != nil {
		return token, errors.New("it is cut short, or holds something else")
	}
	if _, err := strconv.ParseUint(token.SystemID, 10, 64); err != nil {
		return token, errors.New("it has no system identifier")
	}
	if _, err := strconv.ParseUint(token.Timeline, 10, 32); err != nil {
		return token, errors.New("it has no timeline")
	}
	if token.RedoLSN == "" || !lsnPattern.MatchString(token.RedoLSN) {
		return token, errors.New("it has no position in the WAL")
	}
	return token, nil
}

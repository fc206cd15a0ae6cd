package record

import (
	"time"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
)

// The keys of a request, which is a Secret, and that of the Cluster's answers, which are a ConfigMap.
const (
	KeyRequest         = "request.json"
	KeyRequestPassword = "password"
	KeyAnswers         = "answers.json"
)

// Request is what a parent asks of its Cluster's primary. A DatabaseRole sets Role, and the other kinds Logical.
type Request struct {
	Role    v1alpha1.ManagedRole  `json:"role,omitzero"`
	Logical contract.LogicalOrder `json:"logical,omitzero"`
	// Created is when the parent was. The older of two gets a role that both ask for, and the last room.
	Created time.Time `json:"created"`
}

// Answer is what has become of a [Request].
type Answer struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
	// Applied is set if PostgreSQL has the object as declared.
	Applied bool `json:"applied,omitempty"`
}

// The reasons of an [Answer], beside those of a [contract.LogicalOutcome].
const (
	AnswerApplied        = contract.LogicalApplied
	AnswerFailed         = contract.LogicalRefused
	AnswerApplying       = "Applying"
	AnswerNoPrimary      = "WaitingForPrimary"
	AnswerHibernated     = "ClusterHibernated"
	AnswerReplicaCluster = "ReplicaCluster"
	AnswerManagerTooOld  = "ManagerTooOld"
	AnswerRoleConflict   = "RoleConflict"
	AnswerRefused        = "RefusedByCluster"
	AnswerSecretMissing  = "SecretMissing"
	AnswerNoInstallation = "InstallationUnknown"
)

package database

// ConditionServerConfigured says whether the server Secret or the Cluster can be used, for these reasons.
const (
	ConditionServerConfigured = "ServerConfigured"

	ReasonServerFound         = "ServerFound"
	ReasonServerMissing       = "ServerSecretMissing"
	ReasonServerInvalid       = "ServerSecretInvalid"
	ReasonNamespaceNotAllowed = "NamespaceNotAllowed"
	ReasonInvalidScenario     = "InvalidFailureScenario"
	ReasonInstallationUnknown = "InstallationUnknown"

	ReasonClusterMissing     = "ClusterMissing"
	ReasonReplicaCluster     = "ReplicaCluster"
	ReasonWaitingForCluster  = "WaitingForCluster"
	ReasonNotControlled      = "NotControlledByCluster"
	ReasonServiceRefused     = "ServiceRefused"
	ReasonAdminSecretInvalid = "AdminSecretInvalid"
	ReasonInvalidAdoption    = "InvalidAdoptAnnotation"
)

// ConditionProvisioned says whether the Secret opens the database, for these reasons or a [sqladmin.Reason].
const (
	ConditionProvisioned = "Provisioned"

	ReasonLoginWorks        = "LoginWorks"
	ReasonOwnerCanWrite     = "OwnerCanWrite"
	ReasonWaitingForSecret  = "WaitingForSecret"
	ReasonInvalidPassword   = "InvalidPassword"
	ReasonEngineChanged     = "EngineChanged"
	ReasonClusterHibernated = "ClusterHibernated"
)

// ConditionOptionsApplied is present, and false, while the database is not as the optional fields ask.
const (
	ConditionOptionsApplied = "OptionsApplied"

	ReasonExtensionNotAllowed = "ExtensionNotAllowed"
)

// ConditionLoginsReady is present, and false, while one of spec.logins does not work, or a former one is not dropped.
const ConditionLoginsReady = "LoginsReady"

// ReasonAdopting says that a Job is handing over the Secrets of an earlier Database of the same name.
const ReasonAdopting = "Adopting"

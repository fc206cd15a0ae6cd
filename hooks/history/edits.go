package history

// injected would start a section of its own in a configuration file, if a hook let a line break through.
const injected = "\n[injected]"

// validEdits are merged into a spec, by the parent's kind. One that is listed twice is drawn twice as often. OTHER
// stands for the name of the other CinderBackend.
var validEdits = map[string][]string{
	kindPooler:       validPoolerEdits,
	kindRole:         roleEdits,
	kindPublication:  publicationEdits,
	kindSubscription: subscriptionEdits,
	"Cluster": {
		`{"instances":1}`,
		`{"instances":2}`,
		`{"instances":3}`,
		`{"imageName":"postgres:17.1"}`,
		`{"deletionPolicy":"Delete"}`,
		`{"deletionPolicy":"Retain"}`,
		`{"storage":{"size":"3Gi"}}`,
		`{"storage":{"size":"1Gi"}}`,
		`{"storage":{"size":"1Gi","replace":true}}`,
		`{"storage":{"storageClass":"other","replace":true}}`,
		`{"walStorage":{"size":"1Gi"}}`,
		`{"enableSuperuserAccess":true}`,
		`{"enableSuperuserAccess":false}`,
		`{"primaryUpdateMethod":"switchover","imageName":"postgres:17.2"}`,
		`{"imageName":""}`,
		`{"nodeMaintenanceWindow":{"inProgress":true,"reusePVC":false}}`,
		`{"storage":{"storageClass":"standard"}}`,
		`{"walStorage":{"size":"1Gi","storageClass":"standard"}}`,
		`{"postgresql":{"parameters":{"app.text":"a\n[injected]"}}}`,
		`{"probes":{"readiness":{"type":"streaming","maximumLag":"1024Ki"}},"seccompProfile":{"type":"Unconfined"}}`,
		`{"podSecurityContext":{"supplementalGroups":[5]},"ephemeralVolumesSizeLimit":{"shm":"1024Mi"}}`,
		`{"managed":{"services":{"disabledDefaultServices":["ro"],"additional":[` +
			`{"selectorType":"rw","serviceTemplate":{"metadata":{"name":"outside"},"spec":{"type":"NodePort"}}}]}}}`,
		`{"managed":{"services":{"disabledDefaultServices":[],"additional":[` +
			`{"selectorType":"r","updateStrategy":"replace","serviceTemplate":{"metadata":{"name":"outside"}}}]}}}`,
	},
	"Backup": {
		`{"deletionPolicy":"Delete"}`,
		`{"deletionPolicy":"Retain"}`,
	},
	"ObjectStore": {
		`{"configuration":{"destinationPath":"s3://elsewhere/"}}`,
		`{"configuration":{"wal":{"compression":"zstd"}}}`,
		`{"retentionPolicy":"7d"}`,
		`{"instanceSidecarConfiguration":{"env":[{"name":"AWS_REGION","value":"eu-west-1"}]}}`,
	},
	"ScheduledBackup": {
		`{"suspend":true}`,
		`{"suspend":false}`,
		`{"schedule":"0 0 6,18 * * *"}`,
		`{"timeZone":"Asia/Kolkata"}`,
		`{"historyLimit":2}`,
		`{"backupOwnerReference":"self"}`,
		`{"backupOwnerReference":"none"}`,
		`{"method":"barmanObjectStore","deletionPolicy":"Retain"}`,
		`{"method":"volumeSnapshot","deletionPolicy":"Retain"}`,
		`{"method":"volumeSnapshot","deletionPolicy":"Delete"}`,
		`{"drill":{"schedule":"0 15 * * *"}}`,
		`{"drill":{"checks":[{"name":"a","sql":"SELECT true"}]}}`,
	},
	"Database": {
		`{"deletionPolicy":"Delete"}`,
		`{"deletionPolicy":"Delete"}`,
		`{"deletionPolicy":"Retain"}`,
		`{"connectionLimit":5}`,
		`{"logins":[{"name":"bi","access":"ReadOnly"}]}`,
		`{"logins":[{"name":"bi","access":"ReadWrite"},{"name":"etl","access":"ReadWrite"}]}`,
		`{"logins":[]}`,
	},
	"Cinder": {
		`{"openStackRelease":"2025.2","image":{"tag":"2025.2"}}`,
		`{"openStackRelease":"2025.2","image":{"tag":"2025.2"}}`,
		`{"openStackRelease":"2025.1","image":{"tag":"2025.1"}}`,
		`{"openStackRelease":"2026.1","image":{"tag":"2026.1"}}`,
		`{"openStackRelease":"2026.2","image":{"tag":"2026.2"}}`,
		`{"image":{"repository":"rebuilt"}}`,
		`{"api":{"deployment":{"replicas":2}}}`,
		`{"extraConfig":{"DEFAULT":{"quota_volumes":"20"}}}`,
	},
	"CinderBackend": {
		`{"nfs":{"mountOptions":"nfsvers=4.1"}}`,
		`{"volumeType":{"name":"gold"}}`,
		`{"drainTo":"OTHER"}`,
		`{"drainTo":"OTHER"}`,
		`{"drainTo":""}`,
		`{"migrationTargets":["OTHER"]}`,
	},
	"CinderBackupBackend": {`{"nfs":{"mountOptions":"nfsvers=4.1"}}`},
}

// restoreRequests each replace a Cluster's spec.restore. The last removes it.
var restoreRequests = []string{
	restoreToNoon,
	`{"recoveryTarget":{"targetTime":"2029-12-31T11:00:00Z"}}`,
	`{"backup":{"name":"uploaded"}}`,
	`{"backup":{"name":"cold"}}`,
	`null`,
}

const restoreToNoon = `{"recoveryTarget":{"targetTime":"2029-12-31T12:00:00Z"}}`

// invalidEdits are like validEdits, but the hooks must refuse each.
var invalidEdits = map[string][]string{
	kindPooler:       invalidPoolerEdits,
	kindRole:         invalidRoleEdits,
	kindPublication:  invalidPublicationEdits,
	kindSubscription: invalidSubscriptionEdits,
	"Cluster": {
		`{"instances":0}`,
		`{"storage":{"size":"1e1.5"}}`,
		`{"storage":{"size":"1e-999999999"}}`,
		`{"deletionPolicy":"delete"}`,
		`{"instance":1}`,
		`{"primaryLease":{"renewDeadlineSeconds":12}}`,
	},
	"Backup":      {`{"method":"copy"}`, `{"deletionPolicy":"delete"}`, `{"target":"x"}`},
	"ObjectStore": {`{"configuration":{"destinationPath":"backups"}}`, `{"retentionPolicy":"soon"}`},
	"ScheduledBackup": {
		`{"schedule":"0 0 30 2 *"}`,
		`{"timeZone":"Local"}`,
		`{"historyLimit":0}`,
		`{"drill":{"timeout":"soon"}}`,
	},
	"Database": {
		`{"connectionLimit":0}`,
		`{"deletionPolicy":"delete"}`,
		`{"user":"x"}`,
		`{"logins":[{"name":"bi","access":"readonly"}]}`,
	},
	"Cinder": {
		`{"openStackRelease":"next"}`,
		`{"extraConfig":{"DEFAULT":{"quota_volumes":"1\n[injected]"}}}`,
		`{"replicas":1}`,
	},
	"CinderBackend":       {`{"nfs":{"path":"relative"}}`, `{"size":1}`, `{"drainTo":"No_Name"}`},
	"CinderBackupBackend": {`{"type":"Tape"}`, `{"size":1}`},
}

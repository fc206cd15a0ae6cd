package contract

import "encoding/json"

// PoolerRole is the login of a Pooler's Pods. It has a certificate and no password, and reaches only the database
// postgres. It is named as CloudNativePG's, so a replica of such a cluster has it already.
const PoolerRole = "cnpg_pooler_pgbouncer"

// LookupFunction gives [PoolerRole] the hash of a user's password. statehook keeps it in pg_catalog. The query names no
// schema, and so finds CloudNativePG's in a replica of such a cluster. That one returns a null hash for a role without
// a password, and PgBouncer before 1.26.2 would let anyone in as that role.
const (
	LookupFunction = "user_search"
	LookupQuery    = "SELECT usename, passwd FROM " + LookupFunction + "($1) WHERE passwd IS NOT NULL"
)

// PoolerPlan says what the Cluster's Poolers need of its instances.
type PoolerPlan struct {
	// Exist is set while the Cluster has a Pooler. [PoolerRole] can then log in. It needs [Pooling].
	Exist bool `json:"exist,omitempty"`
}

// PoolerMetricsPort is a port of a Pooler's Pod, beside [PostgresPort] and [StatusPort].
const PoolerMetricsPort = 9127

// The environment of a Pooler's manager, beside [EnvPodName] and [EnvNamespace].
const (
	EnvPooler = "STATEHOOK_POOLER"
	// EnvStartParameters holds, as JSON, the parameters that PgBouncer reads only when it starts. It may be unset.
	EnvStartParameters = "STATEHOOK_START_PARAMETERS"
	// EnvGracePeriod is the Pod's terminationGracePeriodSeconds.
	EnvGracePeriod = "STATEHOOK_GRACE_PERIOD"
)

// PoolerInputName is the Secret with the files of a Pooler's Pods. They mount it at [InputMount], and also watch it.
func PoolerInputName(pooler string) string { return pooler + "-pooler-input" }

// The files of a Pooler's Pods. [CertFile] and [KeyFile] are what PgBouncer shows its clients, [CAFile] checks
// those, and [ServerCAFile] checks PostgreSQL.
const (
	// PoolerSettingsFile is a [PoolerSettings], as JSON.
	PoolerSettingsFile = "settings.json"
	// PoolerCertFile and PoolerKeyFile are the client certificate of [PoolerRole]. They may be absent.
	PoolerCertFile = "pooler.crt"
	PoolerKeyFile  = "pooler.key"
	// LookupCertFile and LookupKeyFile are what PgBouncer shows PostgreSQL. They may be absent.
	LookupCertFile = "lookup.crt"
	LookupKeyFile  = "lookup.key"
	// LookupPasswordFile is the password of [PoolerSettings.LookupUser], if that has one.
	LookupPasswordFile = "lookup-password"
)

// PoolerSettings are what a reload applies.
type PoolerSettings struct {
	// Host is the Cluster's Service, and Type is the Pooler's spec.type.
	Host string `json:"host"`
	Type string `json:"type"`
	// PoolMode, Parameters, HBA and Paused are those of spec.pgbouncer.
	PoolMode   string            `json:"poolMode"`
	Parameters map[string]string `json:"parameters,omitempty"`
	HBA        []string          `json:"pg_hba,omitempty"`
	Paused     bool              `json:"paused,omitempty"`
	// LookupUser runs LookupQuery for each client that logs in.
	LookupUser  string `json:"lookupUser"`
	LookupQuery string `json:"lookupQuery"`
	// MetricsTLS serves the metrics over HTTPS.
	MetricsTLS bool `json:"metricsTLS,omitempty"`
}

// PoolerReportsName is the ConfigMap on which a Pooler's Pods report. They cannot annotate themselves: their names are
// not known beforehand, so their Role would have to cover every Pod of the namespace.
func PoolerReportsName(pooler string) string { return pooler + "-pooler-reports" }

// PoolerReportPrefix and a Pod's name make the annotation that holds its [PoolerReport].
const PoolerReportPrefix = "reports.statehook.dev/"

// PoolerReport is what the manager in a Pooler's Pod says. It stays the same while nothing happens.
type PoolerReport struct {
	// Applied is the [Input.Hash] that it last acted on.
	Applied string `json:"applied,omitempty"`
	// Refusal says why PgBouncer does not run with that input.
	Refusal string `json:"refusal,omitempty"`
	// LoginProblem says why PgBouncer cannot look a password up.
	LoginProblem string `json:"loginProblem,omitempty"`
	// LoginsWork is set once it has looked one up with that input, and until there is a LoginProblem.
	LoginsWork bool `json:"loginsWork,omitempty"`
}

// String returns the annotation's value.
func (r PoolerReport) String() string {
	encoded, _ := json.Marshal(r)
	return string(encoded)
}

// ReadPoolerReport takes the ConfigMap's annotations. It returns an empty report for a Pod that has none.
func ReadPoolerReport(annotations map[string]string, pod string) PoolerReport {
	var report PoolerReport
	_ = json.Unmarshal([]byte(annotations[PoolerReportPrefix+pod]), &report)
	return report
}

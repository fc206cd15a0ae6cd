package v1alpha1

import (
	"maps"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/internal/valid"
)

// The values of [PgBouncer.PoolMode].
const (
	PoolModeSession     = "session"
	PoolModeTransaction = "transaction"
)

// PgBouncer has the settings of PgBouncer itself. A change is reloaded, unless the field says otherwise.
type PgBouncer struct {
	// PoolMode says for how long a client keeps a connection to PostgreSQL: for its session, or for one transaction.
	// +kubebuilder:default=session
	// +kubebuilder:validation:Enum=session;transaction
	// +optional
	PoolMode string `json:"poolMode,omitempty"`
	// Parameters are settings of pgbouncer.ini. A change of disable_pqexec, listen_backlog, pkt_buf or
	// track_extra_parameters replaces the Pods.
	// +optional
	Parameters map[string]string `json:"parameters,omitempty"`
	// PgHBA holds rules that say which clients may log in. They come before the rule that asks everyone for a password.
	// +optional
	PgHBA []string `json:"pg_hba,omitempty"`
	// Paused lets running transactions finish, and then keeps all clients waiting.
	// +optional
	Paused bool `json:"paused,omitempty"`
	// AuthQuery takes the place of statehook's query for a user's password. It needs authQuerySecret or
	// serverTLSSecret, and runs in the database postgres.
	// +optional
	AuthQuery string `json:"authQuery,omitempty"`
	// AuthQuerySecret has the login that runs authQuery: username and password, or tls.crt and tls.key.
	// +optional
	AuthQuerySecret *api.LocalRef `json:"authQuerySecret,omitempty"`
	// ServerTLSSecret has the certificate that PgBouncer shows PostgreSQL, as tls.crt and tls.key. Without
	// authQuerySecret, its common name is the role that looks passwords up.
	// +optional
	ServerTLSSecret *api.LocalRef `json:"serverTLSSecret,omitempty"`
	// ServerCASecret has, as ca.crt, the authority by which PgBouncer checks PostgreSQL. The default is the Cluster's.
	// +optional
	ServerCASecret *api.LocalRef `json:"serverCASecret,omitempty"`
	// ClientTLSSecret has the certificate that PgBouncer shows its clients, as tls.crt and tls.key. By default, the
	// Cluster issues one for the Pooler's names.
	// +optional
	ClientTLSSecret *api.LocalRef `json:"clientTLSSecret,omitempty"`
	// ClientCASecret has, as ca.crt, the authority by which PgBouncer checks its clients' certificates. The default is
	// the Cluster's.
	// +optional
	ClientCASecret *api.LocalRef `json:"clientCASecret,omitempty"`
	// Image is a container image with PgBouncer 1.19 or later. A change replaces the Pods. Without it, a Pooler keeps
	// the default image that it started with.
	// +optional
	Image string `json:"image,omitempty"`
	// ImageCatalogRef takes the image from the componentImages of a catalog. It excludes image.
	// +optional
	ImageCatalogRef *ComponentImageRef `json:"imageCatalogRef,omitempty"`
}

// ComponentImageRef names an entry of a catalog's componentImages.
type ComponentImageRef struct {
	// APIGroup may be left out. Both values mean statehook's own catalogs, and never CloudNativePG's.
	// +kubebuilder:validation:Enum=statehook.dev;postgresql.cnpg.io
	// +optional
	APIGroup string `json:"apiGroup,omitempty"`
	// Kind is that of the catalog. An ImageCatalog must be in the Pooler's namespace.
	// +kubebuilder:validation:Enum=ImageCatalog;ClusterImageCatalog
	Kind string `json:"kind"`
	// Name is that of the catalog.
	Name string `json:"name"`
	// Key is that of the entry.
	Key string `json:"key"`
}

// startParameters are those that PgBouncer reads only when it starts.
var startParameters = []string{"disable_pqexec", "listen_backlog", "pkt_buf", "track_extra_parameters"}

// reloadedParameters are the others that users may set. The rest name files, users or ports, and are statehook's.
var reloadedParameters = []string{
	"application_name_add_host", "auth_type", "autodb_idle_timeout", "cancel_wait_timeout", "client_idle_timeout",
	"client_login_timeout", "client_tls_ciphers", "client_tls_protocols", "client_tls_sslmode", "client_tls13_ciphers",
	"default_pool_size", "dns_max_ttl", "dns_nxdomain_ttl", "idle_transaction_timeout", "ignore_startup_parameters",
	"log_connections", "log_disconnections", "log_pooler_errors", "log_stats", "max_client_conn", "max_db_connections",
	"max_packet_size", "max_prepared_statements", "max_user_connections", "min_pool_size", "query_timeout",
	"query_wait_timeout", "reserve_pool_size", "reserve_pool_timeout", "sbuf_loopcnt", "server_check_delay",
	"server_check_query", "server_connect_timeout", "server_fast_close", "server_idle_timeout", "server_lifetime",
	"server_login_retry", "server_reset_query", "server_reset_query_always", "server_round_robin",
	"server_tls_ciphers", "server_tls_protocols", "server_tls_sslmode", "server_tls13_ciphers", "stats_period",
	"suspend_timeout", "tcp_defer_accept", "tcp_keepalive", "tcp_keepcnt", "tcp_keepidle", "tcp_keepintvl",
	"tcp_socket_buffer", "tcp_user_timeout", "verbose",
}

// SplitParameters tells the parameters that need a new Pod from those that a reload applies.
func (b *PgBouncer) SplitParameters() (atStart, reloaded map[string]string) {
	atStart, reloaded = map[string]string{}, map[string]string{}
	for name, value := range b.Parameters {
		if slices.Contains(startParameters, name) {
			atStart[name] = value
		} else {
			reloaded[name] = value
		}
	}
	return atStart, reloaded
}

func (b *PgBouncer) validate(path *field.Path) field.ErrorList {
	hasOwnLogin := b.AuthQuerySecret != nil || b.ServerTLSSecret != nil
	return slices.Concat(
		valid.OneOf(path.Child("poolMode"), b.PoolMode, PoolModeSession, PoolModeTransaction),
		b.validateParameters(path.Child("parameters")),
		valid.Each(path.Child("pg_hba"), b.PgHBA, validatePoolerRule),
		// A block of YAML ends with a line break.
		valid.OneLine(path.Child("authQuery"), strings.TrimSpace(b.AuthQuery)),
		valid.If(b.AuthQuery == "" || hasOwnLogin, path.Child("authQuery"), valid.Omitted,
			"needs authQuerySecret or serverTLSSecret, with the login that runs it"),
		valid.If(b.AuthQuery != "" || b.AuthQuerySecret == nil, path.Child("authQuerySecret"), valid.Omitted,
			"needs authQuery"),
		valid.Ref(path.Child("authQuerySecret"), b.AuthQuerySecret),
		valid.Ref(path.Child("serverTLSSecret"), b.ServerTLSSecret),
		valid.Ref(path.Child("serverCASecret"), b.ServerCASecret),
		valid.Ref(path.Child("clientTLSSecret"), b.ClientTLSSecret),
		valid.Ref(path.Child("clientCASecret"), b.ClientCASecret),
		b.validateImage(path))
}

func (b *PgBouncer) validateParameters(path *field.Path) (errs field.ErrorList) {
	for _, name := range slices.Sorted(maps.Keys(b.Parameters)) {
		isAllowed := slices.Contains(startParameters, name) || slices.Contains(reloadedParameters, name)
		errs = slices.Concat(errs,
			valid.If(isAllowed, path.Key(name), valid.Omitted, "is no parameter of PgBouncer's that a Pooler may set"),
			valid.OneLine(path.Key(name), strings.TrimSpace(b.Parameters[name])))
	}
	authType := b.Parameters["auth_type"]
	// PgBouncer before 1.25.1 would run the lookup, which names no schema, with the search_path of any client.
	tracksSearchPath := strings.Contains(strings.ToLower(b.Parameters["track_extra_parameters"]), "search_path")
	modes := []string{"disable", "allow", "prefer", "require", "verify-ca", "verify-full"}
	return slices.Concat(errs,
		valid.If(!tracksSearchPath || b.AuthQuery != "", path.Key("track_extra_parameters"), valid.Omitted,
			"may have search_path only beside an authQuery that names its schemas"),
		valid.EmptyOrOneOf(path.Key("auth_type"), authType, "hba", "md5", "scram-sha-256", "plain", "cert", "trust"),
		valid.If(authType == "" || authType == "hba" || len(b.PgHBA) == 0, path.Key("auth_type"), authType,
			"must be hba beside pg_hba"),
		valid.EmptyOrOneOf(path.Key("client_tls_sslmode"), b.Parameters["client_tls_sslmode"], modes...),
		valid.EmptyOrOneOf(path.Key("server_tls_sslmode"), b.Parameters["server_tls_sslmode"], modes...))
}

// ruleField is a comment, or a field of a rule. That may have quotes, and goes on after a comma.
var ruleField = regexp.MustCompile(`#.*|(?:"[^"]*"|,\s*|[^\s"#,])+`)

// PoolerRuleFields splits a line of pg_hba. A comment has none.
func PoolerRuleFields(rule string) []string {
	return slices.DeleteFunc(ruleField.FindAllString(rule, -1), func(text string) bool { return text[0] == '#' })
}

// validatePoolerRule finds what PgBouncer does not understand. It would skip such a rule, even one that rejects.
func validatePoolerRule(path *field.Path, rule string) field.ErrorList {
	if errs := valid.OneLine(path, strings.TrimSpace(rule)); errs != nil {
		return errs
	}
	fields := PoolerRuleFields(rule)
	if len(fields) == 0 {
		return nil
	}
	const withAddress, withMask = 5, 6
	hasAddress := len(fields) == withAddress && (fields[3] == "all" || isRange(fields[3]))
	hasMask := len(fields) == withMask && isAddress(fields[3]) && isAddress(fields[4])
	if !hasAddress && !hasMask {
		return valid.Invalid(path, rule,
			"must have a type, a database, a user, a range of addresses such as 10.0.0.0/8, and a method")
	}
	return slices.Concat(
		valid.OneOf(path, fields[0], "host", "hostssl", "hostnossl"),
		valid.If(!strings.ContainsAny(fields[2][:1], "+/"), path, rule, "PgBouncer knows no groups or patterns"),
		valid.OneOf(path, fields[len(fields)-1], "md5", "scram-sha-256", "password", "cert", "trust", "reject"))
}

func isRange(text string) bool {
	_, err := netip.ParsePrefix(text)
	return err == nil
}

func isAddress(text string) bool {
	_, err := netip.ParseAddr(text)
	return err == nil
}

func (b *PgBouncer) validateImage(path *field.Path) (errs field.ErrorList) {
	if b.Image != "" {
		errs = requireImage(path.Child("image"), b.Image)
	}
	ref := b.ImageCatalogRef
	if ref == nil {
		return errs
	}
	path = path.Child("imageCatalogRef")
	return slices.Concat(errs,
		valid.If(b.Image == "", path, valid.Omitted, "excludes image"),
		validateCatalogRef(path, ref.APIGroup, ref.Kind, ref.Name),
		valid.Required(path.Child("key"), ref.Key, validation.IsDNS1123Label))
}

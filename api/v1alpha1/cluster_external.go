package v1alpha1

import (
	"maps"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/statehook/statehook/api/internal/valid"
)

// ExternalCluster is another PostgreSQL server, or its archive, that a Cluster can take its data from.
type ExternalCluster struct {
	// Name is how spec.bootstrap and spec.replica refer to this entry. It is also the default of
	// barmanObjectStore.serverName.
	Name string `json:"name"`
	// ConnectionParameters say how to connect to the server. They are libpq's parameters, such as host, user, dbname
	// and sslmode. A password is refused here.
	// +optional
	ConnectionParameters map[string]string `json:"connectionParameters,omitempty"`
	// Password names the key of a Secret that holds the user's password.
	// +optional
	Password *KeyRef `json:"password,omitempty"`
	// SSLCert names the key of a Secret that holds the client certificate to log in with.
	// +optional
	SSLCert *KeyRef `json:"sslCert,omitempty"`
	// SSLKey names the key of a Secret that holds the private key of the client certificate.
	// +optional
	SSLKey *KeyRef `json:"sslKey,omitempty"`
	// SSLRootCert names the key of a Secret that holds the CA certificate to verify the server with.
	// +optional
	SSLRootCert *KeyRef `json:"sslRootCert,omitempty"`
	// BarmanObjectStore is the server's archive of WAL and base backups, which a recovery or a replica
	// cluster reads.
	// +optional
	BarmanObjectStore *ObjectStore `json:"barmanObjectStore,omitempty"`
	// Plugin names an ObjectStore as the server's archive, in place of barmanObjectStore.
	// +optional
	Plugin *Plugin `json:"plugin,omitempty"`
}

func (e *ExternalCluster) hasArchive() bool {
	return e.BarmanObjectStore != nil || e.Plugin.IsEnabled()
}

// ExternalCluster returns the entry of that name, or nil.
func (s *ClusterSpec) ExternalCluster(name string) *ExternalCluster {
	for i := range s.ExternalClusters {
		if s.ExternalClusters[i].Name == name {
			return &s.ExternalClusters[i]
		}
	}
	return nil
}

func validateExternalClusters(clusters []ExternalCluster, path *field.Path) (errs field.ErrorList) {
	seen := map[string]bool{}
	for i, external := range clusters {
		errs = append(errs, external.validate(path.Index(i), seen[external.Name])...)
		seen[external.Name] = true
	}
	return errs
}

var connectionKeyPattern = regexp.MustCompile(`^[a-z_]+$`)

func (e *ExternalCluster) validate(path *field.Path, nameIsTaken bool) field.ErrorList {
	errs := slices.Concat(
		valid.If(serverNamePattern.MatchString(e.Name) && !nameIsTaken,
			path.Child("name"), e.Name, "must be unique, and letters, digits and _.-"),
		valid.If(len(e.ConnectionParameters) > 0 || e.BarmanObjectStore != nil || e.Plugin != nil,
			path, valid.Omitted, "needs connectionParameters or barmanObjectStore, or a plugin"),
		valid.If(e.BarmanObjectStore == nil || !e.Plugin.IsEnabled(),
			path.Child("plugin"), valid.Omitted, "excludes barmanObjectStore"),
		e.Plugin.validate(path.Child("plugin")),
		e.BarmanObjectStore.ValidateAt(path.Child("barmanObjectStore")))
	for _, key := range slices.Sorted(maps.Keys(e.ConnectionParameters)) {
		isPassword := key == "password" || key == "sslpassword"
		if isPassword || !connectionKeyPattern.MatchString(key) {
			errs = append(errs, field.Invalid(path.Child("connectionParameters").Key(key), valid.Omitted,
				"must be a parameter of libpq other than a password, which belongs in a Secret"))
		}
	}
	return errs
}

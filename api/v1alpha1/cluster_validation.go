package v1alpha1

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/statehook/statehook/api"
)

const (
	maxClusterName     = 50
	oldestMajorVersion = 13
	maxPostgresName    = 63
)

var (
	tablespaceName = regexp.MustCompile(`^[a-zA-Z_][a-zA-Z0-9_$]*$`)
	parameterName  = regexp.MustCompile(`^[a-zA-Z_][a-zA-Z0-9_]*(\.[a-zA-Z_][a-zA-Z0-9_]*)?$`)

	// The manager relies on its own values for these.
	managedParameters = []string{
		"archive_command", "archive_library", "archive_mode", "config_file", "data_directory", "external_pid_file",
		"hba_file", "hot_standby", "ident_file", "include", "include_dir", "include_if_exists", "listen_addresses",
		"log_destination", "log_directory", "log_filename", "log_line_prefix", "logging_collector", "port",
		"primary_conninfo", "primary_slot_name", "restore_command", "ssl", "ssl_ca_file", "ssl_cert_file", "ssl_key_file",
		"synchronous_standby_names", "unix_socket_directories",
	}
)

// Validate implements [api.Parent].
func (c *Cluster) Validate() field.ErrorList {
	var errs field.ErrorList
	// kube-system is the second owner of retained volumes, and Metacontroller tells owners apart by name.
	if len(c.Name) > maxClusterName || len(validation.IsDNS1035Label(c.Name)) > 0 || c.Name == metav1.NamespaceSystem {
		errs = append(errs, field.Invalid(field.NewPath("metadata", "name"), c.Name,
			"must be at most 50 lowercase letters, digits and dashes, start with a letter, and not be kube-system"))
	}
	spec, path := &c.Spec, field.NewPath("spec")
	if *spec.Instances != 1 {
		errs = append(errs, field.Invalid(path.Child("instances"), *spec.Instances, "only 1 is supported"))
	}
	if *spec.PostgresUID < 1 {
		errs = append(errs, field.Invalid(path.Child("postgresUID"), *spec.PostgresUID, "must be positive"))
	}
	if *spec.PostgresGID < 1 {
		errs = append(errs, field.Invalid(path.Child("postgresGID"), *spec.PostgresGID, "must be positive"))
	}
	if spec.WalStorage != nil {
		errs = append(errs, spec.WalStorage.validate(path.Child("walStorage"))...)
	}
	return slices.Concat(errs,
		spec.validateImage(path),
		spec.Storage.validate(path.Child("storage")),
		validateTablespaces(spec.Tablespaces, path.Child("tablespaces")),
		spec.Bootstrap.InitDB.validate(path.Child("bootstrap", "initdb")),
		spec.PostgreSQL.validate(path.Child("postgresql")),
		api.ValidateResources(spec.Resources, path.Child("resources")),
		spec.DeletionPolicy.Validate(path.Child("deletionPolicy")))
}

// ValidateChange names what differs from an earlier spec, but cannot change under existing data.
func (s *ClusterSpec) ValidateChange(earlier *ClusterSpec) field.ErrorList {
	var errs field.ErrorList
	forbid := func(changed bool, path *field.Path, format string, args ...any) {
		if changed {
			errs = append(errs, field.Forbidden(path, fmt.Sprintf(format, args...)))
		}
	}
	path := field.NewPath("spec")
	forbid(s.MajorVersion() != earlier.MajorVersion(), path.Child("imageName"), "the data is of PostgreSQL %d, and the major version cannot change", earlier.MajorVersion())
	forbid(*s.PostgresUID != *earlier.PostgresUID, path.Child("postgresUID"), "cannot change from %d", *earlier.PostgresUID)
	forbid(*s.PostgresGID != *earlier.PostgresGID, path.Child("postgresGID"), "cannot change from %d", *earlier.PostgresGID)
	forbid(s.WalStorage == nil && earlier.WalStorage != nil, path.Child("walStorage"), "cannot be removed")
	for _, tablespace := range earlier.Tablespaces {
		kept := slices.ContainsFunc(s.Tablespaces, func(t Tablespace) bool { return t.Name == tablespace.Name })
		forbid(!kept, path.Child("tablespaces"), "%s cannot be removed", tablespace.Name)
	}
	now, then := s.Bootstrap.InitDB, earlier.Bootstrap.InitDB
	forbid(now.Database != then.Database, path.Child("bootstrap", "initdb", "database"), "cannot change from %q", then.Database)
	forbid(now.Owner != then.Owner, path.Child("bootstrap", "initdb", "owner"), "cannot change from %q", then.Owner)
	return errs
}

func (s *ClusterSpec) validateImage(path *field.Path) field.ErrorList {
	var errs field.ErrorList
	if s.ImageName == "" {
		errs = append(errs, field.Required(path.Child("imageName"), "name a PostgreSQL image"))
	} else if s.MajorVersion() < oldestMajorVersion {
		errs = append(errs, field.Invalid(path.Child("imageName"), s.ImageName, "the tag must start with the PostgreSQL version, 13 or later"))
	}
	policies := []corev1.PullPolicy{corev1.PullAlways, corev1.PullIfNotPresent, corev1.PullNever}
	if s.ImagePullPolicy != "" && !slices.Contains(policies, s.ImagePullPolicy) {
		errs = append(errs, field.NotSupported(path.Child("imagePullPolicy"), s.ImagePullPolicy, policies))
	}
	return errs
}

func (s *Storage) validate(path *field.Path) field.ErrorList {
	switch {
	case s.Size == nil:
		return field.ErrorList{field.Required(path.Child("size"), "give a size, such as 10Gi")}
	case s.Size.Sign() <= 0:
		return field.ErrorList{field.Invalid(path.Child("size"), s.Size.String(), "must be positive")}
	case s.StorageClass != nil && *s.StorageClass != "" && len(validation.IsDNS1123Subdomain(*s.StorageClass)) > 0:
		return field.ErrorList{field.Invalid(path.Child("storageClass"), *s.StorageClass, "is not the name of a StorageClass")}
	}
	return nil
}

func validateTablespaces(tablespaces []Tablespace, path *field.Path) field.ErrorList {
	var errs field.ErrorList
	seen := map[string]bool{}
	for i, tablespace := range tablespaces {
		name, volume := path.Index(i).Child("name"), tablespace.VolumeName()
		switch {
		case !tablespaceName.MatchString(tablespace.Name) || strings.HasPrefix(strings.ToLower(tablespace.Name), "pg_"):
			errs = append(errs, field.Invalid(name, tablespace.Name, "must be letters, digits, _ and $, and start with neither a digit nor pg_"))
		case len(validation.IsDNS1123Label(volume)) > 0:
			errs = append(errs, field.Invalid(name, tablespace.Name, "must be at most 59 characters and end in a letter or digit, because it names a volume"))
		case seen[volume]:
			errs = append(errs, field.Invalid(name, tablespace.Name, "shares the volume name "+volume+" with another tablespace"))
		}
		seen[volume] = true
		errs = append(errs, tablespace.Storage.validate(path.Index(i).Child("storage"))...)
	}
	return errs
}

func (i *InitDB) validate(path *field.Path) field.ErrorList {
	var errs field.ErrorList
	check := func(key, name string, reserved bool) {
		if len(name) > maxPostgresName || strings.ContainsAny(name, "\x00\r\n") {
			errs = append(errs, field.Invalid(path.Child(key), name, "must be one line of at most 63 bytes"))
		} else if reserved {
			errs = append(errs, field.Invalid(path.Child(key), name, "is reserved"))
		}
	}
	check("database", i.Database, slices.Contains([]string{"postgres", "template0", "template1"}, i.Database))
	check("owner", i.Owner, slices.Contains([]string{"postgres", "public", "none", "streaming_replica"}, i.Owner) || strings.HasPrefix(i.Owner, "pg_"))
	return errs
}

func (p *PostgreSQL) validate(path *field.Path) field.ErrorList {
	var errs field.ErrorList
	for _, name := range slices.Sorted(maps.Keys(p.Parameters)) {
		key := path.Child("parameters").Key(name)
		switch {
		case !parameterName.MatchString(name):
			errs = append(errs, field.Invalid(key, name, "is not the name of a parameter"))
		case slices.Contains(managedParameters, strings.ToLower(name)):
			errs = append(errs, field.Forbidden(key, "statehook sets this parameter"))
		case strings.ContainsRune(p.Parameters[name], 0):
			errs = append(errs, field.Invalid(key, field.OmitValueType{}, "must hold no NUL"))
		}
	}
	for i, line := range p.PgHBA {
		// A final backslash would join the line to the next one.
		if strings.ContainsAny(line, "\x00\r\n") || strings.HasSuffix(line, `\`) {
			errs = append(errs, field.Invalid(path.Child("pg_hba").Index(i), field.OmitValueType{}, "must be one line"))
		}
	}
	return errs
}

package v1alpha1

import (
	"maps"
	"math/bits"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/statehook/statehook/api/internal/valid"
)

func (s *ClusterSpec) validateBootstrap(path *field.Path) field.ErrorList {
	b := &s.Bootstrap
	if valid.Count(b.InitDB != nil, b.Recovery != nil, b.PgBaseBackup != nil) > 1 {
		return valid.Invalid(path, valid.Omitted, "may have only one of initdb, recovery and pg_basebackup")
	}
	application, method := b.Application()
	path = path.Child(method)
	errs := application.validate(path)
	switch {
	case b.Recovery != nil:
		return append(errs, s.validateRecovery(path)...)
	case b.PgBaseBackup != nil:
		return append(errs, s.validateServerSource(b.PgBaseBackup.Source, path.Child("source"))...)
	case b.InitDB.Import != nil:
		source := b.InitDB.Import.Source.ExternalCluster
		errs = slices.Concat(errs,
			b.InitDB.Import.validate(path.Child("import")),
			s.validateServerSource(source, path.Child("import", "source", "externalCluster")))
	}
	return append(errs, b.InitDB.validateOptions(path)...)
}

func (a *Application) validate(path *field.Path) field.ErrorList {
	reservedDatabase := a.Database == "template0" || a.Database == "template1"
	reservedOwner := slices.Contains([]string{"public", "none", "streaming_replica"}, a.Owner) ||
		strings.HasPrefix(a.Owner, "pg_")
	return slices.Concat(
		validateSQLName(path.Child("database"), a.Database),
		valid.If(!reservedDatabase, path.Child("database"), a.Database, "is reserved"),
		validateSQLName(path.Child("owner"), a.Owner),
		valid.If(!reservedOwner, path.Child("owner"), a.Owner, "is reserved"))
}

// validateServerSource requires the name of an external cluster that can be connected to.
func (s *ClusterSpec) validateServerSource(name string, path *field.Path) field.ErrorList {
	source := s.ExternalCluster(name)
	return valid.If(source != nil && len(source.ConnectionParameters) > 0,
		path, name, "must name an entry of spec.externalClusters that has connectionParameters")
}

func (i *InitDB) validateOptions(path *field.Path) field.ErrorList {
	usesICU := i.LocaleProvider == "icu"
	size := i.WalSegmentSize
	sizeFits := size == 0 || (size > 0 && size <= 1024 && bits.OnesCount32(uint32(size)) == 1)
	return slices.Concat(
		valid.EmptyOrOneOf(path.Child("localeProvider"), i.LocaleProvider, "libc", "icu", "builtin"),
		valid.If(i.ICULocale == "" || usesICU, path.Child("icuLocale"), i.ICULocale, "needs localeProvider: icu"),
		valid.If(i.ICURules == "" || usesICU, path.Child("icuRules"), i.ICURules, "needs localeProvider: icu"),
		valid.If(i.BuiltinLocale == "" || i.LocaleProvider == "builtin",
			path.Child("builtinLocale"), i.BuiltinLocale, "needs localeProvider: builtin"),
		valid.If(sizeFits, path.Child("walSegmentSize"), size, "must be a power of two from 1 to 1024"))
}

func (i *Import) validate(path *field.Path) field.ErrorList {
	return slices.Concat(i.validateType(path), i.validateOptions(path))
}

func (i *Import) validateType(path *field.Path) field.ErrorList {
	switch i.Type {
	case ImportMicroservice:
		return slices.Concat(
			valid.If(len(i.Databases) == 1 && i.Databases[0] != "*",
				path.Child("databases"), i.Databases, "must name exactly one database"),
			valid.If(len(i.Roles) == 0, path.Child("roles"), i.Roles, "are for the type monolith"))
	case ImportMonolith:
		return slices.Concat(
			valid.If(len(i.Databases) > 0 && !mixesStarAndNames(i.Databases),
				path.Child("databases"), i.Databases, "must be names, or a lone *"),
			valid.If(!mixesStarAndNames(i.Roles), path.Child("roles"), i.Roles, "must be names, or a lone *"),
			valid.If(len(i.PostImportApplicationSQL) == 0,
				path.Child("postImportApplicationSQL"), valid.Omitted, "is for the type microservice"))
	}
	return valid.OneOf(path.Child("type"), i.Type, ImportMicroservice, ImportMonolith)
}

func mixesStarAndNames(names []string) bool { return len(names) > 1 && slices.Contains(names, "*") }

func (s *ClusterSpec) validateRecovery(path *field.Path) field.ErrorList {
	r := s.Bootstrap.Recovery
	source := s.ExternalCluster(r.Source)
	sourceHasArchive := source != nil && source.hasArchive()
	hasSourceOrSnapshots := r.Source != "" || r.VolumeSnapshots != nil
	return slices.Concat(
		valid.Ref(path.Child("backup"), r.Backup),
		valid.If(r.Backup != nil || hasSourceOrSnapshots,
			path, valid.Omitted, "needs backup, source or volumeSnapshots"),
		valid.If(r.Backup == nil || !hasSourceOrSnapshots,
			path.Child("backup"), valid.Omitted, "excludes source and volumeSnapshots"),
		valid.If(r.Source == "" || sourceHasArchive, path.Child("source"), r.Source,
			"must name an entry of spec.externalClusters that has barmanObjectStore, or an enabled plugin"),
		s.validateSnapshotSources(r.VolumeSnapshots, path.Child("volumeSnapshots")),
		r.validateTarget(path.Child("recoveryTarget")))
}

// validateSnapshotSources also checks that the spec has a volume for each snapshot.
func (s *ClusterSpec) validateSnapshotSources(sources *SnapshotSources, path *field.Path) field.ErrorList {
	if sources == nil {
		return nil
	}
	errs := validateSnapshotRef(sources.Storage, path.Child("storage"))
	if sources.WalStorage != nil {
		errs = slices.Concat(errs,
			validateSnapshotRef(*sources.WalStorage, path.Child("walStorage")),
			valid.If(s.WalStorage != nil, path.Child("walStorage"), valid.Omitted, "needs spec.walStorage"))
	}
	declared := s.tablespaceNames()
	for _, name := range slices.Sorted(maps.Keys(sources.TablespaceStorage)) {
		key := path.Child("tablespaceStorage").Key(name)
		errs = append(errs, validateSnapshotRef(sources.TablespaceStorage[name], key)...)
		errs = append(errs, valid.If(declared[name], key, name, "is not in spec.tablespaces")...)
	}
	return errs
}

func validateSnapshotRef(ref corev1.TypedLocalObjectReference, path *field.Path) field.ErrorList {
	isSnapshot := ref.Kind == "VolumeSnapshot" && ptr.Deref(ref.APIGroup, "") == SnapshotGroup
	return slices.Concat(
		valid.Name(path.Child("name"), ref.Name),
		valid.If(isSnapshot, path.Child("kind"), ref.Kind, "must be VolumeSnapshot, with the apiGroup "+SnapshotGroup))
}

// These also match a value that is not set.
var (
	lsnPattern      = regexp.MustCompile(`^([0-9A-Fa-f]{1,8}/[0-9A-Fa-f]{1,8})?$`)
	timelinePattern = regexp.MustCompile(`^(latest|[1-9][0-9]{0,8})?$`)
	backupIDPattern = regexp.MustCompile(`^([0-9A-Za-z][0-9A-Za-z_.-]*)?$`)
)

func (r *Recovery) validateTarget(path *field.Path) field.ErrorList {
	t := r.RecoveryTarget
	if t == nil {
		return nil
	}
	targets := valid.Count(t.TargetTime != "", t.TargetLSN != "", t.TargetXID != "", t.TargetName != "",
		t.TargetImmediate)
	_, isTime := t.Time()
	_, xidErr := strconv.ParseUint(t.TargetXID, 10, 32)

	// The base backup comes from the archive's list, unless a Backup or snapshots are named. Only a time or an LSN can
	// be compared with that list to find the backup that ends before it.
	picksFromArchive := r.Backup == nil && r.VolumeSnapshots == nil
	needsBackupID := picksFromArchive && (t.TargetXID != "" || t.TargetName != "" || t.TargetImmediate)

	return slices.Concat(
		valid.If(targets <= 1, path, valid.Omitted,
			"may have only one of targetTime, targetLSN, targetXID, targetName and targetImmediate"),
		valid.If(r.VolumeSnapshots == nil || r.Source != "",
			path, valid.Omitted, "needs a source, whose WAL is replayed"),
		valid.If(t.TargetTime == "" || isTime,
			path.Child("targetTime"), t.TargetTime, "must be a time with its zone, such as 2030-01-02T03:04:05Z"),
		valid.If(lsnPattern.MatchString(t.TargetLSN), path.Child("targetLSN"), t.TargetLSN, "must be like 0/3000060"),
		valid.If(t.TargetXID == "" || xidErr == nil, path.Child("targetXID"), t.TargetXID, "must be a 32-bit number"),
		validateSQLName(path.Child("targetName"), t.TargetName),
		valid.If(timelinePattern.MatchString(t.TargetTLI),
			path.Child("targetTLI"), t.TargetTLI, "must be latest or a positive number"),
		valid.If(backupIDPattern.MatchString(t.BackupID), path.Child("backupID"), t.BackupID, "is no backup's ID"),
		valid.If(t.BackupID == "" || picksFromArchive,
			path.Child("backupID"), t.BackupID, "excludes backup and volumeSnapshots"),
		valid.If(t.BackupID != "" || !needsBackupID,
			path.Child("backupID"), "", "is needed for targetXID, targetName and targetImmediate"))
}

// timeLayouts write the zone as +01:00, +01 and +0100.
var timeLayouts = []string{"2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05Z07", "2006-01-02 15:04:05Z0700"}

// Time reads TargetTime, as RFC 3339 or PostgreSQL writes it. It refuses a time without a zone, which would be a guess.
func (t *RecoveryTarget) Time() (time.Time, bool) {
	text := strings.Replace(t.TargetTime, "T", " ", 1)
	for _, layout := range timeLayouts {
		if parsed, err := time.Parse(layout, text); err == nil {
			return parsed, true
		}
	}
	return time.Time{}, false
}

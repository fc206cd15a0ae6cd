package v1alpha1

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/internal/valid"
)

const (
	defaultDrillTimeout = "12h"
	minDrillTimeout     = time.Minute
	maxDrillTimeout     = 7 * 24 * time.Hour
	// The checks reach the Job in one variable of its environment, which Linux limits to 128 KiB. JSON may take six
	// bytes for one.
	maxDrillChecks   = 32
	maxDrillSQLBytes = 16 << 10
)

// Drill restores the last good backup into scratch volumes, replays the archive on it, and checks the result.
type Drill struct {
	// Schedule says when a drill runs, in the form of spec.schedule. Without it, one runs after every Backup.
	// +kubebuilder:validation:MaxLength=256
	// +optional
	Schedule string `json:"schedule,omitempty"`
	// Amcheck has every table and B-tree index checked for corruption. The default is true.
	// +optional
	Amcheck *bool `json:"amcheck,omitempty"`
	// Checks are your own SQL, which runs on the restored data.
	// +kubebuilder:validation:MaxItems=32
	// +optional
	Checks []DrillCheck `json:"checks,omitempty"`
	// Timeout is how long the restore and the checks may take together, from 1m to 168h. The default is 12h.
	// +optional
	Timeout string `json:"timeout,omitempty"`
	// Storage changes the scratch volume for the data. The default is the Cluster's spec.storage.
	// +optional
	Storage ScratchStorage `json:"storage,omitzero"`
	// WalStorage changes the scratch volume for the WAL, if the Cluster has such a volume.
	// +optional
	WalStorage ScratchStorage `json:"walStorage,omitzero"`
	// TablespaceStorage changes the scratch volumes of tablespaces, by their names.
	// +optional
	TablespaceStorage map[string]ScratchStorage `json:"tablespaceStorage,omitempty"`
	// Resources are those of the drill's Pod. The default is what the Cluster's Jobs have.
	// +optional
	Resources *corev1.ResourceRequirements `json:"resources,omitempty"`
}

// DrillCheck is SQL that the restored data must pass.
type DrillCheck struct {
	// Name stands for the check in the conditions. It is a DNS label, such as recent-orders.
	Name string `json:"name"`
	// Database is where it runs. The default is the application's database.
	// +optional
	Database string `json:"database,omitempty"`
	// SQL runs as the superuser, and is read-only. It fails on an error, and if a column of the type boolean has a
	// value that is not true, or has no row.
	SQL string `json:"sql"`
}

// ScratchStorage says how a volume of a drill differs from that of an instance.
type ScratchStorage struct {
	// Size is the capacity to request, such as 10Gi.
	// +optional
	Size *resource.Quantity `json:"size,omitempty"`
	// StorageClass is the volume's StorageClass.
	// +optional
	StorageClass *string `json:"storageClass,omitempty"`
}

// Proof describes a drill that has passed.
type Proof struct {
	// Time is when the drill ended.
	Time metav1.Time `json:"time"`
	// Backup names the Backup that was restored.
	Backup string `json:"backup"`
	// BackupID is its ID in the object store. Snapshots have none.
	// +optional
	BackupID string `json:"backupId,omitempty"`
	// RestoreDuration is how long the download and the replay took, without the checks.
	RestoreDuration metav1.Duration `json:"restoreDuration"`
	// CheckedWith is pg_amcheck, or bt_index_check where the image lacks that program, as with PostgreSQL 13. It is
	// absent if amcheck is false.
	// +optional
	CheckedWith string `json:"checkedWith,omitempty"`
}

// TimeLimit is the timeout of a valid drill.
func (d *Drill) TimeLimit() time.Duration {
	limit, _ := time.ParseDuration(d.Timeout)
	return limit
}

func (d *Drill) setDefaults() {
	d.Amcheck = cmp.Or(d.Amcheck, new(true))
	d.Timeout = cmp.Or(d.Timeout, defaultDrillTimeout)
}

func (d *Drill) validate(path *field.Path) field.ErrorList {
	if d == nil {
		return nil
	}
	errs := slices.Concat(
		valid.If(d.TimeLimit() >= minDrillTimeout && d.TimeLimit() <= maxDrillTimeout,
			path.Child("timeout"), valid.Omitted, "must be from 1m to 168h, as in 90m or 12h"),
		validateDrillChecks(path.Child("checks"), d.Checks),
		d.Storage.validate(path.Child("storage")),
		d.WalStorage.validate(path.Child("walStorage")))
	for _, name := range slices.Sorted(maps.Keys(d.TablespaceStorage)) {
		errs = append(errs, d.TablespaceStorage[name].validate(path.Child("tablespaceStorage").Key(name))...)
	}
	if d.Schedule != "" {
		errs = append(errs, validateSchedule(path.Child("schedule"), d.Schedule)...)
	}
	if d.Resources != nil {
		errs = append(errs, api.ValidateResources(*d.Resources, path.Child("resources"))...)
	}
	return errs
}

func validateDrillChecks(path *field.Path, checks []DrillCheck) field.ErrorList {
	if len(checks) > maxDrillChecks {
		return field.ErrorList{field.TooMany(path, len(checks), maxDrillChecks)}
	}
	var sqlBytes int
	for _, check := range checks {
		sqlBytes += len(check.SQL)
	}
	return slices.Concat(
		valid.Each(path, checks, validateDrillCheck),
		valid.Distinct(path, checks, "name", func(check DrillCheck) string { return check.Name }),
		valid.If(sqlBytes <= maxDrillSQLBytes, path, valid.Omitted,
			fmt.Sprintf("may have at most %d KiB of SQL; put more into a function", maxDrillSQLBytes>>10)))
}

func validateDrillCheck(path *field.Path, check DrillCheck) field.ErrorList {
	return slices.Concat(
		valid.Required(path.Child("name"), check.Name, validation.IsDNS1123Label),
		validateSQLName(path.Child("database"), check.Database),
		valid.If(strings.TrimSpace(check.SQL) != "" && !strings.Contains(check.SQL, "\x00"),
			path.Child("sql"), valid.Omitted, "must be SQL, without a NUL"))
}

func (s ScratchStorage) validate(path *field.Path) field.ErrorList {
	return slices.Concat(
		valid.If(s.Size == nil || s.Size.Sign() > 0, path.Child("size"), valid.Omitted, "must be positive"),
		valid.OptionalName(path.Child("storageClass"), ptr.Deref(s.StorageClass, "")))
}

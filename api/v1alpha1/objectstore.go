package v1alpha1

import (
	"net/url"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/statehook/statehook/api/internal/valid"
)

// ObjectStore is an archive in barman-cloud's format, in S3, Azure Blob Storage or Google Cloud Storage.
type ObjectStore struct {
	// DestinationPath is the bucket and the path of the archive: s3://BUCKET/PATH, gs://BUCKET/PATH, or
	// https://ACCOUNT.blob.core.windows.net/CONTAINER/PATH.
	DestinationPath string `json:"destinationPath"`
	// ServerName is the folder below destinationPath that holds this server's files. The default is the name of the
	// Cluster or, in externalClusters, the name of the entry.
	// +optional
	ServerName string `json:"serverName,omitempty"`
	// EndpointURL is the URL of the S3 service. Set it for any store other than Amazon's.
	// +optional
	EndpointURL string `json:"endpointURL,omitempty"`
	// EndpointCA names the key of a Secret that holds the CA certificate to verify the store with.
	// +optional
	EndpointCA *KeyRef `json:"endpointCA,omitempty"`
	// S3Credentials say how to log in to S3. Set either accessKeyId and secretAccessKey, or inheritFromIAMRole.
	// +optional
	S3Credentials S3Credentials `json:"s3Credentials,omitzero"`
	// AzureCredentials say how to log in to Azure Blob Storage.
	// +optional
	AzureCredentials *AzureCredentials `json:"azureCredentials,omitempty"`
	// GoogleCredentials say how to log in to Google Cloud Storage.
	// +optional
	GoogleCredentials *GoogleCredentials `json:"googleCredentials,omitempty"`
	// WAL says how the files of the write-ahead log are stored.
	// +optional
	WAL WALStoreSettings `json:"wal,omitzero"`
	// Data says how base backups are stored.
	// +optional
	Data DataStoreSettings `json:"data,omitzero"`
	// Tags are put on each uploaded object. Google Cloud Storage has them as metadata.
	// +optional
	Tags *Tags `json:"tags,omitempty"`
	// HistoryTags are put on the history files of timelines, in place of tags.
	// +optional
	HistoryTags *Tags `json:"historyTags,omitempty"`
}

// Tags are the keys and values with which a store's rules select objects.
type Tags map[string]string

// WALStoreSettings say how WAL is stored.
type WALStoreSettings struct {
	// Compression is the algorithm that compresses the files. If it is not set, they are not compressed. Only WAL
	// can have xz and zstd.
	// +kubebuilder:validation:Enum=gzip;bzip2;snappy;lz4;xz;zstd
	// +optional
	Compression string `json:"compression,omitempty"`
	// Encryption is the server-side encryption to ask the store for. If it is not set, the bucket's own setting
	// applies.
	// +kubebuilder:validation:Enum=AES256;"aws:kms"
	// +optional
	Encryption string `json:"encryption,omitempty"`
	// MaxParallel is the number of WAL segments that are uploaded, or fetched ahead in a recovery, at the same time.
	// The default is 4. It is refused for base backups, which have jobs.
	// +kubebuilder:validation:Minimum=1
	// +optional
	MaxParallel int32 `json:"maxParallel,omitempty"`
}

// Parallel is MaxParallel, or its default.
func (w *WALStoreSettings) Parallel() int {
	const byDefault = 4
	if w.MaxParallel <= 0 {
		return byDefault
	}
	return int(w.MaxParallel)
}

// DataStoreSettings say how base backups are stored.
type DataStoreSettings struct {
	WALStoreSettings `json:",inline"`
	// Jobs is the number of uploads that a backup runs at the same time. The default is 2.
	// +kubebuilder:validation:Minimum=1
	// +optional
	Jobs int32 `json:"jobs,omitempty"`
	// ImmediateCheckpoint makes the checkpoint at the start of a backup run at full speed. By default PostgreSQL
	// spreads it over time, and the backup waits for it.
	// +optional
	ImmediateCheckpoint bool `json:"immediateCheckpoint,omitempty"`
}

// Named returns the store with server as its ServerName, unless it has one. It does not change o. A nil store stays
// nil.
func (o *ObjectStore) Named(server string) *ObjectStore {
	if o == nil || o.ServerName != "" {
		return o
	}
	named := *o
	named.ServerName = server
	return &named
}

// Address names the server's folder. Two stores with the same address are the same. A nil store has none.
func (o *ObjectStore) Address() string {
	if o == nil {
		return ""
	}
	folder := strings.TrimRight(o.DestinationPath, "/") + "/" + o.ServerName
	if o.EndpointURL != "" {
		return folder + " at " + strings.TrimRight(o.EndpointURL, "/")
	}
	return folder
}

// ValidateAt names every field that cannot work, below the path at which a spec has the store. A nil store is valid.
func (o *ObjectStore) ValidateAt(path *field.Path) field.ErrorList {
	if o == nil {
		return nil
	}
	return slices.Concat(
		o.validateProvider(path),
		valid.If(o.EndpointURL == "" || isURL(o.EndpointURL, "http", "https"),
			path.Child("endpointURL"), valid.Omitted, "must be an http:// or https:// URL without a login"),
		valid.If(o.ServerName == "" || serverNamePattern.MatchString(o.ServerName),
			path.Child("serverName"), o.ServerName, "must be letters, digits and _.-"),
		valid.If(o.Data.Jobs >= 0, path.Child("data", "jobs"), o.Data.Jobs, "must be positive"),
		valid.If(o.WAL.MaxParallel >= 0, path.Child("wal", "maxParallel"), o.WAL.MaxParallel, "must be positive"),
		valid.If(o.Data.MaxParallel == 0,
			path.Child("data", "maxParallel"), o.Data.MaxParallel, "is for wal; write jobs"),
		o.validateTags(path.Child("tags"), o.Tags),
		o.validateTags(path.Child("historyTags"), o.HistoryTags),
		o.WAL.validate(path.Child("wal"), "gzip", "bzip2", "snappy", "lz4", "xz", "zstd"),
		o.Data.validate(path.Child("data"), "gzip", "bzip2", "snappy", "lz4"))
}

// isURL reports whether the text is a URL with one of the schemes, and without a login. A login would be a secret in
// the spec.
func isURL(text string, schemes ...string) bool {
	parsed, err := url.Parse(text)
	return err == nil && slices.Contains(schemes, parsed.Scheme) && parsed.Host != "" && parsed.User == nil
}

func (w *WALStoreSettings) validate(path *field.Path, compressions ...string) field.ErrorList {
	return slices.Concat(
		valid.EmptyOrOneOf(path.Child("compression"), w.Compression, compressions...),
		valid.EmptyOrOneOf(path.Child("encryption"), w.Encryption, "AES256", "aws:kms"))
}

package v1alpha1

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/statehook/statehook/api/internal/valid"
)

// S3Credentials are an access key in Secrets, or else the Pod's own identity.
type S3Credentials struct {
	// AccessKeyID names the key of a Secret that holds the access key's ID.
	// +optional
	AccessKeyID *KeyRef `json:"accessKeyId,omitempty"`
	// SecretAccessKey names the key of a Secret that holds the secret access key.
	// +optional
	SecretAccessKey *KeyRef `json:"secretAccessKey,omitempty"`
	// SessionToken names the key of a Secret that holds the token of temporary credentials.
	// +optional
	SessionToken *KeyRef `json:"sessionToken,omitempty"`
	// Region names the key of a Secret that holds the bucket's region.
	// +optional
	Region *KeyRef `json:"region,omitempty"`
	// InheritFromIAMRole logs in with the Pod's own IAM identity, in place of an access key.
	// +optional
	InheritFromIAMRole bool `json:"inheritFromIAMRole,omitempty"`
}

// AzureCredentials are one way to log in to Azure Blob Storage.
type AzureCredentials struct {
	// ConnectionString names the key of a Secret that holds a connection string. It excludes the other fields.
	// +optional
	ConnectionString *KeyRef `json:"connectionString,omitempty"`
	// StorageAccount names the key of a Secret that holds the account's name. It goes with storageKey or
	// storageSasToken.
	// +optional
	StorageAccount *KeyRef `json:"storageAccount,omitempty"`
	// StorageKey names the key of a Secret that holds the account's key.
	// +optional
	StorageKey *KeyRef `json:"storageKey,omitempty"`
	// StorageSASToken names the key of a Secret that holds a shared access signature.
	// +optional
	StorageSASToken *KeyRef `json:"storageSasToken,omitempty"`
	// InheritFromAzureAD logs in with the Pod's workload identity, or else with a managed identity.
	// +optional
	InheritFromAzureAD bool `json:"inheritFromAzureAD,omitempty"`
	// UseDefaultAzureCredentials is like inheritFromAzureAD, but first looks for a login in the Pod's environment.
	// +optional
	UseDefaultAzureCredentials bool `json:"useDefaultAzureCredentials,omitempty"`
}

// GoogleCredentials are the key of a service account in a Secret, or else the Pod's own identity.
type GoogleCredentials struct {
	// ApplicationCredentials names the key of a Secret that holds a service account's key, as JSON.
	// +optional
	ApplicationCredentials *KeyRef `json:"applicationCredentials,omitempty"`
	// GKEEnvironment logs in with the Pod's own identity, unless applicationCredentials is set.
	// +optional
	GKEEnvironment bool `json:"gkeEnvironment,omitempty"`
}

// validateProvider requires the credentials of one provider, and a destinationPath in that provider's form.
func (o *ObjectStore) validateProvider(path *field.Path) field.ErrorList {
	destination := path.Child("destinationPath")
	hasS3 := o.S3Credentials != S3Credentials{}
	switch {
	case valid.Count(hasS3, o.AzureCredentials != nil, o.GoogleCredentials != nil) > 1:
		return valid.Invalid(path, valid.Omitted,
			"may have only one of s3Credentials, azureCredentials and googleCredentials")
	case o.AzureCredentials != nil:
		return slices.Concat(
			o.validateAzureAddress(path),
			o.refuseEncryption(path),
			valid.If(o.AzureCredentials.hasOneLogin(), path.Child("azureCredentials"), valid.Omitted,
				"needs one of connectionString, inheritFromAzureAD and useDefaultAzureCredentials, "+
					"or storageAccount with storageKey or storageSasToken"))
	case o.GoogleCredentials != nil:
		return slices.Concat(
			valid.If(isURL(o.DestinationPath, "gs"), destination, valid.Omitted, "must be gs://BUCKET/PATH"),
			o.refuseEncryption(path),
			valid.If(*o.GoogleCredentials != GoogleCredentials{}, path.Child("googleCredentials"), valid.Omitted,
				"needs applicationCredentials or gkeEnvironment"))
	}
	return slices.Concat(
		valid.If(isURL(o.DestinationPath, "s3"), destination, valid.Omitted,
			"must be s3://BUCKET/PATH, unless there are azureCredentials or googleCredentials"),
		valid.If(o.S3Credentials.hasOneLogin(), path.Child("s3Credentials"), valid.Omitted,
			"needs either accessKeyId and secretAccessKey, or inheritFromIAMRole"))
}

// validateAzureAddress follows barman-cloud, which expects the account in the path unless the host is in Azure's public
// cloud.
func (o *ObjectStore) validateAzureAddress(path *field.Path) field.ErrorList {
	if o.EndpointURL != "" {
		return valid.Invalid(path.Child("endpointURL"), valid.Omitted, "is not for Azure; destinationPath has the host")
	}
	destination := path.Child("destinationPath")
	if azurePublicAddress.MatchString(o.DestinationPath) {
		return nil
	}
	match := azureOtherAddress.FindStringSubmatch(o.DestinationPath)
	if match == nil || strings.HasSuffix(match[1], ".blob.core.windows.net") {
		return valid.Invalid(destination, valid.Omitted,
			"must be https://ACCOUNT.blob.core.windows.net/CONTAINER/PATH, "+
				"or else http(s)://HOST/ACCOUNT/CONTAINER/PATH")
	}
	isOtherCloud := strings.Contains(match[1], ".blob.")
	return valid.If(!isOtherCloud || o.AzureCredentials.ConnectionString != nil, destination, valid.Omitted,
		"needs azureCredentials.connectionString outside Azure's public cloud")
}

// Neither has a query, which would be a signature in the spec.
var (
	azurePublicAddress = regexp.MustCompile(`^https?://[\w.-]+\.blob\.core\.windows\.net/[^/?]+[^?]*$`)
	azureOtherAddress  = regexp.MustCompile(`^https?://([^/@?]+)/[^/?]+/[^/?]+[^?]*$`)
)

// refuseEncryption is for the providers that always encrypt, as their bucket says.
func (o *ObjectStore) refuseEncryption(path *field.Path) field.ErrorList {
	const rule = "is only for S3"
	return slices.Concat(
		valid.If(o.WAL.Encryption == "", path.Child("wal", "encryption"), o.WAL.Encryption, rule),
		valid.If(o.Data.Encryption == "", path.Child("data", "encryption"), o.Data.Encryption, rule))
}

// hasOneLogin reports whether there is either the Pod's identity or a whole access key, and nothing of the other.
func (c *S3Credentials) hasOneLogin() bool {
	if c.InheritFromIAMRole {
		return c.AccessKeyID == nil && c.SecretAccessKey == nil
	}
	return c.AccessKeyID != nil && c.SecretAccessKey != nil
}

func (c *AzureCredentials) hasOneLogin() bool {
	logins := valid.Count(c.ConnectionString != nil, c.StorageKey != nil, c.StorageSASToken != nil,
		c.InheritFromAzureAD, c.UseDefaultAzureCredentials)
	needsAccount := c.StorageKey != nil || c.StorageSASToken != nil
	if c.StorageAccount == nil {
		return logins == 1 && !needsAccount
	}
	return logins == 1 && c.ConnectionString == nil
}

func (o *ObjectStore) references(path *field.Path, use ReferenceUse) []Reference {
	if o == nil {
		return nil
	}
	return slices.Concat(
		secretKeyReference(path.Child("endpointCA"), o.EndpointCA, use),
		o.S3Credentials.references(path.Child("s3Credentials"), use),
		o.AzureCredentials.references(path.Child("azureCredentials"), use),
		o.GoogleCredentials.references(path.Child("googleCredentials"), use))
}

func (c *S3Credentials) references(path *field.Path, use ReferenceUse) []Reference {
	return slices.Concat(
		secretKeyReference(path.Child("accessKeyId"), c.AccessKeyID, use),
		secretKeyReference(path.Child("region"), c.Region, use),
		secretKeyReference(path.Child("secretAccessKey"), c.SecretAccessKey, use),
		secretKeyReference(path.Child("sessionToken"), c.SessionToken, use))
}

func (c *AzureCredentials) references(path *field.Path, use ReferenceUse) []Reference {
	if c == nil {
		return nil
	}
	return slices.Concat(
		secretKeyReference(path.Child("connectionString"), c.ConnectionString, use),
		secretKeyReference(path.Child("storageAccount"), c.StorageAccount, use),
		secretKeyReference(path.Child("storageKey"), c.StorageKey, use),
		secretKeyReference(path.Child("storageSasToken"), c.StorageSASToken, use))
}

func (c *GoogleCredentials) references(path *field.Path, use ReferenceUse) []Reference {
	if c == nil {
		return nil
	}
	return secretKeyReference(path.Child("applicationCredentials"), c.ApplicationCredentials, use)
}

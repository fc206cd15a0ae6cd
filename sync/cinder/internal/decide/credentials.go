package decide

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	cinderv1 "github.com/statehook/statehook/api/cinder/v1alpha1"
	"github.com/statehook/statehook/internal/common/usertext"
	"github.com/statehook/statehook/internal/service/oslo"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cinder/internal/conditions"
	"github.com/statehook/statehook/sync/cinder/internal/store"
)

// maxSecretOptions keeps a backend's Secret within the size of the annotation in which Metacontroller repeats it.
const maxSecretOptions = 32 << 10

// StoreSecrets names the user's Secrets that a backend reads or mounts.
func StoreSecrets(spec *cinderv1.Store) []string {
	var secrets []string
	if spec.RBD != nil {
		secrets = append(secrets, spec.RBD.KeySecretRef.Name)
	}
	if spec.S3 != nil {
		secrets = append(secrets, spec.S3.CredentialsSecretRef.Name)
	}
	if spec.S3 != nil && spec.S3.CABundleSecretRef != nil {
		secrets = append(secrets, spec.S3.CABundleSecretRef.Name)
	}
	if spec.OptionsSecretRef != nil {
		secrets = append(secrets, spec.OptionsSecretRef.Name)
	}
	for _, mount := range spec.ExtraMounts {
		if mount.SecretRef != nil {
			secrets = append(secrets, mount.SecretRef.Name)
		}
	}
	return secrets
}

// StoreConfigMaps names the user's ConfigMaps that a backend mounts.
func StoreConfigMaps(spec *cinderv1.Store) []string {
	var configMaps []string
	for _, mount := range spec.ExtraMounts {
		if mount.ConfigMapRef != nil {
			configMaps = append(configMaps, mount.ConfigMapRef.Name)
		}
	}
	return configMaps
}

// Credentials reads what a backend needs from the user's Secrets, and reports whether all of it is there. isReserved
// says which options statehook sets itself.
func Credentials(
	res *mc.Response, observed *mc.Observed, namespace string, spec *cinderv1.Store, isReserved func(string) bool,
) (store.Credentials, bool) {
	secrets := &secretReader{
		res:       res,
		observed:  observed,
		namespace: namespace,
		condition: conditions.Credentials,
		reason:    "WaitingForCredentials",
	}
	var credentials store.Credentials
	if spec.RBD != nil {
		credentials.CephKey = readCephKey(secrets, spec.RBD.KeySecretRef.Name)
	}
	if s3 := spec.S3; s3 != nil {
		credentials.AccessKeyID = secrets.readTrimmed(s3.CredentialsSecretRef.Name, "accessKeyID")
		credentials.SecretAccessKey = secrets.readTrimmed(s3.CredentialsSecretRef.Name, "secretAccessKey")
		credentials.CABundle = secrets.readCABundle(s3.CABundleSecretRef)
	}
	if spec.OptionsSecretRef != nil {
		credentials.Options = readOptions(secrets, spec.OptionsSecretRef.Name, isReserved)
	}
	requireMounts(secrets, spec.ExtraMounts)

	switch {
	case secrets.incomplete:
		return store.Credentials{}, false
	case len(StoreSecrets(spec)) == 0:
		res.Pass(conditions.Credentials, "CredentialsNotRequired", "The store needs no key.")
	default:
		res.Pass(conditions.Credentials, "CredentialsAvailable", "The key is in place.")
	}
	return credentials, true
}

func readCephKey(secrets *secretReader, name string) string {
	key := secrets.readTrimmed(name, "userKey")
	if !secrets.incomplete && !store.IsCephKey(key) {
		secrets.hold("The key userKey of Secret %s must hold only what `ceph auth get-key` prints.", name)
	}
	return key
}

// readOptions takes every key of a Secret as an option. No message repeats a value.
func readOptions(secrets *secretReader, name string, isReserved func(string) bool) oslo.Options {
	secret := mc.Secrets.Related(secrets.observed, secrets.namespace, name)
	if secret == nil {
		secrets.hold("Create the Secret %s, with a key for each option.", name)
		return nil
	}
	refuse := func(format string, args ...any) { secrets.refuse("InvalidOptions", format, args...) }

	options := oslo.Options{}
	size := 0
	for _, option := range slices.Sorted(maps.Keys(secret.Data)) {
		value := usertext.Line(secret.Data[option])
		switch {
		case !cinderv1.IsOptionName(option):
			refuse("The key %s of Secret %s cannot name an option. Give each option a key of its own.", option, name)
		case isReserved(option):
			refuse("Remove the key %s from Secret %s: statehook sets this option.", option, name)
		case !utf8.ValidString(value) || strings.ContainsAny(value, "\r\n\x00"):
			refuse("The key %s of Secret %s must hold one line of UTF-8. Put a file into spec.extraMounts.",
				option, name)
		}
		options[option] = value
		size += len(option) + len(value)
	}
	if size > maxSecretOptions {
		refuse("Secret %s has more than %d KiB of options.", name, maxSecretOptions>>10)
	}
	return options
}

// requireMounts keeps the running Pod from being replaced by one that cannot start.
func requireMounts(secrets *secretReader, mounts []cinderv1.Mount) {
	const missing = "Create the %s %s, which spec.extraMounts names."
	observed, namespace := secrets.observed, secrets.namespace
	for _, mount := range mounts {
		if ref := mount.SecretRef; ref != nil && mc.Secrets.Related(observed, namespace, ref.Name) == nil {
			secrets.hold(missing, mc.Secrets.Kind, ref.Name)
		}
		if ref := mount.ConfigMapRef; ref != nil && mc.ConfigMaps.Related(observed, namespace, ref.Name) == nil {
			secrets.hold(missing, mc.ConfigMaps.Kind, ref.Name)
		}
	}
}

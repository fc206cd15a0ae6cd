package bucket

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/common/usertext"
	"github.com/statehook/statehook/internal/contract"
)

// Open returns the folder of a store whose ServerName is set. inputDir holds the files of its Secrets.
// It sends nothing yet.
func Open(ctx context.Context, store *v1alpha1.ObjectStore, inputDir string) (Bucket, error) {
	return open(ctx, store, inputDir, defaultPatience)
}

func open(ctx context.Context, store *v1alpha1.ObjectStore, inputDir string, patience patience) (Bucket, error) {
	secrets, err := readSecrets(store, inputDir)
	if err != nil {
		return nil, err
	}
	client, err := newHTTPClient(store, secrets, patience.silence)
	if err != nil {
		return nil, err
	}
	var provider provider
	host, path := splitURL(store.DestinationPath)
	switch {
	case store.AzureCredentials != nil:
		address := parseAzureAddress(store.DestinationPath)
		path = address.path
		provider, err = newAzure(store.AzureCredentials, address, secrets, client)
	case store.GoogleCredentials != nil:
		path = strings.TrimRight(path, "/")
		provider, err = newGoogle(ctx, store, host, secrets, client)
	default:
		provider, err = newS3(ctx, store, host, secrets, client)
	}
	if err != nil {
		return nil, err
	}
	path = strings.TrimLeft(path, "/")
	// barman-cloud keeps doubled slashes.
	if path != "" && !strings.HasSuffix(path, "/") {
		path += "/"
	}
	return &folder{provider: provider, prefix: path + store.ServerName + "/", patience: patience}, nil
}

// splitURL leaves escapes such as %20 in the path as they are, as barman-cloud does.
func splitURL(address string) (host, path string) {
	_, rest, _ := strings.Cut(address, "://")
	if end := strings.IndexAny(rest, "?#"); end >= 0 {
		rest = rest[:end]
	}
	host, path, _ = strings.Cut(rest, "/")
	return host, path
}

// secrets has the value of each key that a store refers to.
type secrets map[v1alpha1.KeyRef]string

func readSecrets(store *v1alpha1.ObjectStore, inputDir string) (secrets, error) {
	values := secrets{}
	for _, ref := range store.SecretRefs() {
		content, err := os.ReadFile(filepath.Join(inputDir, contract.SecretFile(ref)))
		if err != nil {
			return nil, fmt.Errorf("reading the key %s of the Secret %s: %w", ref.Key, ref.Name, err)
		}
		values[ref] = usertext.Trimmed(content)
	}
	return values, nil
}

// value is empty for a field that is not set.
func (s secrets) value(ref *v1alpha1.KeyRef) string {
	if ref == nil {
		return ""
	}
	return s[*ref]
}

// require fails if one of the fields is set, and its key is empty.
func (s secrets) require(refs ...*v1alpha1.KeyRef) error {
	for _, ref := range refs {
		if ref != nil && s[*ref] == "" {
			return errBadSecret(ref, "is empty")
		}
	}
	return nil
}

// errBadSecret takes no error as its cause, since a library's may quote the value.
func errBadSecret(ref *v1alpha1.KeyRef, problem string) error {
	return fmt.Errorf("the key %s of the Secret %s %s", ref.Key, ref.Name, problem)
}

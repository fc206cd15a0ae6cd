// Package barman keeps WAL and base backups in an object store, through barman-cloud's programs.
//
// It runs those programs, which use the network, and read or fill the volumes for a base backup. Besides scratch
// files, it writes two of its own on the data volume, which say whose an archive is.
package barman

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/archiver/protocol"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// A segment of 16 MiB needs 140 kB/s to get through in this time.
const defaultLimit = 2 * time.Minute

// Store is one server's folder in an object store.
type Store struct {
	// Limit ends every call that takes longer, except those that move or delete whole base backups.
	Limit time.Duration

	layout postgres.Layout
	spec   *v1alpha1.ObjectStore
	env    []string
}

// Open reads the store's credentials from the input directory. Its ServerName must be set.
func Open(layout postgres.Layout, spec *v1alpha1.ObjectStore) (*Store, error) {
	env, err := environment(layout, spec)
	if err != nil {
		return nil, err
	}
	return &Store{Limit: defaultLimit, layout: layout, spec: spec, env: env}, nil
}

// environment is that of barman-cloud's programs.
func environment(layout postgres.Layout, spec *v1alpha1.ObjectStore) ([]string, error) {
	env := append(os.Environ(),
		// The root file system is read-only.
		"TMPDIR="+layout.Path(contract.ScratchMount),
		// Older versions print the session's times without their zone.
		"PGTZ=UTC")

	credentials := spec.S3Credentials
	secretKeys := map[string]*v1alpha1.KeyRef{
		"AWS_ACCESS_KEY_ID":     credentials.AccessKeyID,
		"AWS_SECRET_ACCESS_KEY": credentials.SecretAccessKey,
		"AWS_SESSION_TOKEN":     credentials.SessionToken,
		"AWS_DEFAULT_REGION":    credentials.Region,
	}
	for name, ref := range secretKeys {
		if ref == nil {
			continue
		}
		value, err := os.ReadFile(layout.InputFile(contract.SecretFile(*ref)))
		if err != nil {
			return nil, fmt.Errorf("reading the key %s of the Secret %s: %w", ref.Key, ref.Name, err)
		}
		env = append(env, name+"="+strings.TrimSpace(string(value)))
	}
	if !credentials.InheritFromIAMRole {
		// An empty key must not fall back to the node's identity.
		env = append(env, "AWS_EC2_METADATA_DISABLED=true")
	}
	if spec.EndpointCA != nil {
		env = append(env, "AWS_CA_BUNDLE="+layout.InputFile(contract.SecretFile(*spec.EndpointCA)))
	}
	if spec.EndpointURL != "" {
		// Many stores other than Amazon's refuse the checksums that boto3 sends since 1.36.
		env = append(env,
			"AWS_REQUEST_CHECKSUM_CALCULATION=when_required",
			"AWS_RESPONSE_CHECKSUM_VALIDATION=when_required")
	}
	return env, nil
}

// Spec is what the store was opened with.
func (s *Store) Spec() *v1alpha1.ObjectStore { return s.spec }

// String is the folder's address, such as s3://backups/pg.
func (s *Store) String() string { return s.spec.Address() }

// Ping finds out whether the store answers and takes the credentials. Its bucket need not exist.
func (s *Store) Ping(ctx context.Context) error {
	_, err := ask(ctx, s, protocol.Ping, protocol.Nothing{})
	return err
}

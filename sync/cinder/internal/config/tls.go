package config

import (
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"

	cinderv1 "github.com/statehook/statehook/api/cinder/v1alpha1"
	"github.com/statehook/statehook/internal/common/usertext"
	"github.com/statehook/statehook/internal/service/oslo"
)

// The options of the connection to the broker.
const (
	BrokerSection    = "oslo_messaging_rabbit"
	BrokerNameOption = "ssl_enforce_hostname_verification"
	brokerCAOption   = "ssl_ca_file"
)

// maxCABundle keeps a child within the size of the annotation in which Metacontroller repeats it.
const maxCABundle = 128 << 10

// LeavesBrokerNameUnchecked reports whether a configuration has TLS to the broker, and says nothing of its name.
func LeavesBrokerNameUnchecked(files Files) bool {
	sets := func(option string) bool { return strings.Contains(files[CinderFile], "\n"+option+" = ") }
	return sets(brokerCAOption) && !sets(BrokerNameOption)
}

// ParseCABundle returns the certificates in a PEM file. It drops all else, so that no private key is passed on.
func ParseCABundle(text string) (string, error) {
	// Each file of a bundle that was joined with cat may bring its byte order mark, or lack its last line break.
	text = strings.NewReplacer(usertext.ByteOrderMark, "", "----------BEGIN", "-----\n-----BEGIN").Replace(text)
	var certificates []string
	for block, rest := pem.Decode([]byte(text)); block != nil; block, rest = pem.Decode(rest) {
		if _, err := x509.ParseCertificate(block.Bytes); err == nil {
			certificates = append(certificates, string(pem.EncodeToMemory(block)))
		}
	}
	bundle := strings.Join(certificates, "")
	switch {
	case len(certificates) < strings.Count(text, "-----BEGIN CERTIFICATE-----"):
		return "", errors.New("one of its certificates is cut off or damaged")
	case len(certificates) == 0:
		return "", errors.New("it must hold certificates in PEM format")
	case len(bundle) > maxCABundle:
		return "", fmt.Errorf("it has more than %d KiB of certificates. Keep those that are needed", maxCABundle>>10)
	}
	return bundle, nil
}

// trustCABundle points the client of every other service to the [CABundleFile].
func trustCABundle(options oslo.Config, cloud *cinderv1.OpenStack) {
	path := SharedDir + "/" + CABundleFile
	options.Set(DefaultSection, "glance_ca_certificates_file", path)
	for _, section := range KeystoneSections {
		options.Set(section, "cafile", path)
	}
	if cloud.KeyManager != nil {
		options.Set("barbican", "verify_ssl_path", path)
	}
}

package pki

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/statehook/statehook/internal/common/usertext"
)

// Leaf returns the pair's own certificate. It is nil if the pair lacks that or its key.
func (p Pair) Leaf() *x509.Certificate {
	chain, err := parseAll(p.Cert)
	if err != nil || len(p.Key) == 0 {
		return nil
	}
	return chain[0]
}

// Equal reports whether both have the same bytes.
func (p Pair) Equal(other Pair) bool {
	return bytes.Equal(p.Cert, other.Cert) && bytes.Equal(p.Key, other.Key)
}

// Clean returns the certificates and the key of two files, without whatever else those hold.
func (p Pair) Clean() Pair {
	clean := Pair{Cert: Bundle(p.Cert)}
	for _, block := range blocks(p.Key) {
		if strings.HasSuffix(block.Type, "PRIVATE KEY") {
			clean.Key = pem.EncodeToMemory(block)
			break
		}
	}
	return clean
}

// Bundle joins the certificates of several files. It has each one once, and nothing else, such as a key.
func Bundle(files ...[]byte) []byte {
	var bundle []byte
	seen := map[string]bool{}
	for _, file := range files {
		for _, block := range blocks(file) {
			if block.Type == "CERTIFICATE" && !seen[string(block.Bytes)] {
				seen[string(block.Bytes)] = true
				bundle = append(bundle, pem.EncodeToMemory(block)...)
			}
		}
	}
	return bundle
}

func blocks(file []byte) []*pem.Block {
	var found []*pem.Block
	for block, rest := pem.Decode(withoutBOM(file)); block != nil; block, rest = pem.Decode(rest) {
		found = append(found, block)
	}
	return found
}

// withoutBOM also cleans a file that was joined from several.
func withoutBOM(file []byte) []byte {
	return bytes.ReplaceAll(file, []byte(usertext.ByteOrderMark), nil)
}

// parseAll returns at least one certificate, or an error.
func parseAll(file []byte) ([]*x509.Certificate, error) {
	var certificates []*x509.Certificate
	for _, block := range blocks(file) {
		if block.Type != "CERTIFICATE" {
			continue
		}
		certificate, err := x509.ParseCertificate(block.Bytes)
		if err != nil {
			return nil, fmt.Errorf("a certificate cannot be read: %w", err)
		}
		certificates = append(certificates, certificate)
	}
	if len(certificates) == 0 {
		return nil, errors.New("there is no certificate in PEM")
	}
	return certificates, nil
}

func encode(certificates ...*x509.Certificate) []byte {
	var file []byte
	for _, certificate := range certificates {
		file = append(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Raw})...)
	}
	return file
}

func isSelfIssued(certificate *x509.Certificate) bool {
	keyID := certificate.AuthorityKeyId
	return bytes.Equal(certificate.RawIssuer, certificate.RawSubject) &&
		(len(keyID) == 0 || bytes.Equal(keyID, certificate.SubjectKeyId))
}

// isIssuerOf goes by the key's identifier where there is one, which costs far less than a signature.
func isIssuerOf(authority, leaf *x509.Certificate) bool {
	if !bytes.Equal(leaf.RawIssuer, authority.RawSubject) {
		return false
	}
	if len(leaf.AuthorityKeyId) == 0 {
		return leaf.CheckSignatureFrom(authority) == nil
	}
	return bytes.Equal(leaf.AuthorityKeyId, authority.SubjectKeyId)
}

func hasSameNames(a, b *x509.Certificate) bool {
	return a.Subject.CommonName == b.Subject.CommonName &&
		slices.Equal(a.DNSNames, b.DNSNames) &&
		slices.EqualFunc(a.IPAddresses, b.IPAddresses, net.IP.Equal)
}

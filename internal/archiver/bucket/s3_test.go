package bucket

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/testing/storetest"
)

func s3Error(w http.ResponseWriter, status int, code, message string) {
	http.Error(w, fmt.Sprintf("<Error><Code>%s</Code><Message>%s</Message></Error>", code, message), status)
}

// onlySignedWith refuses every request whose signature does not name the text.
func onlySignedWith(text string) storetest.Fault {
	return func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		if !strings.Contains(r.Header.Get("Authorization"), text) {
			s3Error(w, http.StatusForbidden, "InvalidAccessKeyId", "")
			return
		}
		store.ServeHTTP(w, r)
	}
}

func TestAStoreWithoutConditionalWritesKeepsItsObject(t *testing.T) {
	for name, fault := range map[string]storetest.Fault{
		"ignores them": func(w http.ResponseWriter, r *http.Request, store http.Handler) {
			r.Header.Del("If-None-Match")
			store.ServeHTTP(w, r)
		},
		"refuses them": func(w http.ResponseWriter, r *http.Request, store http.Handler) {
			if r.Header.Get("If-None-Match") != "" {
				s3Error(w, http.StatusNotImplemented, "NotImplemented", "")
				return
			}
			store.ServeHTTP(w, r)
		},
	} {
		b := openAccount(t, storetest.Memory(t).Behind(t, fault).Account("backups"), brisk)
		require.NoError(t, b.Put(t.Context(), "a", strings.NewReader("first"), PutOptions{OnlyNew: true}), name)
		require.ErrorIs(t, b.Put(t.Context(), "a", strings.NewReader("second"), PutOptions{OnlyNew: true}), ErrExists)
		requireContent(t, b, "a", []byte("first"))
	}
}

func TestRequestsHaveWhatEveryS3Takes(t *testing.T) {
	headers := make(chan http.Header, 10)
	server := storetest.Memory(t)
	put(t, openAccount(t, server.Account("backups"), brisk), "first", nil)
	b := openAccount(t, server.Behind(t, func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		headers <- r.Header.Clone()
		store.ServeHTTP(w, r)
	}).Account("backups"), brisk)
	options := PutOptions{Encryption: "aws:kms", Tags: map[string]string{"kept for": "a+b"}}
	require.NoError(t, b.Put(t.Context(), "a", strings.NewReader("x"), options))
	require.NoError(t, b.Delete(t.Context(), "a"))
	upload, deletion := <-headers, <-headers
	assert.Equal(t, "aws:kms", upload.Get("X-Amz-Server-Side-Encryption"))
	assert.Equal(t, "kept%20for=a%2Bb", upload.Get("X-Amz-Tagging"))
	for _, header := range []http.Header{upload, deletion} {
		assert.NotEmpty(t, header.Get("Content-Md5"))
		assert.NotContains(t, strings.ToLower(fmt.Sprint(header)), "checksum")
	}
}

func TestTheStoreTellsItsRegion(t *testing.T) {
	for name, misdirect := range map[string]func(http.ResponseWriter){
		"in a header": func(w http.ResponseWriter) {
			w.Header().Set("X-Amz-Bucket-Region", "eu-north-1")
			s3Error(w, http.StatusMovedPermanently, "PermanentRedirect", "")
		},
		"in its message": func(w http.ResponseWriter) {
			s3Error(w, http.StatusBadRequest, "AuthorizationHeaderMalformed", "wrong region; expecting 'eu-north-1'")
		},
	} {
		t.Run(name, func(t *testing.T) {
			server := storetest.Memory(t).Behind(t, func(w http.ResponseWriter, r *http.Request, store http.Handler) {
				if !strings.Contains(r.Header.Get("Authorization"), "/eu-north-1/") {
					misdirect(w)
					return
				}
				store.ServeHTTP(w, r)
			})
			put(t, openAccount(t, server.Account("backups"), brisk), "a", []byte("x"))
			requireKeys(t, openAccount(t, server.Account("backups"), brisk), ListOptions{}, "a")
		})
	}
}

func TestAnExpiredTokenIsARefusal(t *testing.T) {
	server := storetest.Memory(t).Behind(t, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		s3Error(w, http.StatusBadRequest, "ExpiredToken", "The provided token has expired.")
	})
	b := openAccount(t, server.Account("backups"), brisk)
	err := b.Put(t.Context(), "a", http.NoBody, PutOptions{OnlyNew: true})
	require.ErrorIs(t, err, ErrRefused)
	require.ErrorContains(t, err, "token has expired")
}

func TestADeleteThatFailsForOneKeyFails(t *testing.T) {
	server := storetest.Memory(t).Behind(t, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		_, _ = io.WriteString(w,
			"<DeleteResult><Error><Key>locked</Key><Code>AccessDenied</Code></Error></DeleteResult>")
	})
	require.ErrorContains(t, openAccount(t, server.Account("backups"), brisk).Delete(t.Context(), "locked"), "locked")
}

func TestThePodsIAMRoleIsUsedOnlyOnRequest(t *testing.T) {
	var logins atomic.Int32
	var isTrusted atomic.Bool
	isTrusted.Store(true)
	t.Setenv("AWS_ENDPOINT_URL_STS", storetest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		logins.Add(1)
		if !isTrusted.Load() || r.FormValue("WebIdentityToken") != "the-pods-token" {
			const refusal = "<ErrorResponse><Error><Code>AccessDenied</Code></Error></ErrorResponse>"
			http.Error(w, refusal, http.StatusForbidden)
			return
		}
		_, _ = io.WriteString(w, "<AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>"+
			"<AccessKeyId>of-the-role</AccessKeyId><SecretAccessKey>key</SecretAccessKey>"+
			"<SessionToken>t</SessionToken><Expiration>2999-01-01T00:00:00Z</Expiration>"+
			"</Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>")
	}))
	tokenFile := filepath.Join(t.TempDir(), "token")
	require.NoError(t, os.WriteFile(tokenFile, []byte("the-pods-token"), 0o600))
	t.Setenv("AWS_WEB_IDENTITY_TOKEN_FILE", tokenFile)
	t.Setenv("AWS_ROLE_ARN", "arn:aws:iam::123456789012:role/backups")
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	account := storetest.Memory(t).Behind(t, onlySignedWith("of-the-role")).Account("backups")

	_, err := list(t.Context(), openAccount(t, account, brisk), ListOptions{})
	require.ErrorIs(t, err, ErrRefused)
	account.Secret("key", "\n")
	_, err = Open(t.Context(), account.Spec, account.InputDir(t))
	require.EqualError(t, err, "the key key of the Secret store is empty")
	assert.Zero(t, logins.Load())

	account.Spec.S3Credentials = v1alpha1.S3Credentials{InheritFromIAMRole: true}
	put(t, openAccount(t, account, brisk), "a", nil)
	isTrusted.Store(false)
	_, err = list(t.Context(), openAccount(t, account, brisk), ListOptions{})
	require.ErrorContains(t, err, "logging in by inheritFromIAMRole: AccessDenied")
}

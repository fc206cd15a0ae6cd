package bucket

import (
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/sas"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/testing/storetest"
	"github.com/statehook/statehook/internal/testing/testproc"
)

func TestSecretsWorkAsPeopleSaveThem(t *testing.T) {
	storetest.Each(t, func(t *testing.T, server storetest.Server) {
		t.Helper()
		account := server.Account("saved")
		for ref, value := range account.Secrets {
			account.Secrets[ref] = "\uFEFF" + value + "\r\n"
		}
		put(t, openAccount(t, account, brisk), "a", nil)
	})
}

func TestRealStoresRefuseAWrongOrExpiredLogin(t *testing.T) {
	storetest.EachReal(t, func(t *testing.T, server storetest.Server) {
		t.Helper()
		account := server.Account("logins")
		put(t, openAccount(t, account, brisk), "a", nil)
		switch {
		case account.Spec.GoogleCredentials != nil:
			t.Skip("the emulator takes any token")
		case account.Spec.AzureCredentials != nil:
			testAzureLogins(t, &account)
		default:
			account.Secret("key", "another-key")
		}
		_, err := list(t.Context(), openAccount(t, account, brisk), ListOptions{})
		require.ErrorIs(t, err, ErrRefused)
		assert.NotContains(t, err.Error(), "sig=")
		t.Log(err)
	})
}

// testAzureLogins leaves the account with a signature that has expired.
func testAzureLogins(t *testing.T, account *storetest.Account) {
	t.Helper()
	login := account.Spec.AzureCredentials
	*login = v1alpha1.AzureCredentials{
		StorageAccount: account.Secret("account", storetest.AzureAccount),
		StorageKey:     account.Secret("key", storetest.AzureKey),
	}
	put(t, openAccount(t, *account, brisk), "by-key", nil)

	key, err := azblob.NewSharedKeyCredential(storetest.AzureAccount, storetest.AzureKey)
	require.NoError(t, err)
	signFor := func(validity time.Duration) *v1alpha1.KeyRef {
		values := sas.BlobSignatureValues{ContainerName: "logins", Permissions: "rwdl"}
		values.ExpiryTime = time.Now().Add(validity)
		signature, err := values.SignWithSharedKey(key)
		require.NoError(t, err)
		return account.Secret("signature", "?"+signature.Encode())
	}
	login.StorageKey = nil
	login.StorageSASToken = signFor(time.Hour)
	put(t, openAccount(t, *account, brisk), "by-signature", noise(PartSize+1))
	requireKeys(t, openAccount(t, *account, brisk), ListOptions{}, "a", "by-key", "by-signature")
	login.StorageSASToken = signFor(-time.Hour)
}

func TestABadSecretIsNamedAndNotQuoted(t *testing.T) {
	const value = "hunter2!"
	account := storetest.Account{}
	bad, name := account.Secret("bad", value), account.Secret("account", "tester")
	for problem, spec := range map[string]v1alpha1.ObjectStore{
		"holds no certificate":   {EndpointCA: bad},
		"is no connection":       {AzureCredentials: &v1alpha1.AzureCredentials{ConnectionString: bad}},
		"is no storage key":      {AzureCredentials: &v1alpha1.AzureCredentials{StorageAccount: name, StorageKey: bad}},
		"is no shared access":    {AzureCredentials: &v1alpha1.AzureCredentials{StorageSASToken: bad}},
		"names another account":  {AzureCredentials: &v1alpha1.AzureCredentials{StorageAccount: bad}},
		"is not the key of a se": {GoogleCredentials: &v1alpha1.GoogleCredentials{ApplicationCredentials: bad}},
	} {
		spec.DestinationPath = "http://127.0.0.1/tester/backups"
		_, err := Open(t.Context(), &spec, account.InputDir(t))
		require.ErrorContains(t, err, "the key bad of the Secret store "+problem)
		assert.NotContains(t, err.Error(), value)
	}
}

func TestAFailedConnectionDoesNotShowTheSignature(t *testing.T) {
	address := fmt.Sprintf("http://127.0.0.1:%d/tester/backups", testproc.FreePort(t))
	account := storetest.Account{Spec: &v1alpha1.ObjectStore{DestinationPath: address}}
	account.Spec.AzureCredentials = &v1alpha1.AzureCredentials{StorageSASToken: account.Secret("sas", "sig=hunter2")}
	_, err := get(t.Context(), openAccount(t, account, impatient), "a")
	require.ErrorContains(t, err, "connection refused")
	assert.NotContains(t, err.Error(), "hunter2")
}

func TestAzureAddressesAreReadAsBarmanCloudDoes(t *testing.T) {
	const public = "https://acme.blob.core.windows.net/backups"
	assert.Equal(t, azureAddress{"acme", "backups", "a/b/", public}, parseAzureAddress(public+"/a/b/"))
	assert.Equal(t, azureAddress{"acme", "backups", "", public}, parseAzureAddress(public))
	const emulated = "http://azurite:10000/acme/backups"
	assert.Equal(t, azureAddress{"acme", "backups", "a", emulated}, parseAzureAddress(emulated+"/a"))
}

// listingForToken is a store with TLS that gives one answer to whoever has "the-token".
func listingForToken(t *testing.T, listing string) (account storetest.Account, url string) {
	t.Helper()
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer the-token" {
			w.WriteHeader(http.StatusForbidden)
		}
		_, _ = io.WriteString(w, listing)
	}))
	t.Cleanup(server.Close)
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	account.Spec = &v1alpha1.ObjectStore{ServerName: "pg"}
	account.Spec.EndpointCA = account.Secret("ca", string(authority))
	return account, server.URL
}

func TestAzureTakesAManagedIdentity(t *testing.T) {
	// These turn the SDK from the machine's own metadata service to this one.
	t.Setenv("IDENTITY_ENDPOINT", storetest.Serve(t, storetest.GrantToken))
	t.Setenv("IDENTITY_HEADER", "any")
	t.Setenv("AZURE_FEDERATED_TOKEN_FILE", "")
	account, url := listingForToken(t,
		"<EnumerationResults><Blobs><Blob><Name>pg/a</Name></Blob></Blobs></EnumerationResults>")
	account.Spec.DestinationPath = url + "/tester/backups"
	account.Spec.AzureCredentials = &v1alpha1.AzureCredentials{InheritFromAzureAD: true}
	requireKeys(t, openAccount(t, account, impatient), ListOptions{}, "a")
}

func TestGoogleTakesAKeyOrThePodsIdentity(t *testing.T) {
	// This turns the SDK from the machine's own metadata service to this one.
	t.Setenv("GCE_METADATA_HOST", strings.TrimPrefix(storetest.Serve(t, storetest.GrantToken), "http://"))
	t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", "")
	t.Setenv("HOME", t.TempDir())
	account, url := listingForToken(t, `{"kind": "storage#objects", "prefixes": ["pg/a/"]}`)
	account.Spec.DestinationPath = "gs://backups"
	account.Spec.EndpointURL = url
	account.Spec.GoogleCredentials = &v1alpha1.GoogleCredentials{GKEEnvironment: true}
	requireKeys(t, openAccount(t, account, impatient), ListOptions{}, "a/")
	account.Spec.GoogleCredentials.ApplicationCredentials =
		account.Secret("key", storetest.GoogleKey(t, storetest.GrantToken))
	requireKeys(t, openAccount(t, account, impatient), ListOptions{}, "a/")

	t.Log("A store is trusted only with its authority")
	authority := account.Spec.EndpointCA
	account.Spec.EndpointCA = nil
	_, err := list(t.Context(), openAccount(t, account, brisk), ListOptions{})
	require.ErrorContains(t, err, "unknown authority")

	t.Log("A key that has expired does not fall back to the Pod's identity")
	account.Spec.EndpointCA = authority
	account.Secret("key", storetest.GoogleKey(t, func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"error": "invalid_grant"}`, http.StatusBadRequest)
	}))
	_, err = list(t.Context(), openAccount(t, account, brisk), ListOptions{})
	require.ErrorIs(t, err, ErrRefused)
	require.ErrorContains(t, err, "logging in by applicationCredentials")
}

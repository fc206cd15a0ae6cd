package bucket

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"github.com/statehook/statehook/api/v1alpha1"
)

// azureAddress is a destinationPath, taken apart as barman-cloud does.
type azureAddress struct {
	account, container, path string
	containerURL             string
}

// parseAzureAddress expects the account in the host of Azure's public cloud, and else as the path's first part.
func parseAzureAddress(destinationPath string) azureAddress {
	host, path := splitURL(destinationPath)
	var address azureAddress
	if strings.HasSuffix(host, ".blob.core.windows.net") {
		address.account, _, _ = strings.Cut(host, ".")
		address.container, address.path, _ = strings.Cut(path, "/")
		address.containerURL = "https://" + host + "/" + address.container
		return address
	}
	scheme, _, _ := strings.Cut(destinationPath, "://")
	address.account, path, _ = strings.Cut(path, "/")
	address.container, address.path, _ = strings.Cut(path, "/")
	address.containerURL = scheme + "://" + host + "/" + address.account + "/" + address.container
	return address
}

func newAzure(
	login *v1alpha1.AzureCredentials, address azureAddress, secrets secrets, client *http.Client,
) (*azureContainer, error) {
	if err := secrets.require(login.ConnectionString, login.StorageKey, login.StorageSASToken); err != nil {
		return nil, err
	}
	if login.StorageAccount != nil && secrets.value(login.StorageAccount) != address.account {
		return nil, errBadSecret(login.StorageAccount, "names another account than destinationPath")
	}
	containerClient, err := newAzureClient(login, address, secrets, client)
	return &azureContainer{client: containerClient}, err
}

func newAzureClient(
	login *v1alpha1.AzureCredentials, address azureAddress, secrets secrets, client *http.Client,
) (*container.Client, error) {
	const noRetries = -1
	options := &container.ClientOptions{}
	options.Transport = client
	options.Retry.MaxRetries = noRetries
	switch {
	case login.ConnectionString != nil:
		connection := secrets.value(login.ConnectionString)
		containerClient, err := container.NewClientFromConnectionString(connection, address.container, options)
		if err != nil {
			return nil, errBadSecret(login.ConnectionString,
				"is no connection string with an account, and with its key or a shared access signature")
		}
		return containerClient, nil
	case login.StorageKey != nil:
		key, err := container.NewSharedKeyCredential(address.account, secrets.value(login.StorageKey))
		if err != nil {
			return nil, errBadSecret(login.StorageKey, "is no storage key, which is in Base64")
		}
		return container.NewClientWithSharedKeyCredential(address.containerURL, key, options)
	case login.StorageSASToken != nil:
		signature := strings.TrimPrefix(secrets.value(login.StorageSASToken), "?")
		if !strings.Contains(signature, "sig=") || strings.ContainsAny(signature, "?\r\n") {
			return nil, errBadSecret(login.StorageSASToken, "is no shared access signature, such as sv=...&sig=...")
		}
		return container.NewClientWithNoCredential(address.containerURL+"?"+signature, options)
	}
	identity, err := newAzureIdentity(login, azcore.ClientOptions{Transport: client})
	if err != nil {
		return nil, &loginError{field: identity.field, cause: err}
	}
	return container.NewClient(address.containerURL, identity, options)
}

// azureIdentity keeps the failure of a login apart from the answers of the store.
type azureIdentity struct {
	credential azcore.TokenCredential
	field      string
}

func newAzureIdentity(login *v1alpha1.AzureCredentials, options azcore.ClientOptions) (azureIdentity, error) {
	identity := azureIdentity{field: "inheritFromAzureAD"}
	var err error
	switch {
	case login.UseDefaultAzureCredentials:
		identity.field = "useDefaultAzureCredentials"
		identity.credential, err = azidentity.NewDefaultAzureCredential(
			&azidentity.DefaultAzureCredentialOptions{ClientOptions: options})
	case !login.InheritFromAzureAD:
		err = errors.New("azureCredentials names no way to log in")
	case os.Getenv("AZURE_FEDERATED_TOKEN_FILE") != "":
		identity.credential, err = azidentity.NewWorkloadIdentityCredential(
			&azidentity.WorkloadIdentityCredentialOptions{ClientOptions: options})
	default:
		managed := &azidentity.ManagedIdentityCredentialOptions{ClientOptions: options}
		if id := os.Getenv("AZURE_CLIENT_ID"); id != "" {
			managed.ID = azidentity.ClientID(id)
		}
		identity.credential, err = azidentity.NewManagedIdentityCredential(managed)
	}
	return identity, err
}

func (i azureIdentity) GetToken(ctx context.Context, options policy.TokenRequestOptions) (azcore.AccessToken, error) {
	// All uploads wait for this token, so it must not wait for one of them.
	token, err := i.credential.GetToken(inTurn(ctx, nil), options)
	if err != nil {
		// The cause may hold an answer, which is not the store's.
		return token, &loginError{field: i.field, cause: errors.New(err.Error())}
	}
	return token, nil
}

// explainAzure turns the SDK's error into one of this package.
func explainAzure(err error) error {
	if login, found := errors.AsType[*loginError](err); found {
		return login
	}
	refusal, isRefusal := errors.AsType[*azcore.ResponseError](err)
	if !isRefusal {
		return withoutURL(err)
	}
	// The status line has a sentence. The body repeats the request, with its signature.
	message := strings.TrimPrefix(refusal.RawResponse.Status, fmt.Sprint(refusal.StatusCode))
	answer := newAnswerError(refusal.StatusCode, refusal.ErrorCode, message)
	switch refusal.ErrorCode {
	case "BlobNotFound":
		answer.kind = ErrNoSuchObject
	case "ContainerNotFound":
		answer.kind = ErrNoSuchBucket
	case "BlobAlreadyExists":
		answer.kind = ErrExists
	case "BlobArchived", "BlobBeingRehydrated":
		answer.kind = ErrOffline
	case "AuthenticationFailed":
		answer.message = "the key is wrong, or the signature has expired"
	case "Md5Mismatch":
		answer.isTransient = true
	}
	return answer
}

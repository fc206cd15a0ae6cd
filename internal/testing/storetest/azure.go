package storetest

import (
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/testing/testproc"
)

// Azurite's account, and its key.
const (
	AzureAccount = "tester"
	AzureKey     = "dGhlLXRlc3RlcnMta2V5"
)

func azureAccount(url, bucket string) Account {
	service := url + "/" + AzureAccount
	connection := fmt.Sprintf("DefaultEndpointsProtocol=http;AccountName=%s;AccountKey=%s;BlobEndpoint=%s;",
		AzureAccount, AzureKey, service)
	account := Account{
		Spec:          &v1alpha1.ObjectStore{DestinationPath: service + "/" + bucket + "/some/path"},
		barmanOptions: []string{"--cloud-provider=azure-blob-storage"},
		barmanEnv:     []string{"AZURE_STORAGE_CONNECTION_STRING=" + connection},
	}
	account.Spec.AzureCredentials = &v1alpha1.AzureCredentials{ConnectionString: account.Secret("key", connection)}
	return account
}

// Azurite starts Microsoft's emulator of Azure Blob Storage.
func Azurite(tb testing.TB) Server {
	tb.Helper()
	port := fmt.Sprint(testproc.FreePort(tb))
	cmd := exec.Command(program(tb, "azurite", "azurite-blob"),
		"--blobHost", "127.0.0.1", "--blobPort", port, "--disableTelemetry", "--silent", "--skipApiVersionCheck")
	cmd.Env = append(os.Environ(), "AZURITE_ACCOUNTS="+AzureAccount+":"+AzureKey)
	url := "http://127.0.0.1:" + port
	start(tb, url, cmd)
	return Server{URL: url, account: azureAccount}
}

package bucket

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func FuzzADestinationPathKeepsItsParts(f *testing.F) {
	f.Add("s3://bucket/a%20b//c?query")
	f.Add("https://account.blob.core.windows.net/container/path")
	f.Add("http://127.0.0.1:10000/account/container/path#fragment")
	f.Fuzz(func(t *testing.T, destination string) {
		host, path := splitURL(destination)
		assert.NotContains(t, host, "/")
		assert.False(t, strings.ContainsAny(host+path, "?#"))
		assert.Contains(t, destination, strings.TrimSuffix(host+"/"+path, "/"))

		azure := parseAzureAddress(destination)
		assert.NotContains(t, azure.account+azure.container, "/")
		assert.True(t, strings.HasSuffix(path, azure.path))
		assert.Contains(t, azure.containerURL, "://"+host+"/")
	})
}

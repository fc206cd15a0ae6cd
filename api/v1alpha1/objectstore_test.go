package v1alpha1

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/yaml"
)

func TestAStoreRefusesWhatItsProviderCannotDo(t *testing.T) {
	const (
		key       = "{name: a, key: b}"
		s3        = "destinationPath: s3://a, s3Credentials: {inheritFromIAMRole: true}, "
		google    = "destinationPath: gs://a, googleCredentials: {gkeEnvironment: true}, "
		identity  = "azureCredentials: {inheritFromAzureAD: true}, "
		connected = "azureCredentials: {connectionString: " + key + "}, "
		public    = "destinationPath: https://a.blob.core.windows.net/c, "
		azure     = public + identity
	)
	const eleven = "a: v, b: v, c: v, d: v, e: v, f: v, g: v, h: v, i: v, j: v, k: v, "
	for _, test := range []struct{ spec, refusedField string }{
		{s3 + `tags: {"für wen": "a@b"}`, ""},
		{s3 + "tags: {" + eleven + "}", "tags"},
		{s3 + `historyTags: {"a": "b,c"}`, "historyTags[a]"},
		{s3 + `historyTags: {"a": "b,c"}, endpointURL: "http://s3"`, ""},
		{s3 + `tags: {"aws:a": b}`, "tags[aws:a]"},
		{s3 + `tags: {"": b}`, "tags[]"},
		{s3 + "tags: {a: " + strings.Repeat("v", 257) + "}", "tags[a]"},
		{google + "tags: {" + eleven + "}", ""},
		{google + "tags: {a: " + strings.Repeat("v", 8192) + "}", "tags"},
		{google + "data: {encryption: AES256}", "data.encryption"},
		{azure + `tags: {a: "b@c"}`, "tags[a]"},
		{azure + "wal: {encryption: AES256}", "wal.encryption"},
		{azure + `endpointURL: "http://a"`, "endpointURL"},
		{public + "azureCredentials: {connectionString: " + key + ", storageAccount: " + key + "}", "azureCredentials"},
		{identity + `destinationPath: "https://a.blob.core.windows.net/"`, "destinationPath"},
		{identity + `destinationPath: "https://a.blob.core.windows.net/c?sig=x"`, "destinationPath"},
		{identity + `destinationPath: "https://a.blob.core.usgovcloudapi.net/a/c"`, "destinationPath"},
		{connected + `destinationPath: "https://a.blob.core.usgovcloudapi.net/a/c"`, ""},
		{connected + `destinationPath: "http://azurite:10000/a/c"`, ""},
		{connected + `destinationPath: "http://azurite:10000/c"`, "destinationPath"},
	} {
		var store ObjectStore
		require.NoError(t, yaml.UnmarshalStrict([]byte("{"+test.spec+"}"), &store), test.spec)
		var refused []string
		for _, err := range store.ValidateAt(field.NewPath("store")) {
			refused = append(refused, strings.TrimPrefix(err.Field, "store."))
		}
		assert.Equal(t, test.refusedField, strings.Join(refused, " "), test.spec)
	}
}

package storetest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/testing/testproc"
)

const (
	s3KeyID = "tester"
	s3Key   = "the-testers-key"
)

func s3Account(url, bucket string) Account {
	account := Account{
		Spec:          &v1alpha1.ObjectStore{DestinationPath: "s3://" + bucket + "/some/path", EndpointURL: url},
		barmanOptions: []string{"--cloud-provider=aws-s3", "--endpoint-url=" + url},
		barmanEnv:     []string{"AWS_ACCESS_KEY_ID=" + s3KeyID, "AWS_SECRET_ACCESS_KEY=" + s3Key},
	}
	account.Spec.S3Credentials.AccessKeyID = account.Secret("id", s3KeyID)
	account.Spec.S3Credentials.SecretAccessKey = account.Secret("key", s3Key)
	return account
}

// Memory starts an S3 server that takes any key.
func Memory(tb testing.TB) Server {
	tb.Helper()
	return Server{URL: Serve(tb, gofakes3.New(s3mem.New()).Server().ServeHTTP), account: s3Account}
}

// SeaweedFS starts a real S3 server.
func SeaweedFS(tb testing.TB) Server {
	tb.Helper()
	config := filepath.Join(tb.TempDir(), "s3.json")
	identities := fmt.Sprintf(`{"identities": [{"name": %[1]q, "actions": ["Admin"], `+
		`"credentials": [{"accessKey": %[1]q, "secretKey": %q}]}]}`, s3KeyID, s3Key)
	require.NoError(tb, os.WriteFile(config, []byte(identities), 0o600))
	port := testproc.FreePort(tb)
	args := []string{
		"server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.raftHashicorp",
		"-master.volumeSizeLimitMB=1024", "-volume.max=500",
		"-s3", "-s3.ip.bind=127.0.0.1", "-s3.port.iceberg=0", "-s3.config=" + config, fmt.Sprint("-s3.port=", port),
	}
	for _, listener := range []string{
		"master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc",
		"s3.port.grpc",
	} {
		args = append(args, fmt.Sprintf("-%s=%d", listener, testproc.FreePort(tb)))
	}
	url := fmt.Sprint("http://127.0.0.1:", port)
	start(tb, url, exec.Command(program(tb, "seaweedfs", "weed"), args...))
	return Server{URL: url, account: s3Account}
}

package storetest

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"net/textproto"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/testing/testproc"
)

// GoogleKey is that of a service account, whose tokens come from a handler.
func GoogleKey(tb testing.TB, tokens http.HandlerFunc) string {
	tb.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(tb, err)
	encoded := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
	return fmt.Sprintf(`{"type": "service_account", "project_id": "test", "client_email": "tester@test.invalid", `+
		`"private_key": %q, "token_uri": %q}`, encoded, Serve(tb, tokens))
}

// GrantToken answers a request for an OAuth token with "the-token".
func GrantToken(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	_, _ = io.WriteString(w, `{"access_token": "the-token", "token_type": "Bearer", "expires_in": 3600}`)
}

// FakeGCS starts an emulator of Google Cloud Storage, which takes any token.
func FakeGCS(tb testing.TB) Server {
	tb.Helper()
	port := fmt.Sprint(testproc.FreePort(tb))
	url := "http://127.0.0.1:" + port
	start(tb, url, exec.Command(program(tb, "fake-gcs-server", "fake-gcs-server"), "-backend=memory", "-scheme=http",
		"-host=127.0.0.1", "-port="+port, "-external-url="+url, "-public-host=127.0.0.1:"+port, "-log-level=error"))
	key := GoogleKey(tb, GrantToken)
	googleAccount := func(url, bucket string) Account {
		account := Account{
			Spec:          &v1alpha1.ObjectStore{DestinationPath: "gs://" + bucket + "/some/path", EndpointURL: url},
			barmanOptions: []string{"--cloud-provider=google-cloud-storage"},
			barmanEnv:     []string{"STORAGE_EMULATOR_HOST=" + url, "GOOGLE_CLOUD_PROJECT=test"},
		}
		account.Spec.GoogleCredentials = &v1alpha1.GoogleCredentials{ApplicationCredentials: account.Secret("key", key)}
		return account
	}
	return Server{URL: url, account: googleAccount}.Behind(tb, splitBatches).Behind(tb, joinParts())
}

// splitBatches adds what the emulator lacks, and barman-cloud deletes with: a request that holds several others.
func splitBatches(w http.ResponseWriter, r *http.Request, store http.Handler) {
	if r.URL.Path != "/batch/storage/v1" {
		store.ServeHTTP(w, r)
		return
	}
	requests, err := r.MultipartReader()
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	var body bytes.Buffer
	answers := multipart.NewWriter(&body)
	for part, err := requests.NextPart(); err == nil; part, err = requests.NextPart() {
		var method, target string
		_, _ = fmt.Fscan(part, &method, &target)
		answer := httptest.NewRecorder()
		store.ServeHTTP(answer, httptest.NewRequest(method, target, nil))
		out, _ := answers.CreatePart(textproto.MIMEHeader{"Content-Type": {"application/http"}})
		fmt.Fprintf(out, "HTTP/1.1 %d Status\r\nContent-Type: application/json\r\n\r\n%s", answer.Code, answer.Body)
	}
	_ = answers.Close()
	w.Header().Set("Content-Type", "multipart/mixed; boundary="+answers.Boundary())
	_, _ = body.WriteTo(w)
}

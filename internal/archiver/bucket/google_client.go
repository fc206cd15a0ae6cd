package bucket

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/option"
	"google.golang.org/api/storage/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/archiver/protocol"
)

func newGoogle(
	ctx context.Context, store *v1alpha1.ObjectStore, name string, secrets secrets, client *http.Client,
) (*googleBucket, error) {
	// A token is also needed to clear an upload away that was called off.
	loginCtx := context.WithValue(context.WithoutCancel(ctx), oauth2.HTTPClient, client)
	identity, err := newGoogleIdentity(loginCtx, store.GoogleCredentials, secrets)
	if err != nil {
		return nil, err
	}
	loggedIn := *client
	loggedIn.Transport = &oauth2.Transport{Source: identity, Base: client.Transport}
	options := []option.ClientOption{option.WithHTTPClient(&loggedIn)}
	if store.EndpointURL != "" {
		options = append(options, option.WithEndpoint(strings.TrimRight(store.EndpointURL, "/")+"/storage/v1/"))
	}
	service, err := storage.NewService(ctx, options...)
	return &googleBucket{service: service, client: &loggedIn, name: name, project: identity.credentials.ProjectID}, err
}

// googleIdentity keeps the failure of a login apart from the answers of the store.
type googleIdentity struct {
	credentials *google.Credentials
	field       string
}

// newGoogleIdentity looks for the Pod's identity only if the spec asks for it.
func newGoogleIdentity(
	ctx context.Context, login *v1alpha1.GoogleCredentials, secrets secrets,
) (googleIdentity, error) {
	const scope = storage.DevstorageReadWriteScope
	if ref := login.ApplicationCredentials; ref != nil {
		key, err := google.CredentialsFromJSONWithType(ctx, []byte(secrets.value(ref)), google.ServiceAccount, scope)
		if err != nil {
			return googleIdentity{}, errBadSecret(ref, "is not the key of a service account, as JSON")
		}
		return googleIdentity{credentials: key, field: "applicationCredentials"}, nil
	}
	if !login.GKEEnvironment {
		return googleIdentity{}, errors.New("googleCredentials names no way to log in")
	}
	ofPod, err := google.FindDefaultCredentials(ctx, scope)
	if err != nil {
		return googleIdentity{}, &loginError{field: "gkeEnvironment", cause: err}
	}
	return googleIdentity{credentials: ofPod, field: "gkeEnvironment"}, nil
}

func (i googleIdentity) Token() (*oauth2.Token, error) {
	token, err := i.credentials.TokenSource.Token()
	if refusal, found := errors.AsType[*oauth2.RetrieveError](err); found {
		message := strings.Join(strings.Fields(string(refusal.Body)), " ")
		answer := newAnswerError(refusal.Response.StatusCode, "", message)
		// This is the answer to a key that has expired or was deleted.
		if answer.status == http.StatusBadRequest {
			answer.kind = ErrRefused
		}
		err = answer
	}
	if err != nil {
		return nil, &loginError{field: i.field, cause: err}
	}
	return token, nil
}

// explainGoogle turns the SDK's error into one of this package. Google has no code for what is missing, so the caller
// says what its request can miss.
func explainGoogle(err error, ifNotFound protocol.Kind) error {
	if login, found := errors.AsType[*loginError](err); found {
		return login
	}
	refusal, isRefusal := errors.AsType[*googleapi.Error](err)
	if !isRefusal {
		return withoutURL(err)
	}
	var reason string
	if len(refusal.Errors) > 0 {
		reason = refusal.Errors[0].Reason
	}
	answer := newAnswerError(refusal.Code, reason, cmp.Or(refusal.Message, refusal.Body))
	// Only a download is refused in plain text. Anything else that is not in Google's form comes from another server.
	isGoogles := refusal.Message != "" || ifNotFound == ErrNoSuchObject
	switch {
	case refusal.Code != http.StatusNotFound || !isGoogles:
	case strings.Contains(answer.message, "bucket does not exist"):
		answer.kind = ErrNoSuchBucket
	default:
		answer.kind = ifNotFound
	}
	return answer
}

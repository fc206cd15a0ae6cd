package bucket

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/statehook/statehook/api/v1alpha1"
)

// defaultRegion is asked first if none is named. It tells where the bucket is.
const defaultRegion = "us-east-1"

func newS3(
	ctx context.Context, store *v1alpha1.ObjectStore, name string, secrets secrets, client *http.Client,
) (*s3Bucket, error) {
	settings, err := loadAWSConfig(ctx, store.S3Credentials, secrets)
	if err != nil {
		return nil, err
	}
	bucket := &s3Bucket{name: &name}
	bucket.region.Store(&settings.Region)
	bucket.client = s3.NewFromConfig(settings, func(o *s3.Options) {
		o.BaseEndpoint = cmp.Or(unlessEmpty(store.EndpointURL), o.BaseEndpoint)
		bucket.isImitation = o.BaseEndpoint != nil
		o.UsePathStyle = bucket.isImitation
		o.HTTPClient = client
		o.Retryer = aws.NopRetryer{}
		o.Logger = logging.Nop{}
		// Many imitations refuse the newer checksums, and do not answer an Expect header.
		o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
		o.ContinueHeaderThresholdBytes = -1
		o.APIOptions = append(o.APIOptions, withoutAcceptEncoding)
	})
	return bucket, nil
}

// loadAWSConfig looks for the Pod's identity only if the spec asks for it.
func loadAWSConfig(ctx context.Context, login v1alpha1.S3Credentials, secrets secrets) (aws.Config, error) {
	options := []func(*config.LoadOptions) error{
		config.WithRegion(secrets.value(login.Region)),
		config.WithDefaultRegion(defaultRegion),
		config.WithHTTPClient(awshttp.NewBuildableClient().WithTimeout(defaultPatience.silence)),
	}
	if !login.InheritFromIAMRole {
		if err := secrets.require(login.AccessKeyID, login.SecretAccessKey); err != nil {
			return aws.Config{}, err
		}
		key := credentials.NewStaticCredentialsProvider(
			secrets.value(login.AccessKeyID), secrets.value(login.SecretAccessKey), secrets.value(login.SessionToken))
		options = append(options,
			config.WithCredentialsProvider(key), config.WithEC2IMDSClientEnableState(imds.ClientDisabled))
	}
	settings, err := config.LoadDefaultConfig(ctx, options...)
	if err != nil {
		return aws.Config{}, fmt.Errorf("reading the AWS settings of the Pod's environment: %w", err)
	}
	if login.InheritFromIAMRole {
		settings.Credentials = podIdentity{settings.Credentials}
	}
	return settings, nil
}

// podIdentity keeps the failure of a login apart from the answers of the store.
type podIdentity struct{ aws.CredentialsProvider }

func (p podIdentity) Retrieve(ctx context.Context) (aws.Credentials, error) {
	key, err := p.CredentialsProvider.Retrieve(ctx)
	if refusal, found := errors.AsType[smithy.APIError](err); found {
		err = fmt.Errorf("%s: %s", refusal.ErrorCode(), refusal.ErrorMessage())
	}
	if err != nil {
		return key, &loginError{field: "inheritFromIAMRole", cause: err}
	}
	return key, nil
}

// withoutAcceptEncoding keeps that header out of the signature, since some proxies change it.
func withoutAcceptEncoding(stack *middleware.Stack) error {
	_, _ = stack.Finalize.Remove("DisableAcceptEncodingGzip")
	return nil
}

// withMD5Checksum is for a request that needs a checksum. The SDK would choose one that many imitations do not know.
func withMD5Checksum(o *s3.Options) {
	o.APIOptions = append(o.APIOptions, func(stack *middleware.Stack) error {
		_, _ = stack.Initialize.Remove("AWSChecksum:SetupInputContext")
		_, _ = stack.Build.Remove("AWSChecksum:RequestMetricsTracking")
		_, _ = stack.Finalize.Remove("AWSChecksum:ComputeInputPayloadChecksum")
		_, _ = stack.Finalize.Remove("addInputChecksumTrailer")
		return smithyhttp.AddContentChecksumMiddleware(stack)
	})
}

func (b *s3Bucket) inRegion(o *s3.Options) { o.Region = *b.region.Load() }

var expectedRegion = regexp.MustCompile(`expecting '([\w-]+)'`)

// explain turns the SDK's error into one of this package. It learns the bucket's region from it.
func (b *s3Bucket) explain(err error) error {
	if login, found := errors.AsType[*loginError](err); found {
		return login
	}
	response, hasResponse := errors.AsType[*smithyhttp.ResponseError](err)
	refusal, isRefusal := errors.AsType[smithy.APIError](err)
	var answer *answerError
	switch {
	case hasResponse && isRefusal:
		answer = newS3Answer(response.HTTPStatusCode(), refusal.ErrorCode(), refusal.ErrorMessage())
	case hasResponse && response.HTTPStatusCode() >= http.StatusMultipleChoices:
		answer = newAnswerError(response.HTTPStatusCode(), "", "")
	default:
		return withoutURL(err)
	}
	region := response.Response.Header.Get("X-Amz-Bucket-Region")
	if match := expectedRegion.FindStringSubmatch(answer.message); match != nil {
		region = match[1]
	}
	if region != "" && answer.status <= http.StatusBadRequest {
		previous := b.region.Swap(&region)
		// A parallel request may have made the correction already.
		wasMisdirected := answer.status < http.StatusBadRequest || answer.code == "AuthorizationHeaderMalformed"
		answer.isTransient = answer.isTransient || wasMisdirected || *previous != region
	}
	return answer
}

func newS3Answer(status int, code, message string) *answerError {
	answer := newAnswerError(status, code, message)
	switch code {
	case "NoSuchKey":
		answer.kind = ErrNoSuchObject
	case "NoSuchBucket":
		answer.kind = ErrNoSuchBucket
	case "InvalidObjectState":
		answer.kind = ErrOffline
	case "AccessDenied", "ExpiredToken", "InvalidToken", "TokenRefreshRequired":
		answer.kind = ErrRefused
	case "SlowDown", "InternalError", "RequestTimeout", "ConditionalRequestConflict", "OperationAborted", "BadDigest":
		answer.isTransient = true
	}
	return answer
}

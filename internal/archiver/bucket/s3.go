package bucket

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

// s3Bucket is the [provider] for Amazon S3, and for the stores that imitate it.
type s3Bucket struct {
	client *s3.Client
	name   *string
	// isImitation is true if the store is not known to be Amazon's.
	isImitation bool
	// region is corrected by the first answer that names another.
	region atomic.Pointer[string]
}

func (b *s3Bucket) get(ctx context.Context, key string, offset int64) (download, error) {
	input := &s3.GetObjectInput{Bucket: b.name, Key: &key}
	if offset > 0 {
		input.Range = new(fmt.Sprintf("bytes=%d-", offset))
	}
	output, err := b.client.GetObject(ctx, input, b.inRegion)
	if err != nil {
		return download{}, b.explain(err)
	}
	return download{body: output.Body, length: lengthOf(output.ContentLength), version: valueOf(output.ETag)}, nil
}

func (b *s3Bucket) put(ctx context.Context, key string, content []byte, options PutOptions) error {
	return b.write(ctx, key, options, func(ifNoneMatch *string) error {
		_, err := b.client.PutObject(ctx, &s3.PutObjectInput{
			Bucket:               b.name,
			Key:                  &key,
			Body:                 bytes.NewReader(content),
			ContentMD5:           contentMD5(content),
			IfNoneMatch:          ifNoneMatch,
			ServerSideEncryption: types.ServerSideEncryption(options.Encryption),
			Tagging:              tagging(options.Tags),
		}, b.inRegion)
		return b.explain(err)
	})
}

// write makes the request that brings an object into being, with the condition that the options ask for.
func (b *s3Bucket) write(ctx context.Context, key string, options PutOptions, request func(*string) error) error {
	if !options.OnlyNew {
		return request(nil)
	}
	// Some imitations ignore the condition, and some refuse it. A look beforehand leaves only a short race.
	if b.isImitation {
		_, err := b.client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: b.name, Key: &key}, b.inRegion)
		if err == nil {
			return ErrExists
		}
		// This answer has no body. The request itself gets a refusal that says more.
		if err := b.explain(err); isTransient(err) {
			return err
		}
	}
	err := request(new("*"))
	if b.isImitation && isNotImplemented(err) {
		return request(nil)
	}
	return err
}

func isNotImplemented(err error) bool {
	answer, found := errors.AsType[*answerError](err)
	return found && (answer.status == http.StatusNotImplemented || answer.code == "NotImplemented")
}

func (b *s3Bucket) listPage(ctx context.Context, options ListOptions, token string) ([]Object, string, error) {
	input := &s3.ListObjectsV2Input{
		Bucket:            b.name,
		Prefix:            &options.Prefix,
		StartAfter:        unlessEmpty(options.StartAfter),
		ContinuationToken: unlessEmpty(token),
	}
	if options.Shallow {
		input.Delimiter = new("/")
	}
	page, err := b.client.ListObjectsV2(ctx, input, b.inRegion)
	if err != nil {
		return nil, "", b.explain(err)
	}
	if page.Name == nil && page.IsTruncated == nil {
		return nil, "", errNoListing
	}
	var objects []Object
	for _, item := range page.Contents {
		objects = append(objects,
			Object{Key: valueOf(item.Key), Size: valueOf(item.Size), Modified: valueOf(item.LastModified)})
	}
	for _, item := range page.CommonPrefixes {
		objects = append(objects, Object{Key: valueOf(item.Prefix)})
	}
	if !valueOf(page.IsTruncated) {
		return objects, "", nil
	}
	next := valueOf(page.NextContinuationToken)
	if next == "" {
		return nil, "", errors.New("the store has cut the listing short, and names no next page")
	}
	return objects, next, nil
}

func (*s3Bucket) deleteLimit() int { return 1000 }

func (b *s3Bucket) delete(ctx context.Context, keys []string) error {
	batch := &types.Delete{Quiet: new(true)}
	for _, key := range keys {
		batch.Objects = append(batch.Objects, types.ObjectIdentifier{Key: &key})
	}
	input := &s3.DeleteObjectsInput{Bucket: b.name, Delete: batch}
	output, err := b.client.DeleteObjects(ctx, input, b.inRegion, withMD5Checksum)
	if err != nil {
		return b.explain(err)
	}
	// The request succeeds even if every key fails.
	for _, failure := range output.Errors {
		answer := newS3Answer(http.StatusOK, valueOf(failure.Code), valueOf(failure.Message))
		if answer.kind != ErrNoSuchObject {
			return fmt.Errorf("%s: %w", valueOf(failure.Key), answer)
		}
	}
	return nil
}

func (b *s3Bucket) createBucket(ctx context.Context) error {
	input := &s3.CreateBucketInput{Bucket: b.name}
	// Amazon refuses to be told its default.
	if region := *b.region.Load(); region != defaultRegion {
		constraint := types.BucketLocationConstraint(region)
		input.CreateBucketConfiguration = &types.CreateBucketConfiguration{LocationConstraint: constraint}
	}
	_, err := b.client.CreateBucket(ctx, input, b.inRegion)
	return b.explain(err)
}

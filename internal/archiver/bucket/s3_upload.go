package bucket

import (
	"bytes"
	"context"
	"crypto/md5"
	"encoding/base64"
	"net/url"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

// contentMD5 is the one checksum that every store knows. A bucket with Object Lock takes nothing without one.
func contentMD5(content []byte) *string {
	sum := md5.Sum(content)
	return new(base64.StdEncoding.EncodeToString(sum[:]))
}

func tagging(tags map[string]string) *string {
	query := url.Values{}
	for key, value := range tags {
		query.Set(key, value)
	}
	return unlessEmpty(strings.ReplaceAll(query.Encode(), "+", "%20"))
}

// s3Upload is a multipart upload.
type s3Upload struct {
	bucket  *s3Bucket
	key, id *string
	options PutOptions

	mutex sync.Mutex
	etags map[int]*string
}

func (b *s3Bucket) beginUpload(ctx context.Context, key string, options PutOptions) (upload, error) {
	output, err := b.client.CreateMultipartUpload(ctx, &s3.CreateMultipartUploadInput{
		Bucket:               b.name,
		Key:                  &key,
		ServerSideEncryption: types.ServerSideEncryption(options.Encryption),
		Tagging:              tagging(options.Tags),
	}, b.inRegion)
	if err != nil {
		return nil, b.explain(err)
	}
	return &s3Upload{bucket: b, key: &key, id: output.UploadId, options: options, etags: map[int]*string{}}, nil
}

func (*s3Upload) needsOrder() bool { return false }

func (u *s3Upload) putPart(ctx context.Context, part part) error {
	output, err := u.bucket.client.UploadPart(ctx, &s3.UploadPartInput{
		Bucket:     u.bucket.name,
		Key:        u.key,
		UploadId:   u.id,
		PartNumber: new(int32(part.index + 1)),
		Body:       bytes.NewReader(part.content),
		ContentMD5: contentMD5(part.content),
	}, u.bucket.inRegion)
	if err != nil {
		return u.bucket.explain(err)
	}
	u.mutex.Lock()
	defer u.mutex.Unlock()
	u.etags[part.index] = output.ETag
	return nil
}

func (u *s3Upload) complete(ctx context.Context, parts int) error {
	whole := &types.CompletedMultipartUpload{}
	for index := range parts {
		whole.Parts = append(whole.Parts, types.CompletedPart{PartNumber: new(int32(index + 1)), ETag: u.etags[index]})
	}
	return u.bucket.write(ctx, *u.key, u.options, func(ifNoneMatch *string) error {
		_, err := u.bucket.client.CompleteMultipartUpload(ctx, &s3.CompleteMultipartUploadInput{
			Bucket:          u.bucket.name,
			Key:             u.key,
			UploadId:        u.id,
			MultipartUpload: whole,
			IfNoneMatch:     ifNoneMatch,
		}, u.bucket.inRegion)
		return u.bucket.explain(err)
	})
}

func (u *s3Upload) abort(ctx context.Context) error {
	input := &s3.AbortMultipartUploadInput{Bucket: u.bucket.name, Key: u.key, UploadId: u.id}
	_, err := u.bucket.client.AbortMultipartUpload(ctx, input, u.bucket.inRegion)
	return u.bucket.explain(err)
}

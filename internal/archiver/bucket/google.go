package bucket

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"net/http"
	"time"

	"google.golang.org/api/googleapi"
	"google.golang.org/api/storage/v1"
)

// googleBucket is the [provider] for Google Cloud Storage.
type googleBucket struct {
	service *storage.Service
	client  *http.Client
	name    string
	// project is the one in which a missing bucket is created.
	project string
}

const binaryContent = "application/octet-stream"

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func googleChecksum(crc uint32) string {
	return base64.StdEncoding.EncodeToString(binary.BigEndian.AppendUint32(nil, crc))
}

func (b *googleBucket) get(ctx context.Context, key string, offset int64) (download, error) {
	call := b.service.Objects.Get(b.name, key).Context(ctx)
	if offset > 0 {
		call.Header().Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	answer, err := call.Download() //nolint:bodyclose // The reader of the download closes it.
	if err != nil {
		return download{}, explainGoogle(err, ErrNoSuchObject)
	}
	version := answer.Header.Get("X-Goog-Generation")
	return download{body: answer.Body, length: answer.ContentLength, version: version}, nil
}

func (b *googleBucket) put(ctx context.Context, key string, content []byte, options PutOptions) error {
	const inOneRequest = 0
	object := &storage.Object{
		Name:     key,
		Metadata: options.Tags,
		Crc32c:   googleChecksum(crc32.Checksum(content, castagnoli)),
	}
	call := b.service.Objects.Insert(b.name, object).Context(ctx)
	call.Media(bytes.NewReader(content), googleapi.ChunkSize(inOneRequest), googleapi.ContentType(binaryContent))
	if options.OnlyNew {
		call.IfGenerationMatch(0)
	}
	_, err := call.Do()
	return explainGoogle(err, ErrNoSuchBucket)
}

func (b *googleBucket) listPage(ctx context.Context, options ListOptions, token string) ([]Object, string, error) {
	call := b.service.Objects.List(b.name).Context(ctx).Prefix(options.Prefix)
	call.Fields("kind", "nextPageToken", "prefixes", "items(name,size,updated)").MaxResults(pageSize)
	if options.StartAfter != "" {
		call.StartOffset(options.StartAfter)
	}
	if options.Shallow {
		call.Delimiter("/")
	}
	if token != "" {
		call.PageToken(token)
	}
	page, err := call.Do()
	switch {
	case err != nil:
		return nil, "", explainGoogle(err, ErrNoSuchBucket)
	case page.Kind != "storage#objects":
		return nil, "", errNoListing
	}
	var objects []Object
	for _, item := range page.Items {
		modified, err := time.Parse(time.RFC3339, item.Updated)
		if err != nil {
			return nil, "", fmt.Errorf("reading the time of %s: %w", item.Name, err)
		}
		objects = append(objects, Object{Key: item.Name, Size: int64(item.Size), Modified: modified})
	}
	for _, prefix := range page.Prefixes {
		objects = append(objects, Object{Key: prefix})
	}
	return objects, page.NextPageToken, nil
}

// The SDK has no batches.
func (*googleBucket) deleteLimit() int { return 1 }

func (b *googleBucket) delete(ctx context.Context, keys []string) error {
	err := b.service.Objects.Delete(b.name, keys[0]).Context(ctx).Do()
	if err := explainGoogle(err, ErrNoSuchObject); !errors.Is(err, ErrNoSuchObject) {
		return err
	}
	return nil
}

func (b *googleBucket) createBucket(ctx context.Context) error {
	_, err := b.service.Buckets.Insert(b.project, &storage.Bucket{Name: b.name}).Context(ctx).Do()
	return explainGoogle(err, "")
}

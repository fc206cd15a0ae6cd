package bucket

import (
	"bytes"
	"context"
	"crypto/md5"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/streaming"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blockblob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
)

// azureContainer is the [provider] for Azure Blob Storage.
type azureContainer struct{ client *container.Client }

func (c *azureContainer) get(ctx context.Context, key string, offset int64) (download, error) {
	options := &blob.DownloadStreamOptions{Range: blob.HTTPRange{Offset: offset}}
	answer, err := c.client.NewBlobClient(key).DownloadStream(ctx, options)
	if err != nil {
		return download{}, explainAzure(err)
	}
	version := string(valueOf(answer.ETag))
	return download{body: answer.Body, length: lengthOf(answer.ContentLength), version: version}, nil
}

func (c *azureContainer) put(ctx context.Context, key string, content []byte, options PutOptions) error {
	body := streaming.NopCloser(bytes.NewReader(content))
	_, err := c.client.NewBlockBlobClient(key).Upload(ctx, body, &blockblob.UploadOptions{
		AccessConditions:        azureConditions(options),
		Tags:                    options.Tags,
		TransactionalValidation: azureChecksum(content),
	})
	return explainAzure(err)
}

func azureConditions(options PutOptions) *blob.AccessConditions {
	if !options.OnlyNew {
		return nil
	}
	onlyNew := &blob.ModifiedAccessConditions{IfNoneMatch: new(azcore.ETagAny)}
	return &blob.AccessConditions{ModifiedAccessConditions: onlyNew}
}

func azureChecksum(content []byte) blob.TransferValidationType {
	sum := md5.Sum(content)
	return blob.TransferValidationTypeMD5(sum[:])
}

func (c *azureContainer) listPage(ctx context.Context, options ListOptions, token string) ([]Object, string, error) {
	if options.Shallow {
		return c.listShallowPage(ctx, options.Prefix, token)
	}
	query := &container.ListBlobsFlatOptions{Prefix: &options.Prefix, Marker: unlessEmpty(token)}
	query.MaxResults = new(int32(pageSize))
	if token == "" {
		query.StartFrom = unlessEmpty(options.StartAfter)
	}
	page, err := c.client.NewListBlobsFlatPager(query).NextPage(ctx)
	switch {
	case err != nil:
		return nil, "", explainAzure(err)
	case page.Segment == nil:
		return nil, "", errNoListing
	}
	return azureObjects(page.Segment.BlobItems), valueOf(page.NextMarker), nil
}

func (c *azureContainer) listShallowPage(ctx context.Context, prefix, token string) ([]Object, string, error) {
	query := &container.ListBlobsHierarchyOptions{Prefix: &prefix, Marker: unlessEmpty(token)}
	page, err := c.client.NewListBlobsHierarchyPager("/", query).NextPage(ctx)
	switch {
	case err != nil:
		return nil, "", explainAzure(err)
	case page.Segment == nil:
		return nil, "", errNoListing
	}
	objects := azureObjects(page.Segment.BlobItems)
	for _, folder := range page.Segment.BlobPrefixes {
		objects = append(objects, Object{Key: valueOf(folder.Name)})
	}
	return objects, valueOf(page.NextMarker), nil
}

func azureObjects(blobs []*container.BlobItem) []Object {
	var objects []Object
	for _, item := range blobs {
		properties := valueOf(item.Properties)
		// An account with a hierarchical namespace lists its folders too.
		if valueOf(properties.ResourceType) == "directory" {
			continue
		}
		objects = append(objects, Object{
			Key:      valueOf(item.Name),
			Size:     valueOf(properties.ContentLength),
			Modified: valueOf(properties.LastModified),
		})
	}
	return objects
}

// A batch would need more rights than some signatures have.
func (*azureContainer) deleteLimit() int { return 1 }

func (c *azureContainer) delete(ctx context.Context, keys []string) error {
	_, err := c.client.NewBlobClient(keys[0]).Delete(ctx, nil)
	if err := explainAzure(err); !errors.Is(err, ErrNoSuchObject) {
		return err
	}
	return nil
}

func (c *azureContainer) createBucket(ctx context.Context) error {
	_, err := c.client.Create(ctx, nil)
	return explainAzure(err)
}

// azureUpload is the blocks of a blob.
type azureUpload struct {
	blob *blockblob.Client
	// id keeps its blocks apart from those of another upload to the same key.
	id      string
	options PutOptions
}

func (c *azureContainer) beginUpload(ctx context.Context, key string, options PutOptions) (upload, error) {
	// An upload begins with its first block. This finds a missing container, with the rights that any signature has.
	if _, _, err := c.listPage(ctx, ListOptions{Prefix: key}, ""); err != nil {
		return nil, err
	}
	return &azureUpload{blob: c.client.NewBlockBlobClient(key), id: rand.Text(), options: options}, nil
}

// blockID has the same length for every block, as Azure requires.
func (u *azureUpload) blockID(index int) string {
	return base64.StdEncoding.EncodeToString(fmt.Appendf(nil, "%s-%06d", u.id, index))
}

func (*azureUpload) needsOrder() bool { return false }

func (u *azureUpload) putPart(ctx context.Context, part part) error {
	body := streaming.NopCloser(bytes.NewReader(part.content))
	options := &blockblob.StageBlockOptions{TransactionalValidation: azureChecksum(part.content)}
	_, err := u.blob.StageBlock(ctx, u.blockID(part.index), body, options)
	return explainAzure(err)
}

func (u *azureUpload) complete(ctx context.Context, parts int) error {
	var blocks []string
	for index := range parts {
		blocks = append(blocks, u.blockID(index))
	}
	options := &blockblob.CommitBlockListOptions{AccessConditions: azureConditions(u.options), Tags: u.options.Tags}
	_, err := u.blob.CommitBlockList(ctx, blocks, options)
	return explainAzure(err)
}

// abort has no request. Azure deletes the blocks by itself after a week.
func (*azureUpload) abort(context.Context) error { return nil }

package bucket

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"net/http"
	"net/url"

	"google.golang.org/api/googleapi"
	"google.golang.org/api/storage/v1"
)

// googleUpload is a resumable upload. The SDK's own cannot be given a part at a time, nor be cancelled.
// Its parts must be multiples of 256 KiB, as [PartSize] is.
type googleUpload struct {
	client *http.Client
	// session is its URL, which is as good as a login.
	session string
	// checksum covers the parts that have arrived.
	checksum uint32
}

func (b *googleBucket) beginUpload(ctx context.Context, key string, options PutOptions) (upload, error) {
	object, err := json.Marshal(&storage.Object{Name: key, Metadata: options.Tags, ContentType: binaryContent})
	if err != nil {
		return nil, err
	}
	query := url.Values{"uploadType": {"resumable"}, "name": {key}}
	if options.OnlyNew {
		query.Set("ifGenerationMatch", "0")
	}
	address := googleapi.ResolveRelative(b.service.BasePath, "/upload/storage/v1/b/"+b.name+"/o") + "?" + query.Encode()
	target := &googleUpload{client: b.client}
	answer, err := target.send(ctx, http.MethodPost, address, http.Header{"Content-Type": {"application/json"}}, object)
	if err != nil {
		return nil, explainGoogle(err, ErrNoSuchBucket)
	}
	target.session = answer.Get("Location")
	return target, nil
}

// send returns the answer's header.
func (u *googleUpload) send(
	ctx context.Context, method, address string, header http.Header, body []byte,
) (http.Header, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = header
	request.Header.Set("X-GUploader-No-308", "yes")
	answer, err := u.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer answer.Body.Close()
	return answer.Header, googleapi.CheckResponse(answer)
}

// incompleteHeader marks an upload that goes on. Google would else use the status 308, which is that of a redirect.
const incompleteHeader = "X-Http-Status-Code-Override"

func (*googleUpload) needsOrder() bool { return true }

// putPart can be repeated, since Google skips the bytes that it has already.
func (u *googleUpload) putPart(ctx context.Context, part part) error {
	first := int64(part.index) * PartSize
	last := first + int64(len(part.content)) - 1
	checksum := crc32.Update(u.checksum, castagnoli, part.content)
	header := http.Header{"Content-Range": {fmt.Sprintf("bytes %d-%d/*", first, last)}}
	if part.isLast {
		header.Set("Content-Range", fmt.Sprintf("bytes %d-%d/%d", first, last, last+1))
		header.Set("X-Goog-Hash", "crc32c="+googleChecksum(checksum))
	}
	answer, err := u.send(ctx, http.MethodPut, u.session, header, part.content)
	if err != nil {
		return explainGoogle(err, "")
	}
	hasArrived := answer.Get("Range") == fmt.Sprint("bytes=0-", last)
	if part.isLast {
		hasArrived = answer.Get(incompleteHeader) == ""
	}
	if !hasArrived {
		message := "it has kept only some of a part"
		return &answerError{status: http.StatusPermanentRedirect, message: message, isTransient: true}
	}
	u.checksum = checksum
	return nil
}

// complete has no request. The last part has made the object.
func (*googleUpload) complete(context.Context, int) error { return nil }

func (u *googleUpload) abort(ctx context.Context) error {
	_, err := u.send(ctx, http.MethodDelete, u.session, http.Header{}, nil)
	return explainGoogle(err, "")
}

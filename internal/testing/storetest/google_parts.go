package storetest

import (
	"bytes"
	"crypto/md5"
	"encoding/base64"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"sync"
)

// joinParts adds what Google's emulator lacks, and barman-cloud uploads base backups with: the multipart uploads of the
// XML API. It hands the emulator each finished object in one request.
func joinParts() Fault {
	var parts sync.Map
	return func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		query := r.URL.Query()
		switch {
		case query.Has("uploads"):
			fmt.Fprint(w, `<InitiateMultipartUploadResult xmlns="http://s3.amazonaws.com/doc/2006-03-01/">`+
				`<UploadId>1</UploadId></InitiateMultipartUploadResult>`)
		case query.Has("partNumber"):
			content, _ := io.ReadAll(r.Body)
			parts.Store(r.URL.Path+"#"+query.Get("partNumber"), content)
			crc := crc32.New(crc32.MakeTable(crc32.Castagnoli))
			_, _ = crc.Write(content)
			sum, encode := md5.Sum(content), base64.StdEncoding.EncodeToString
			w.Header().Set("X-Goog-Hash", "crc32c="+encode(crc.Sum(nil))+",md5="+encode(sum[:]))
			w.Header().Set("ETag", `"part"`)
		case query.Has("uploadId") && r.Method == http.MethodPost:
			var whole bytes.Buffer
			for number := 1; ; number++ {
				stored, _ := parts.LoadAndDelete(r.URL.Path + "#" + strconv.Itoa(number))
				content, found := stored.([]byte)
				if !found {
					break
				}
				whole.Write(content)
			}
			bucket, key, _ := strings.Cut(r.URL.Path[1:], "/")
			target := "/upload/storage/v1/b/" + bucket + "/o?uploadType=media&name=" + url.QueryEscape(key)
			store.ServeHTTP(w, httptest.NewRequest(http.MethodPost, target, &whole))
		default:
			store.ServeHTTP(w, r)
		}
	}
}

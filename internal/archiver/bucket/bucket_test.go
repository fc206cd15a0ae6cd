package bucket

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/statehook/statehook/internal/testing/storetest"
)

var (
	brisk     = patience{silence: time.Minute, firstPause: 2, maxPause: time.Millisecond, retrying: time.Minute}
	impatient = patience{silence: time.Second, firstPause: 2, maxPause: time.Millisecond}
)

func openAccount(t *testing.T, account storetest.Account, patience patience) Bucket {
	t.Helper()
	b, err := open(t.Context(), account.Spec, account.InputDir(t), patience)
	require.NoError(t, err)
	return b
}

func noise(size int) []byte {
	content := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	return content
}

func put(t *testing.T, b Bucket, key string, content []byte) {
	t.Helper()
	require.NoError(t, b.Put(t.Context(), key, bytes.NewReader(content), PutOptions{Parallel: 2}))
}

func get(ctx context.Context, b Bucket, key string) ([]byte, error) {
	object, err := b.Get(ctx, key)
	if err != nil {
		return nil, err
	}
	defer object.Close()
	return io.ReadAll(object)
}

func requireContent(t *testing.T, b Bucket, key string, expected []byte) {
	t.Helper()
	content, err := get(t.Context(), b, key)
	require.NoError(t, err)
	require.True(t, bytes.Equal(expected, content), "%s has %d other bytes", key, len(content))
}

func list(ctx context.Context, b Bucket, options ListOptions) (keys []string, err error) {
	for object, err := range b.List(ctx, options) {
		if err != nil {
			return nil, err
		}
		keys = append(keys, object.Key)
	}
	return keys, nil
}

func requireKeys(t *testing.T, b Bucket, options ListOptions, expected ...string) {
	t.Helper()
	keys, err := list(t.Context(), b, options)
	require.NoError(t, err)
	require.Equal(t, expected, keys)
}

func isUpload(r *http.Request) bool { return r.Method == http.MethodPut || r.Method == http.MethodPost }

func TestEveryStoreIsTheSameBucket(t *testing.T) {
	storetest.Each(t, func(t *testing.T, server storetest.Server) {
		t.Helper()
		for name, test := range map[string]func(*testing.T, storetest.Server){
			"objects":            testObjects,
			"pages":              testPages,
			"parts":              testParts,
			"order":              testOrder,
			"throttling":         testThrottling,
			"a lost answer":      testLostAnswer,
			"a broken download":  testBrokenDownload,
			"silence":            testSilence,
			"some other server":  testOtherServer,
			"a refusing gateway": testRefusal,
		} {
			t.Run(name, func(t *testing.T) { test(t, server) })
		}
	})
}

func testObjects(t *testing.T, server storetest.Server) {
	t.Helper()
	b := openAccount(t, server.Account("objects"), brisk)
	_, err := list(t.Context(), b, ListOptions{})
	require.ErrorIs(t, err, ErrNoSuchBucket)

	onlyNew := PutOptions{OnlyNew: true, Tags: map[string]string{"kept for": "a/b+c"}}
	require.NoError(t, b.Put(t.Context(), "a/odd +%20name", strings.NewReader("first"), onlyNew))
	require.ErrorIs(t, b.Put(t.Context(), "a/odd +%20name", strings.NewReader("second"), onlyNew), ErrExists)
	requireContent(t, b, "a/odd +%20name", []byte("first"))
	put(t, b, "b", []byte("first"))
	put(t, b, "b", nil)
	requireContent(t, b, "b", nil)
	put(t, b, "c/d/e", []byte("12345"))
	requireKeys(t, b, ListOptions{Shallow: true}, "a/", "b", "c/")
	for object, err := range b.List(t.Context(), ListOptions{Prefix: "c/"}) {
		require.NoError(t, err)
		assert.EqualValues(t, 5, object.Size)
		assert.WithinDuration(t, time.Now(), object.Modified, time.Hour)
	}

	require.NoError(t, b.Delete(t.Context(), "b", "absent", "a/odd +%20name"))
	requireKeys(t, b, ListOptions{}, "c/d/e")
	_, err = get(t.Context(), b, "b")
	require.ErrorIs(t, err, ErrNoSuchObject)
}

func testPages(t *testing.T, server storetest.Server) {
	t.Helper()
	b := openAccount(t, server.Account("pages"), brisk)
	put(t, b, "other", nil)
	var keys []string
	var uploads errgroup.Group
	uploads.SetLimit(4)
	for i := range pageSize + 100 {
		key := fmt.Sprintf("wals/%02d/%04d", i/100, i)
		keys = append(keys, key)
		uploads.Go(func() error { return b.Put(t.Context(), key, strings.NewReader("x"), PutOptions{}) })
	}
	require.NoError(t, uploads.Wait())
	requireKeys(t, b, ListOptions{Prefix: "wals/"}, keys...)
	requireKeys(t, b, ListOptions{Prefix: "wals/", StartAfter: keys[9]}, keys[10:]...)
	requireKeys(t, b, ListOptions{Prefix: "wals/", StartAfter: "wals/10/105"}, keys[1050:]...)
	require.NoError(t, b.Delete(t.Context(), keys[1:]...))
	requireKeys(t, b, ListOptions{}, "other", keys[0])
}

func testParts(t *testing.T, server storetest.Server) {
	t.Helper()
	var aborts atomic.Int32
	account := server.Behind(t, func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		if r.Method == http.MethodDelete && r.URL.Query().Has("uploadId") {
			aborts.Add(1)
		}
		store.ServeHTTP(w, r)
	}).Account("parts")
	b := openAccount(t, account, brisk)
	content := noise(2*PartSize + 1)
	for _, size := range []int{2*PartSize + 1, 2 * PartSize, PartSize} {
		put(t, b, "large", content[:size])
		requireContent(t, b, "large", content[:size])
	}

	t.Log("Content that breaks off leaves nothing")
	broken := io.MultiReader(bytes.NewReader(content), iotest.ErrReader(io.ErrUnexpectedEOF))
	require.ErrorIs(t, b.Put(t.Context(), "broken", broken, PutOptions{}), io.ErrUnexpectedEOF)
	requireKeys(t, b, ListOptions{}, "large")
	if strings.HasPrefix(account.Spec.DestinationPath, "s3:") {
		assert.EqualValues(t, 1, aborts.Load())
	}

	require.ErrorIs(t, b.Put(t.Context(), "large", bytes.NewReader(content), PutOptions{OnlyNew: true}), ErrExists)
	requireContent(t, b, "large", content[:PartSize])
}

// readHook runs a function after each read.
type readHook struct {
	io.ReadCloser
	after func(n int)
}

func (r readHook) Read(p []byte) (int, error) {
	n, err := r.ReadCloser.Read(p)
	r.after(n)
	return n, err
}

func testOrder(t *testing.T, server storetest.Server) {
	t.Helper()
	var received atomic.Int64
	b := openAccount(t, server.Behind(t, func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		r.Body = readHook{r.Body, func(n int) { received.Add(int64(n)) }}
		store.ServeHTTP(w, r)
	}).Account("order"), brisk)
	put(t, b, "first", nil)
	content := noise(1 << 20)
	turn := make(chan struct{})
	var upload errgroup.Group
	upload.Go(func() error {
		return b.Put(t.Context(), "second", bytes.NewReader(content), PutOptions{OnlyNew: true, After: turn})
	})
	hasTravelled := func() bool { return received.Load() > int64(len(content))*9/10 }
	require.Eventually(t, hasTravelled, time.Minute, 10*time.Millisecond)
	time.Sleep(200 * time.Millisecond)
	requireKeys(t, b, ListOptions{}, "first")
	close(turn)
	require.NoError(t, upload.Wait())
	requireContent(t, b, "second", content)
}

func testThrottling(t *testing.T, server storetest.Server) {
	t.Helper()
	var requests atomic.Int32
	account := server.Behind(t, func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		status := []int{http.StatusOK, http.StatusServiceUnavailable, http.StatusTooManyRequests}[requests.Add(1)%3]
		// An upload that looks first needs two answers in a row.
		if status == http.StatusOK || r.Method == http.MethodHead {
			store.ServeHTTP(w, r)
			return
		}
		http.Error(w, "<Error><Code>SlowDown</Code></Error>", status)
	}).Account("throttling")
	b := openAccount(t, account, brisk)
	content := noise(PartSize + 1)
	put(t, b, "large", content)
	put(t, b, "small", content[:1])
	requireContent(t, b, "large", content)
	require.NoError(t, b.Delete(t.Context(), "large"))
	requireKeys(t, b, ListOptions{}, "small")

	requests.Store(0)
	_, err := list(t.Context(), openAccount(t, account, impatient), ListOptions{})
	require.ErrorContains(t, err, "the store answers 503")
}

func testLostAnswer(t *testing.T, server storetest.Server) {
	t.Helper()
	put(t, openAccount(t, server.Account("lost"), brisk), "first", nil)
	var uploads atomic.Int32
	b := openAccount(t, server.Behind(t, func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		if isUpload(r) && uploads.Add(1) == 1 {
			store.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		}
		store.ServeHTTP(w, r)
	}).Account("lost"), brisk)
	require.NoError(t, b.Put(t.Context(), "note", strings.NewReader("ours"), PutOptions{OnlyNew: true}))
	requireContent(t, b, "note", []byte("ours"))
}

// sendSome passes on the first bytes of the store's answer.
func sendSome(w http.ResponseWriter, r *http.Request, store http.Handler, length int) (isWhole bool) {
	answer := httptest.NewRecorder()
	store.ServeHTTP(answer, r)
	maps.Copy(w.Header(), answer.Header())
	w.WriteHeader(answer.Code)
	_, _ = w.Write(answer.Body.Next(length))
	_ = http.NewResponseController(w).Flush()
	return answer.Body.Len() == 0
}

func testBrokenDownload(t *testing.T, server storetest.Server) {
	t.Helper()
	direct := openAccount(t, server.Account("broken"), brisk)
	content := noise(100_000)
	put(t, direct, "object", content)
	b := openAccount(t, server.Behind(t, func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		if !sendSome(w, r, store, 30_000) {
			panic(http.ErrAbortHandler)
		}
	}).Account("broken"), brisk)
	requireContent(t, b, "object", content)

	t.Log("The rest of another object is of no use, and one that has gone was not absent")
	for cause, change := range map[string]func(){
		"the same object":   func() { put(t, direct, "object", bytes.Repeat([]byte("x"), len(content))) },
		"deleted meanwhile": func() { require.NoError(t, direct.Delete(t.Context(), "object")) },
	} {
		put(t, direct, "object", content)
		object, err := b.Get(t.Context(), "object")
		require.NoError(t, err)
		change()
		_, err = io.ReadAll(object)
		require.ErrorContains(t, err, cause)
		require.NotErrorIs(t, err, ErrNoSuchObject)
		require.NoError(t, object.Close())
	}
}

func testSilence(t *testing.T, server storetest.Server) {
	t.Helper()
	put(t, openAccount(t, server.Account("silence"), brisk), "object", noise(100_000))
	b := openAccount(t, server.Behind(t, func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		if !isUpload(r) {
			sendSome(w, r, store, 30_000)
		}
		<-t.Context().Done()
	}).Account("silence"), impatient)
	_, err := get(t.Context(), b, "object")
	require.ErrorContains(t, err, "silent for 1s")
	require.ErrorContains(t, b.Put(t.Context(), "other", strings.NewReader("x"), PutOptions{}), "silent for 1s")
}

// testOtherServer is about a wrong address, which must not pass for an empty archive.
func testOtherServer(t *testing.T, server storetest.Server) {
	t.Helper()
	for _, status := range []int{http.StatusOK, http.StatusNotFound} {
		b := openAccount(t, server.Behind(t, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			w.WriteHeader(status)
			_, _ = io.WriteString(w, "<html><body>Welcome</body></html>")
		}).Account("other"), impatient)
		_, err := list(t.Context(), b, ListOptions{})
		require.Error(t, err, status)
		assert.False(t, errors.Is(err, ErrNoSuchBucket) || errors.Is(err, ErrNoSuchObject), err)
	}
}

func testRefusal(t *testing.T, server storetest.Server) {
	t.Helper()
	var requests atomic.Int32
	b := openAccount(t, server.Behind(t, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		requests.Add(1)
		w.WriteHeader(http.StatusForbidden)
	}).Account("refusal"), brisk)
	_, err := get(t.Context(), b, "object")
	require.ErrorIs(t, err, ErrRefused)
	assert.EqualValues(t, 1, requests.Load())
}

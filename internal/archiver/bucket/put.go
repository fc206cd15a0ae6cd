package bucket

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"golang.org/x/sync/errgroup"
)

// abortLimit is the time for clearing away an upload that has failed or was called off.
const abortLimit = 5 * time.Second

// upload is an object that arrives in parts, and does not exist until it is complete.
type upload interface {
	// needsOrder is true if each part has to wait for the one before it.
	needsOrder() bool
	putPart(ctx context.Context, part part) error
	complete(ctx context.Context, parts int) error
	abort(ctx context.Context) error
}

// part has the size [PartSize], unless it is the last.
type part struct {
	// index counts from 0.
	index   int
	content []byte
	isLast  bool
	buffer  *[PartSize]byte
}

// spareBuffers is no [sync.Pool], because that drops them as garbage is collected, and new ones would add to the peak.
var spareBuffers = make(chan *[PartSize]byte, 64)

func takeBuffer() *[PartSize]byte {
	select {
	case buffer := <-spareBuffers:
		return buffer
	default:
		return new([PartSize]byte)
	}
}

func (p part) release() {
	select {
	case spareBuffers <- p.buffer:
	default:
	}
}

// readPart takes only [io.EOF] for the end. [io.ReadFull] could not tell that from content that was cut short.
func readPart(content *bufio.Reader, index int) (part, error) {
	buffer := takeBuffer()
	var size int
	var err error
	for size < PartSize && err == nil {
		var n int
		n, err = content.Read(buffer[size:])
		size += n
	}
	if err == nil {
		_, err = content.Peek(1)
	}
	isLast := err == io.EOF // A wrapped one is a failure.
	if err != nil && !isLast {
		return part{}, err
	}
	return part{index: index, content: buffer[:size], isLast: isLast, buffer: buffer}, nil
}

func (f *folder) Put(ctx context.Context, key string, content io.Reader, options PutOptions) error {
	buffered := bufio.NewReader(content)
	first, err := readPart(buffered, 0)
	switch {
	case err != nil:
	case first.isLast:
		err = f.putWhole(ctx, key, first.content, options)
		if err == nil {
			first.release()
		}
	default:
		err = f.putInParts(ctx, key, first, buffered, options)
	}
	if err != nil {
		return fmt.Errorf("uploading %s: %w", f.prefix+key, err)
	}
	return nil
}

func (f *folder) putWhole(ctx context.Context, key string, content []byte, options PutOptions) error {
	var mayHaveArrived bool
	err := f.inBucket(ctx, func() error {
		err := f.provider.put(inTurn(ctx, options.After), f.prefix+key, content, options)
		if isTransient(err) {
			mayHaveArrived = true
			// The store may have got tired of waiting, and would again.
			_ = awaitTurn(ctx, options.After)
		}
		return err
	})
	if !mayHaveArrived || !errors.Is(err, ErrExists) {
		return err
	}
	// What is in the way may be an earlier attempt, whose answer was lost.
	object, getErr := f.Get(ctx, key)
	if getErr != nil {
		return getErr
	}
	defer object.Close()
	stored, getErr := io.ReadAll(io.LimitReader(object, int64(len(content))+1))
	if getErr != nil || bytes.Equal(stored, content) {
		return getErr
	}
	return err
}

// inBucket retries a request, and creates the bucket if the request misses it.
func (f *folder) inBucket(ctx context.Context, request func() error) error {
	err := f.patience.retry(ctx, request)
	if !errors.Is(err, ErrNoSuchBucket) {
		return err
	}
	// This also fails if someone else has just created it.
	createErr := f.patience.retry(ctx, func() error { return f.provider.createBucket(ctx) })
	err = f.patience.retry(ctx, request)
	if createErr != nil && errors.Is(err, ErrNoSuchBucket) {
		return fmt.Errorf("%w, and cannot be created: %w", ErrNoSuchBucket, createErr)
	}
	return err
}

func (f *folder) putInParts(ctx context.Context, key string, first part, rest *bufio.Reader, options PutOptions) error {
	var target upload
	err := f.inBucket(ctx, func() (err error) {
		target, err = f.provider.beginUpload(ctx, f.prefix+key, options)
		return err
	})
	if err != nil {
		return err
	}
	if target.needsOrder() {
		options.Parallel = 1
	}
	parts, err := f.putParts(ctx, target, first, rest, options)
	if err == nil {
		err = f.patience.retry(ctx, func() error { return target.complete(ctx, parts) })
	}
	if err != nil {
		// A store charges for parts that nothing lists.
		abortCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), abortLimit)
		defer cancel()
		_ = f.patience.retry(abortCtx, func() error { return target.abort(abortCtx) })
	}
	return err
}

// putParts returns their number.
func (f *folder) putParts(
	ctx context.Context, target upload, next part, rest *bufio.Reader, options PutOptions,
) (int, error) {
	uploads, ctx := errgroup.WithContext(ctx)
	uploads.SetLimit(max(options.Parallel, 1))
	for {
		current := next
		uploads.Go(func() error { return f.putPart(ctx, target, current, options) })
		count := current.index + 1
		var err error
		switch {
		case current.isLast:
			return count, uploads.Wait()
		case ctx.Err() != nil:
			err = context.Cause(ctx)
		case int64(count)*PartSize >= MaxObjectSize:
			err = fmt.Errorf("an object may have at most %d bytes", MaxObjectSize)
		default:
			next, err = readPart(rest, count)
		}
		if err != nil {
			_ = uploads.Wait()
			return 0, err
		}
	}
}

func (f *folder) putPart(ctx context.Context, target upload, part part, options PutOptions) error {
	if part.isLast {
		if err := awaitTurn(ctx, options.After); err != nil {
			return err
		}
	}
	err := f.patience.retry(ctx, func() error { return target.putPart(ctx, part) })
	// After a failure, net/http may still be reading the buffer.
	if err == nil {
		part.release()
	}
	return err
}

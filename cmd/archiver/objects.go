package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/statehook/statehook/internal/archiver/bucket"
	"github.com/statehook/statehook/internal/archiver/protocol"
)

// maxSmallObject keeps a stray large object out of the manager's memory.
const maxSmallObject = 4 << 20

func objectCommands() []command {
	return []command{
		newCommand(protocol.Ping, ping),
		newCommand(protocol.ListObjects, listObjects),
		newCommand(protocol.ReadObject, readObject),
		newCommand(protocol.CreateObject, createObject),
		newCommand(protocol.DeleteObjects, deleteObjects),
	}
}

func ping(ctx context.Context, s session, _ protocol.Nothing) (protocol.Nothing, error) {
	for _, err := range s.bucket.List(ctx, bucket.ListOptions{Shallow: true}) {
		if err != nil && !errors.Is(err, bucket.ErrNoSuchBucket) {
			return protocol.Nothing{}, err
		}
	}
	return protocol.Nothing{}, nil
}

func listObjects(ctx context.Context, s session, prefix string) ([]string, error) {
	var keys []string
	for object, err := range s.bucket.List(ctx, bucket.ListOptions{Prefix: prefix}) {
		if err != nil {
			return nil, err
		}
		keys = append(keys, object.Key)
	}
	return keys, nil
}

func readObject(ctx context.Context, s session, key string) ([]byte, error) {
	object, err := s.bucket.Get(ctx, key)
	if err != nil {
		return nil, err
	}
	defer object.Close()
	content, err := io.ReadAll(io.LimitReader(object, maxSmallObject+1))
	if len(content) > maxSmallObject {
		return nil, fmt.Errorf("%s is larger than %d bytes", key, maxSmallObject)
	}
	return content, err
}

func createObject(ctx context.Context, s session, object protocol.Object) (protocol.Nothing, error) {
	options := bucket.PutOptions{OnlyNew: true, Encryption: s.store.WAL.Encryption}
	return protocol.Nothing{}, s.bucket.Put(ctx, object.Key, bytes.NewReader(object.Content), options)
}

func deleteObjects(ctx context.Context, s session, keys []string) (protocol.Nothing, error) {
	return protocol.Nothing{}, s.bucket.Delete(ctx, keys...)
}

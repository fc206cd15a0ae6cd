//go:build e2e

package main

import (
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

func TestExportDirStaysInside(t *testing.T) {
	plugin := exportPlugin{dir: "/exports"}
	for _, bad := range []struct{ server, share string }{
		{"", "/a"}, {".", "/a"}, {"..", "/a"}, {"a/b", "/a"}, {"/a", "/a"},
		{"nfs.test", ""}, {"nfs.test", ".."}, {"nfs.test", "/a/../../b"},
	} {
		_, err := plugin.exportDir(bad.server, bad.share)
		require.Equal(t, codes.InvalidArgument, status.Code(err), "%+v", bad)
	}
	for _, share := range []string{"/a/b", "a/b", "/a//b/"} {
		dir, err := plugin.exportDir("nfs.test", share)
		require.NoError(t, err)
		require.Equal(t, "/exports/nfs.test/%2Fa%2Fb", dir)
	}
}

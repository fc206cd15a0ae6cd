package codec

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func sample(size int) []byte {
	var content []byte
	for i := 0; len(content) < size; i++ {
		content = fmt.Appendf(content, "row %d;", i*i)
	}
	return content[:size]
}

func compress(t *testing.T, c Codec, content []byte) []byte {
	t.Helper()
	var compressed bytes.Buffer
	writer, err := c.NewParallelWriter(&compressed)
	require.NoError(t, err)
	_, err = writer.Write(content)
	require.NoError(t, err)
	require.NoError(t, writer.Close())
	return compressed.Bytes()
}

func decompress(c Codec, compressed []byte) ([]byte, error) {
	reader, err := c.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	return io.ReadAll(reader)
}

func TestADamagedStreamFails(t *testing.T) {
	content := sample(100_000)
	for c := range suffixes {
		t.Run(string(c), func(t *testing.T) {
			plain, found := CutSuffix("data.tar" + c.Suffix())
			assert.Equal(t, "data.tar", plain)
			assert.Equal(t, c, found)
			compressed := compress(t, c, content)
			restored, err := decompress(c, compressed)
			require.NoError(t, err)
			require.Equal(t, content, restored)

			for _, length := range []int{0, len(compressed) / 2, len(compressed) - 1} {
				_, err = decompress(c, compressed[:length])
				require.Error(t, err, "cut to %d bytes", length)
			}
			compressed[len(compressed)/2] ^= 0x10
			_, err = decompress(c, compressed)
			require.Error(t, err, "a flipped bit")
		})
	}
}

func TestParallelGzipIsOneMember(t *testing.T) {
	content := sample(3 * parallelBlockSize)
	reader, err := gzip.NewReader(bytes.NewReader(compress(t, Gzip, content)))
	require.NoError(t, err)
	reader.Multistream(false)
	first, err := io.ReadAll(reader)
	require.NoError(t, err)
	assert.True(t, bytes.Equal(content, first))
}

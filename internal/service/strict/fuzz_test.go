package strict_test

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/internal/service/strict"
)

// An unknown field takes the input from the library to the decoder of this package. Both must read the rest alike.
func FuzzTheDecoderAgreesWithTheLibrary(f *testing.F) {
	f.Add(`"count": 3, "main": {"size": "1Gi"}, "volumes": [null, {"name": "\u00e9"}], "labels": {"a": "b"}`)
	f.Add(`"count": "3", "main": [], "volumes": [{"namme": 1, "size": "1e999999"}]`)
	f.Fuzz(func(t *testing.T, members string) {
		var clean, faulty sample
		object := []byte(`{` + members + `}`)
		faults := strict.Decode(object, &clean)
		// A syntax error comes on top of a full list.
		require.LessOrEqual(t, len(faults), api.MaxFaults+1)

		if len(faults) > 0 || strings.TrimSpace(members) == "" || !jsontext.Value(object).IsValid() {
			return
		}
		require.Len(t, strict.Decode([]byte(`{"other": 1, `+string(object[1:])), &faulty), 1)
		require.Equal(t, clean, faulty)
	})
}

package bounded

import (
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	maxDigits         = 64
	maxExponentDigits = 2
)

// ErrQuantity is the fault of a quantity such as 1e-999999999, whose digits apimachinery would work out one by one.
var ErrQuantity = errors.New("a quantity may have at most 64 digits in a row, and two in its exponent")

// Quantities is a JSON unmarshaler for resource.Quantity that fails with [ErrQuantity] before the work begins.
var Quantities = json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, quantity *resource.Quantity) error {
	value, err := decoder.ReadValue()
	if err != nil {
		return err
	}
	if HasCostlyNumber(value) {
		return ErrQuantity
	}
	return quantity.UnmarshalJSON(value)
})

// Objects are the JSON unmarshalers for Kubernetes objects: [Quantities], and two that save time.
var Objects = json.JoinUnmarshalers(
	Quantities,
	json.UnmarshalFromFunc(skipManagedFields),
	json.UnmarshalFromFunc(decodeTime),
)

// skipManagedFields saves reading a third of a request, which no hook needs.
func skipManagedFields(decoder *jsontext.Decoder, _ *[]metav1.ManagedFieldsEntry) error {
	return decoder.SkipValue()
}

// decodeTime is quicker than the type's own method, which starts another decoder for each value.
func decodeTime(decoder *jsontext.Decoder, value *metav1.Time) error {
	return json.UnmarshalDecode(decoder, &value.Time)
}

var likeEncodingJSON = json.JoinOptions(
	jsonv1.DefaultOptionsV1(),
	jsonv1.ReportErrorsWithLegacySemantics(false),
	json.WithUnmarshalers(Objects),
)

// Unmarshal reads JSON that users can edit. It accepts what encoding/json does, except for a costly quantity.
func Unmarshal(text []byte, into any) error { return json.Unmarshal(text, into, likeEncodingJSON) }

// HasCostlyNumber reports whether text has a long exponent or a long run of digits. Hashes have those
// too, so it is a fault only where a quantity belongs.
func HasCostlyNumber(text []byte) bool {
	// left is how many more digits may follow.
	left := maxDigits
	for _, char := range text {
		switch {
		case char >= '0' && char <= '9':
			left--
			if left < 0 {
				return true
			}
		case char == 'e' || char == 'E':
			left = maxExponentDigits
		case char != '+' && char != '-':
			left = maxDigits
		}
	}
	return false
}

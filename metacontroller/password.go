package metacontroller

import (
	"encoding/base32"
	"io"
	"strings"
)

// NewPassword returns lowercase letters and digits, which need no escaping anywhere. Each carries
// five random bits. Put it into its Secret, and use it only once that Secret is observed.
func (o *Observed) NewPassword(length int) string {
	random := make([]byte, length)
	if _, err := io.ReadFull(o.Rand, random); err != nil {
		panic("the source of randomness failed: " + err.Error())
	}
	return strings.ToLower(base32.StdEncoding.EncodeToString(random)[:length])
}

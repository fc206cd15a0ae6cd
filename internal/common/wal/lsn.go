package wal

import "fmt"

// ParseLSN is the opposite of [FormatLSN]. Anything else is 0.
func ParseLSN(text string) uint64 {
	var high, low uint64
	if _, err := fmt.Sscanf(text, "%X/%X", &high, &low); err != nil {
		return 0
	}
	return high<<32 | low
}

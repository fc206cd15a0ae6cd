package contract

import "strings"

// Shorten cuts a message down to a number of bytes, and shows where it did. Reports and answers end up in
// annotations, whose size the API server limits.
func Shorten(message string, bytes int) string {
	const ellipsis = "..."
	if len(message) <= bytes {
		return message
	}
	return strings.ToValidUTF8(message[:max(bytes-len(ellipsis), 0)], "") + ellipsis
}

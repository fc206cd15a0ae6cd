// Package usertext takes off a text what editors and shells put around it, so that a file or a Secret works however it
// was saved. It touches nothing.
package usertext

import "strings"

// ByteOrderMark is what some editors put at the start of a file.
const ByteOrderMark = "\ufeff"

// WithoutMark returns a text without the byte order mark at its start.
func WithoutMark[T string | []byte](text T) string {
	return strings.TrimPrefix(string(text), ByteOrderMark)
}

// Trimmed also leaves out the spaces and line breaks around a value.
func Trimmed[T string | []byte](value T) string {
	return strings.TrimSpace(WithoutMark(value))
}

// Line keeps the spaces, which a password may have, and leaves out only the mark and the final line breaks.
func Line[T string | []byte](value T) string {
	return strings.TrimRight(WithoutMark(value), "\r\n")
}

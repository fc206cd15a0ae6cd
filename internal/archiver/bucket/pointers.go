package bucket

// The SDKs have a pointer for every field that may be absent.

func valueOf[T any](pointer *T) T {
	if pointer == nil {
		var zero T
		return zero
	}
	return *pointer
}

func unlessEmpty(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// lengthOf is negative for a header that is absent.
func lengthOf(header *int64) int64 {
	if header == nil {
		return -1
	}
	return *header
}

package event

// Expand returns the events of one conversation, which may be indented, or the value itself when it is not one.
func Expand(value []byte) [][]byte { return expand(value, 1) }

// ValidID reports whether an event may have a text as one of its IDs.
func ValidID(id string) bool { return validID(id) }

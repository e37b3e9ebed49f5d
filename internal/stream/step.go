//go:build !faults

package stream

// reached marks the end of a step. A build with the faults tag can stop or kill the process there.
func reached(string) {}

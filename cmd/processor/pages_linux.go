package main

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// useHugePages marks the addresses that the heap will grow into, which Go leaves to a system setting that most
// distributions have at "madvise". The look-up tables and the session cache otherwise miss the TLB on most reads.
// The block is never touched, so it takes no memory. Call it before the models' tables are built.
func useHugePages() {
	_ = unix.Madvise(make([]byte, 256<<20), unix.MADV_HUGEPAGE) // only speed depends on it
	runtime.GC()
}

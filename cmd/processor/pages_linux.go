package main

import (
	"runtime"

	"golang.org/x/sys/unix"

	"weir/internal/detect/model"
)

// useHugePages marks the addresses that the heap will grow into, which Go leaves to a system setting that most
// distributions have at "madvise". The look-up tables and the session cache otherwise miss the TLB on most reads.
// The block is never touched, so it takes no memory. Call it before the models' tables are built.
func useHugePages() {
	if unix.Madvise(make([]byte, 320<<20), unix.MADV_HUGEPAGE) == nil {
		runtime.GC()
		model.MoveToHeap()
	}
}

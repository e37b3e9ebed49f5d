package main

import (
	"bytes"
	"context"
	"errors"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"sync"
)

// setGCPercent trades memory for CPU, unless the user has chosen.
func setGCPercent(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}

// profiled takes the heap profile at a signal to stop, while the work still holds its memory, or else at the end.
func profiled(ctx context.Context, prefix string, work func() error) error {
	if prefix == "" {
		return work()
	}
	var cpu, heap bytes.Buffer
	if err := pprof.StartCPUProfile(&cpu); err != nil {
		return err
	}
	takeHeap := sync.OnceValue(func() error {
		runtime.GC() // the profile is as of the last one
		return pprof.WriteHeapProfile(&heap)
	})
	context.AfterFunc(ctx, func() { _ = takeHeap() }) // its error is returned below
	err := errors.Join(work(), takeHeap())
	pprof.StopCPUProfile()
	return errors.Join(err, os.WriteFile(prefix+".cpu", cpu.Bytes(), 0o600), os.WriteFile(prefix+".heap", heap.Bytes(), 0o600))
}

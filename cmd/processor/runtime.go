package main

import (
	"bytes"
	"errors"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
)

// tuneRuntime trades memory for CPU, unless the user has chosen. It must come before the models' tables are built.
func tuneRuntime(gcPercent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	useHugePages()
}

func profiled(prefix string, work func() error) error {
	if prefix == "" {
		return work()
	}
	var cpu, heap bytes.Buffer
	if err := pprof.StartCPUProfile(&cpu); err != nil {
		return err
	}
	err := work()
	pprof.StopCPUProfile()
	runtime.GC() // the heap profile is as of the last one
	return errors.Join(err, pprof.WriteHeapProfile(&heap), os.WriteFile(prefix+".cpu", cpu.Bytes(), 0o600), os.WriteFile(prefix+".heap", heap.Bytes(), 0o600))
}

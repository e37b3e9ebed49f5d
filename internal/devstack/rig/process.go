//go:build linux

// Package rig runs what the benchmark and the fault suite both need: builds of the processor, child processes and
// Apache Kafka. Nothing that it starts outlives the calling process. It is not shipped.
package rig

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// Command returns a child that ends with ctx, or with this process however that ends.
// It has its own process group, so that its children are stopped with it, and
// Ctrl-C cannot take the broker from a processor that is still draining.
func Command(ctx context.Context, argv ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Stderr = os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = 40 * time.Second // outlasts the 30 s that kafka.sh gives the broker
	return cmd
}

// A Process is a child that writes to a log file.
type Process struct {
	*exec.Cmd
	// Log is the file's path.
	Log string
	// Done is closed once it has ended and ProcessState says how.
	Done chan struct{}
}

// Start runs a Command with its output in a new file.
func Start(cmd *exec.Cmd, log string) (*Process, error) {
	file, err := os.Create(log)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	cmd.Stdout, cmd.Stderr = file, file
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &Process{Cmd: cmd, Log: log, Done: make(chan struct{})}
	go func() {
		defer close(p.Done)
		_ = cmd.Wait() // ProcessState has the outcome
	}()
	return p, nil
}

// Signal does nothing to a process that has ended.
func (p *Process) Signal(signal syscall.Signal) { _ = p.Process.Signal(signal) }

// Output returns the log so far.
func (p *Process) Output() string {
	log, _ := os.ReadFile(p.Log) // it only explains or confirms, so none is as good as empty
	return string(log)
}

// WithLog adds the end of the log to an error, if there is one.
func (p *Process) WithLog(err error) error {
	log := p.Output()
	if err == nil || log == "" {
		return err
	}
	return fmt.Errorf("%w; its log ends with:\n%s", err, log[max(0, len(log)-3000):])
}

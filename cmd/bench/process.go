//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
)

// command returns a child that ends with ctx, or with this process however that ends.
// It has its own process group, so that its children are stopped with it, and
// Ctrl-C cannot take the broker from a processor that is still draining.
func command(ctx context.Context, argv ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Stderr = os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = 40 * time.Second // outlasts the 30 s that kafka.sh gives the broker
	return cmd
}

// serve starts a child that should run until stop, which waits for it. If it ends sooner, died is called.
func serve(ctx context.Context, dir string, argv, env []string, died func(error)) (pid int, stop func(), err error) {
	log, err := os.OpenFile(filepath.Join(dir, "log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return 0, nil, err
	}
	defer func() { _ = log.Close() }()
	ctx, cancel := context.WithCancel(ctx)
	cmd := command(ctx, argv...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), env...), log, log
	if err := cmd.Start(); err != nil {
		cancel()
		return 0, nil, err
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		_ = cmd.Wait() // any exit is a failure, unless it was asked for
		if ctx.Err() == nil {
			died(fmt.Errorf("the process ended (%s)", cmd.ProcessState))
		}
	}()
	return cmd.Process.Pid, func() { cancel(); <-done }, nil
}

// withLog adds the end of the log that serve wrote, since dir is about to be removed.
func withLog(err error, dir string) error {
	log, _ := os.ReadFile(filepath.Join(dir, "log")) // err is worth reporting without it
	if err == nil || len(log) == 0 {
		return err
	}
	return fmt.Errorf("%w; its log ends with:\n%s", err, log[max(0, len(log)-3000):])
}

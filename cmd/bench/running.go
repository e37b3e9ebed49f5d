//go:build linux

package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"weir/internal/audit"
	"weir/internal/devstack"
	"weir/internal/devstack/rig"
)

// running is a peer that has started.
type running struct {
	processes map[string][]int
	// These are Weir's.
	stack   *devstack.Stack
	env     []string
	startUp time.Duration
	restart func() error
}

// with starts the peer and its databases, calls work, and stops them.
func (t trial) with(ctx context.Context, work func(context.Context, *running) error) (err error) {
	if err := os.Mkdir(t.dir, 0o700); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(t.dir)) }()
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	r := &running{processes: map[string][]int{"broker": {t.brokerPID}}, env: t.route.env()}
	if t.peer.databases {
		if r.stack, err = devstack.Start(ctx, devstack.Options{Brokers: t.route.Broker, Ephemeral: true, Progress: os.Stderr}); err != nil {
			return err
		}
		defer func() { _ = r.stack.Close() }() // the figures stand, however the databases end
		if err := watch(ctx, r.stack, r.processes, fail); err != nil {
			return err
		}
		r.env = append(r.stack.Env(), r.env...)
	}
	var stops []func()
	stop := func() {
		for _, stop := range stops {
			stop()
		}
		stops, r.processes["processor"] = nil, nil
	}
	defer stop()
	r.restart = func() error {
		stop()
		start := time.Now()
		for i := range t.peer.instances {
			env := append(slices.Clone(r.env), fmt.Sprint("WEIR_INSTANCE_ID=bench-", i))
			if i > 0 {
				env = append(env, "WEIR_HTTP_ADDR=127.0.0.1:0")
			}
			pid, stop, err := serve(ctx, filepath.Join(t.dir, fmt.Sprint(i, ".log")), t.peer.commandLine(t.route, t.dir), env, fail)
			if err != nil {
				return err
			}
			stops, r.processes["processor"] = append(stops, stop), append(r.processes["processor"], pid)
		}
		for r.stack != nil && ctx.Err() == nil {
			_, err := r.call(ctx, http.MethodGet, "/readyz", nil)
			if r.startUp = time.Since(start); err == nil || r.startUp > patience {
				return err
			}
			time.Sleep(5 * time.Millisecond)
		}
		return ctx.Err()
	}
	if err = r.restart(); err == nil {
		err = work(ctx, r)
	}
	return cmp.Or(context.Cause(ctx), err)
}

// serve starts a child that should run until stop, which waits for it. If it ends sooner, died is called.
func serve(ctx context.Context, log string, argv, env []string, died func(error)) (pid int, stop func(), err error) {
	ctx, cancel := context.WithCancel(ctx)
	cmd := rig.Command(ctx, argv...)
	cmd.Env = append(os.Environ(), env...)
	p, err := rig.Start(cmd, log)
	if err != nil {
		cancel()
		return 0, nil, err
	}
	go func() {
		if <-p.Done; ctx.Err() == nil {
			died(p.WithLog(fmt.Errorf("the process ended (%s)", p.ProcessState)))
		}
	}()
	return p.Process.Pid, func() { cancel(); <-p.Done }, nil
}

// call makes a request of Weir's first instance.
func (r *running) call(ctx context.Context, method, path string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, "http://"+r.stack.HTTPAddr+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+r.stack.APIToken)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s %s: %s %.200s", method, path, response.Status, answer)
	}
	return answer, err
}

// awaitAudit waits until ClickHouse has so many rows, so that work which is put off is still counted.
func (r *running) awaitAudit(ctx context.Context, rows int) error {
	if r.stack == nil {
		return nil
	}
	trail, err := audit.Open(audit.Options{URL: r.stack.ClickHouseURL})
	if err != nil {
		return err
	}
	defer trail.Close()
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for loaded := false; err == nil && !loaded; {
		err = trail.Query(ctx, "SELECT count() FROM audit_event_rows", func(_ []string, values []any) error {
			if loaded = values[0].(uint64) >= uint64(rows); !loaded {
				time.Sleep(100 * time.Millisecond)
			}
			return nil
		})
	}
	return err
}

// watch adds the databases to processes, and fails the trial if one dies.
func watch(ctx context.Context, stack *devstack.Stack, processes map[string][]int, fail func(error)) error {
	go func() {
		select {
		case err := <-stack.Failed():
			fail(err)
		case <-ctx.Done():
		}
	}()
	now := takeSnapshot()
	for _, server := range []devstack.Server{devstack.Postgres, devstack.ClickHouse} {
		pid, err := now.childNamed("weir-" + server.String())
		if err != nil {
			return err
		}
		processes[server.String()] = []int{pid}
	}
	return nil
}

package devstack

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	// readyTimeout leaves room for crash recovery on a slow, busy machine.
	readyTimeout = 2 * time.Minute
	// exitTimeout outlasts the guard's escalation from SIGINT to SIGKILL.
	exitTimeout = 30 * time.Second
)

// A process is the owner's handle on a child started through RunChild.
type process struct {
	dir      string
	server   Server
	cmd      *exec.Cmd
	lifeline *os.File
	asked    atomic.Bool   // the exit, when it comes, was requested
	done     chan struct{} // closed once err is set
	err      error
}

func serverLock(dir string, server Server) string { return filepath.Join(dir, server.String()+".lock") }
func serverLog(dir string, server Server) string  { return filepath.Join(dir, server.String()+".log") }

// awaitExit waits until no process of the server is left, whoever started it.
func awaitExit(ctx context.Context, dir string, server Server) error {
	ctx, cancel := context.WithTimeout(ctx, exitTimeout)
	defer cancel()
	lock, err := acquire(ctx, serverLock(dir, server))
	if err != nil {
		return fmt.Errorf("wait for %s to exit: %w", server, err)
	}
	return lock.Close()
}

// spawn re-executes this binary with args, which RunChild interprets.
func spawn(ctx context.Context, dir string, server Server, args ...string) (*process, error) {
	self, err := executable()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, exitTimeout)
	defer cancel()
	lock, err := acquire(ctx, serverLock(dir, server))
	if err != nil {
		return nil, err
	}
	defer func() { _ = lock.Close() }()
	home, err := os.Open(filepath.Join(dir, server.String()))
	if err != nil {
		return nil, err
	}
	defer func() { _ = home.Close() }()
	log, err := os.OpenFile(serverLog(dir, server), os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()
	childEnd, lifeline, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = childEnd.Close() }()

	cmd := exec.Command(self, args...)
	cmd.Args[0] = "weir-" + server.String()
	cmd.Dir = "/"
	// The user's PG* and CLICKHOUSE_* settings are meant for other servers.
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "LC_ALL=C", "TZ=UTC"}
	cmd.Stdout, cmd.Stderr = log, log
	cmd.ExtraFiles = []*os.File{childEnd, lock, home}
	// Ctrl-C must not reach the servers while the processor is still draining into them.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, lifeline.Close())
	}
	p := &process{dir: dir, server: server, cmd: cmd, lifeline: lifeline, done: make(chan struct{})}
	go func() {
		p.err = cmd.Wait()
		close(p.done)
	}()
	return p, nil
}

// serve polls ready until it succeeds, and from then on reports an unasked exit
// to died. On an error the process is gone.
func (p *process) serve(ctx context.Context, ready func(context.Context) error, died func(error)) (instance, error) {
	ctx, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	for {
		attempt, cancel := context.WithTimeout(ctx, 10*time.Second)
		notReady := ready(attempt)
		cancel()
		if notReady == nil {
			break
		}
		select {
		case <-p.done:
			return nil, errors.Join(p.exitError(), p.kill())
		default:
		}
		if err := pause(ctx); err != nil {
			return nil, errors.Join(fmt.Errorf("%w; last attempt: %w; see %s", err, notReady, serverLog(p.dir, p.server)), p.kill())
		}
	}
	go func() {
		<-p.done
		if !p.asked.Load() {
			died(p.exitError())
		}
	}()
	return p, nil
}

// finish waits for a child that is expected to exit by itself.
func (p *process) finish(ctx context.Context) error {
	var err error
	select {
	case <-ctx.Done():
		err = ctx.Err()
	case <-p.done:
		if p.err != nil {
			err = p.exitError()
		}
	}
	return errors.Join(err, p.kill())
}

func (p *process) exitError() error {
	path := serverLog(p.dir, p.server)
	log, _ := os.ReadFile(path) // the exit is worth reporting without it
	tail := strings.TrimSpace(string(log[max(0, len(log)-1500):]))
	return fmt.Errorf("%s ended (%s); %s ends with:\n%s", p.server, p.cmd.ProcessState, path, tail)
}

func (p *process) stop() error {
	p.asked.Store(true)
	_, _ = p.lifeline.Write([]byte{0}) // fails only if the child is already gone
	return p.kill()
}

func (p *process) kill() error {
	p.asked.Store(true)
	err := p.lifeline.Close()
	select {
	case <-p.done:
	case <-time.After(exitTimeout):
		_ = p.cmd.Process.Kill()
		<-p.done
	}
	return errors.Join(err, awaitExit(context.Background(), p.dir, p.server))
}

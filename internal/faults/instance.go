//go:build linux

package faults

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"weir/internal/devstack/rig"
)

// steps are where internal/stream can be held, in the order of a batch's effects.
var steps = []string{"polled", "decided", "saved", "produced", "ready", "committed", "audited"}

// An instance is one `processor run`.
type instance struct {
	*rig.Process
	id, addr string
	control  *os.File
	reached  chan string
	// leaving says that a fault accounts for its exit.
	leaving atomic.Bool
}

// launch starts a process under an instance ID. With leaving set, its exit is the caller's to judge.
func (s *suite) launch(id string, leaving bool, env ...string) (*instance, error) {
	port, err := rig.FreePorts(1)
	if err != nil {
		return nil, err
	}
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	theirs := os.NewFile(uintptr(pair[1]), "control")
	defer func() { _ = theirs.Close() }()
	p := &instance{id: id, addr: rig.Loopback(port), control: os.NewFile(uintptr(pair[0]), "control"), reached: make(chan string, 1)}
	p.leaving.Store(leaving)

	s.mu.Lock()
	defer s.mu.Unlock()
	cmd := rig.Command(context.Background(), s.binary, "run")
	cmd.Env = slices.Concat(s.env, []string{"FAULT_SUITE=1", "WEIR_INSTANCE_ID=" + id, "WEIR_HTTP_ADDR=" + p.addr}, env)
	cmd.ExtraFiles = []*os.File{theirs}
	if p.Process, err = rig.Start(cmd, filepath.Join(s.Scratch, fmt.Sprintf("%03d-%s.log", len(s.processes), id))); err != nil {
		return nil, errors.Join(err, p.control.Close())
	}
	s.processes = append(s.processes, p)
	go func() {
		for lines := bufio.NewScanner(p.control); lines.Scan(); {
			p.reached <- lines.Text()
		}
		<-p.Done
		if _ = p.control.Close(); !p.leaving.Load() {
			s.abort(p.WithLog(fmt.Errorf("instance %s ended by itself (%s)", id, p.ProcessState)))
		}
	}()
	return p, nil
}

// start launches an instance, and waits until it is ready.
func (s *suite) start(ctx context.Context, id string) (*instance, error) {
	p, err := s.launch(id, false)
	if err != nil {
		return nil, err
	}
	return p, await(ctx, "instance "+id+" to be ready", func() error {
		status, body, err := s.request(ctx, p, http.MethodGet, "/readyz", "")
		if err == nil && status != http.StatusOK {
			return errors.New(string(body))
		}
		return err
	})
}

var loopbackClient = &http.Client{Transport: &http.Transport{}, Timeout: 3 * time.Second}

func (s *suite) request(ctx context.Context, p *instance, method, path, body string) (int, []byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, "http://"+p.addr+path, strings.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Authorization", "Bearer "+s.stack.APIToken)
	request.Header.Set("Content-Type", "application/json")
	response, err := loopbackClient.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	return response.StatusCode, answer, err
}

// catch returns once the instance has finished a step of some batch, and holds it there until release.
func (p *instance) catch(ctx context.Context, step string) error {
	if _, err := fmt.Fprintln(p.control, step); err != nil {
		return err
	}
	select {
	case <-p.reached:
		return nil
	case <-ctx.Done():
		return fmt.Errorf("instance %s did not come to %q: %w", p.id, step, context.Cause(ctx))
	}
}

func (p *instance) release() { _, _ = fmt.Fprintln(p.control) } // which fails only if it has ended

func (p *instance) kill() {
	p.leaving.Store(true)
	p.Signal(syscall.SIGKILL)
	<-p.Done
}

func (p *instance) terminate() {
	p.leaving.Store(true)
	p.Signal(syscall.SIGTERM)
}

func (p *instance) ended() bool {
	select {
	case <-p.Done:
		return true
	default:
		return false
	}
}

// expectExit waits for an instance to end, with a status and with some words in its log.
func (s *suite) expectExit(ctx context.Context, p *instance, status int, words string) error {
	select {
	case <-ctx.Done():
		return fmt.Errorf("instance %s did not exit: %w", p.id, context.Cause(ctx))
	case <-p.Done:
	}
	if s.count(behaves, 1); p.ProcessState.ExitCode() != status || !strings.Contains(p.Output(), words) {
		s.fail(behaves, "%s should end with status %d and %q, and ended with %s", p.Log, status, words, p.ProcessState)
	}
	return nil
}

// running returns the processes that have not ended.
func (s *suite) running() []*instance {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.processes), (*instance).ended)
}

// logged counts some words in the logs of all processes so far.
func (s *suite) logged(words string) (n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.processes {
		n += strings.Count(p.Output(), words)
	}
	return n
}

// stopAll ends every instance as an operator would.
func (s *suite) stopAll(ctx context.Context) error {
	running := s.running()
	for _, p := range running {
		p.terminate()
	}
	for _, p := range running {
		if err := s.expectExit(ctx, p, 0, "stopped"); err != nil {
			return err
		}
	}
	return nil
}

// startAll fills every seat.
func (s *suite) startAll(ctx context.Context) error {
	errs := make(chan error)
	for _, seat := range s.seats {
		go func() { errs <- s.fill(ctx, seat) }()
	}
	var err error
	for range s.seats {
		err = errors.Join(err, <-errs)
	}
	return err
}

// A seat is an instance ID, and the process that has it now. One fault at a time may use it.
type seat struct {
	name string
	*instance
}

func (s *suite) fill(ctx context.Context, seat *seat) (err error) {
	seat.instance, err = s.start(ctx, seat.name)
	return err
}

// at takes a free seat, catches its instance at a step, and calls strike, which must release or end it.
func (s *suite) at(ctx context.Context, step string, strike func(*seat) error) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case seat := <-s.free:
		defer func() { s.free <- seat }()
		if err := seat.catch(ctx, step); err != nil {
			return err
		}
		return strike(seat)
	}
}

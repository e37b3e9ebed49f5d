// Package devstack runs Weir's three servers on loopback without Docker: an
// embedded Kafka broker (kfake), a real Postgres and a real ClickHouse (chDB).
//
// One stack owns a directory at a time, and everything it must remember lives
// there. No server outlives the process that called Start, however that process
// ends, and whatever a server acknowledged is there at the next start.
//
// The databases run in re-executed copies of the calling binary, so main and
// TestMain must call RunChild first. Topics and tables are left to the caller.
package devstack

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// Options says where and how a stack runs.
type Options struct {
	// Dir holds the data. Empty means DefaultDir or, with Ephemeral, a temporary
	// directory that Close removes.
	Dir string
	// Progress receives download progress. Nil discards it.
	Progress io.Writer
	// Brokers, when not empty, is used in place of the embedded broker.
	Brokers string
	// Ephemeral leaves the usual ports alone, so that tests never take them from
	// a stack that someone is using.
	Ephemeral bool
}

// Server names one of a stack's servers.
type Server int

// The servers of a stack.
const (
	Broker Server = iota
	Postgres
	ClickHouse
)

// String returns the name that the server's files have in the stack's directory.
func (s Server) String() string {
	switch s {
	case Broker:
		return "broker"
	case Postgres:
		return "postgres"
	case ClickHouse:
		return "clickhouse"
	}
	return fmt.Sprintf("server %d", int(s))
}

// Stack is a set of running servers. Its fields do not change after Start.
type Stack struct {
	Brokers       string
	PostgresURL   string
	ClickHouseURL string
	Key           string // the master key: 32 random bytes in base64
	APIToken      string
	HTTPAddr      string // free when Start returned; the caller listens on it

	dir       string
	temporary bool
	lock      *os.File
	failed    chan error

	mu     sync.Mutex
	slots  map[Server]*slot
	closed bool
	// revived counts the times that ClickHouse was started again lately.
	revived atomic.Int32
}

// A slot is a server's place in the stack, which outlasts any one run of it.
type slot struct {
	start   func(ctx context.Context, port int) (instance, error)
	port    int
	running instance // nil while the server is down
}

// An instance is one run of a server. Both methods return once it is gone.
type instance interface {
	stop() error
	kill() error
}

var errClosed = errors.New("the local stack is closed")

// Start returns once every server accepts queries. ctx bounds only the start:
// the servers run until Close, or until this process ends.
func Start(ctx context.Context, opts Options) (*Stack, error) {
	if !runChildCalled.Load() {
		// Otherwise each child would run the whole program again, children included.
		return nil, errors.New("devstack.RunChild must be called first in main or TestMain")
	}
	s := &Stack{Brokers: opts.Brokers, failed: make(chan error, 1)}
	err := s.claimDir(ctx, opts)
	if err == nil {
		err = s.startServers(ctx, opts)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Stack) startServers(ctx context.Context, opts Options) error {
	secrets, err := loadSecrets(s.dir)
	if err != nil {
		return err
	}
	ports, err := loadPorts(s.dir, opts.Ephemeral)
	if err != nil {
		return err
	}
	progress := &progress{out: opts.Progress}
	pg := &postgresServer{dir: s.dir, password: secrets.PostgresPassword, progress: progress, died: s.fail}
	ch := &clickHouseServer{dir: s.dir, progress: progress, died: s.reviveClickHouse}
	s.slots = map[Server]*slot{Postgres: {start: pg.start}, ClickHouse: {start: ch.start}}
	if opts.Brokers == "" {
		s.slots[Broker] = &slot{start: brokerServer{dir: filepath.Join(s.dir, Broker.String())}.start}
	}

	group, ctx := errgroup.WithContext(ctx)
	for server, slot := range s.slots {
		group.Go(func() error {
			if err := s.startOnFreePort(ctx, server, slot, ports); err != nil {
				return fmt.Errorf("start %s: %w", server, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	httpPort, err := ports.pick(httpName)
	if err != nil {
		return err
	}

	if broker := s.slots[Broker]; broker != nil {
		s.Brokers = loopback(broker.port)
	}
	s.PostgresURL = pg.url(s.slots[Postgres].port, database)
	s.ClickHouseURL = "clickhouse://" + loopback(s.slots[ClickHouse].port) + "/" + database
	s.Key, s.APIToken, s.HTTPAddr = secrets.Key, secrets.APIToken, loopback(httpPort)
	return ports.save()
}

func (s *Stack) startOnFreePort(ctx context.Context, server Server, slot *slot, ports *portBook) error {
	// A killed stack's server may still be shutting down, and holds its port until then.
	if err := awaitExit(ctx, s.dir, server); err != nil {
		return err
	}
	for attempt := 1; ; attempt++ {
		var err error
		if slot.port, err = ports.pick(server.String()); err != nil {
			return err
		}
		running, err := slot.start(ctx, slot.port)
		if err == nil {
			slot.running = running
			return nil
		}
		// Someone else can take a port between the check and the server's bind.
		if attempt == 3 || ctx.Err() != nil || portFree(slot.port) {
			return err
		}
	}
}

// Failed delivers an error when a server dies without being asked to. The
// channel is never closed.
func (s *Stack) Failed() <-chan error { return s.failed }

// reviveClickHouse starts it again after a crash, unless it keeps crashing. chDB can abort, and its outage only delays audit rows.
func (s *Stack) reviveClickHouse(cause error) {
	if s.revived.Add(1) > maxRevivals {
		s.fail(cause)
		return
	}
	time.AfterFunc(5*time.Minute, func() { s.revived.Add(-1) })
	go func() {
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		defer cancel()
		if err := s.Restart(ctx, ClickHouse); err != nil && !errors.Is(err, errClosed) {
			s.fail(errors.Join(cause, err))
		}
	}()
}

// maxRevivals is how many crashes in five minutes are put up with.
const maxRevivals = 30

func (s *Stack) fail(err error) {
	select {
	case s.failed <- err:
	default:
	}
}

// Kill takes a server down and returns once it is gone. The databases get no
// chance to flush. The broker shares this process, so it drops its connections
// and saves its state. Killing a server that is down does nothing.
func (s *Stack) Kill(server Server) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	slot, err := s.slot(server)
	if err == nil {
		err = slot.kill()
	}
	if err != nil {
		return fmt.Errorf("kill %s: %w", server, err)
	}
	return nil
}

// Restart brings a server back on the same port with the same data, killing it
// first if it is up.
func (s *Stack) Restart(ctx context.Context, server Server) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	slot, err := s.slot(server)
	if err == nil {
		err = slot.kill()
	}
	if err == nil {
		slot.running, err = slot.start(ctx, slot.port)
	}
	if err != nil {
		return fmt.Errorf("restart %s: %w", server, err)
	}
	return nil
}

func (s *Stack) slot(server Server) (*slot, error) {
	if s.closed {
		return nil, errClosed
	}
	if s.slots[server] == nil {
		return nil, errors.New("this stack does not run it")
	}
	return s.slots[server], nil
}

func (s *slot) kill() error {
	running := s.running
	if running == nil {
		return nil
	}
	s.running = nil
	return running.kill()
}

// Close stops the servers, removes the env file and releases the directory. It
// may be called more than once.
func (s *Stack) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil
	}
	s.closed = true
	if s.lock == nil {
		return nil // the directory's files belong to whoever holds it
	}
	errs := []error{removeIfPresent(filepath.Join(s.dir, envFile))}
	var group errgroup.Group
	for _, slot := range s.slots {
		if slot.running != nil {
			group.Go(slot.running.stop)
		}
	}
	errs = append(errs, group.Wait(), s.lock.Close())
	if s.temporary {
		errs = append(errs, os.RemoveAll(s.dir))
	}
	return errors.Join(errs...)
}

const (
	host     = "127.0.0.1"
	database = "weir"
)

func loopback(port int) string { return net.JoinHostPort(host, fmt.Sprint(port)) }

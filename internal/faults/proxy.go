//go:build linux

package faults

import (
	"bytes"
	"encoding/binary"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// A proxy stands on loopback between the instances and one of the suite's servers. It reads just enough of the
// protocol to lose the one reply that matters, which a proxy of plain bytes would hit only by luck.
type proxy struct {
	net.Listener
	server string
	// delay is added to each read, either way, and delayed counts those.
	delay, delayed atomic.Int64
	loss           atomic.Pointer[loss]
}

// A loss is an order to let some requests take effect, and to cut their connections in place of the reply. Only a
// reply counts, since another fault may end a connection before it comes.
type loss struct {
	picks picker
	left  atomic.Int64
	lost  chan struct{} // gets a value for each
}

// A picker sees each read of a connection, with a state of its own, and reports whether the next reply is to be lost.
type picker func(state *int, request bool, data []byte) bool

// kafkaReply picks the reply to a kind of request. A request begins with its size, key, version, correlation ID and client ID.
func kafkaReply(key kmsg.Key) picker {
	return func(_ *int, request bool, data []byte) bool {
		return request && len(data) > 12 && binary.BigEndian.Uint16(data[4:]) == uint16(key) && bytes.HasPrefix(data[12:], []byte("\x00\x04weir"))
	}
}

// postgresCommit picks a reply that reports an insert, and ends with the connection idle: the rows are committed.
func postgresCommit(_ *int, request bool, data []byte) bool {
	return !request && bytes.Contains(data, []byte("INSERT 0 ")) && bytes.HasSuffix(data, []byte("Z\x00\x00\x00\x05I"))
}

// clickHouseInsert picks the reply to an insert's rows, which follow the statement and the server's answer to that.
func clickHouseInsert(state *int, request bool, data []byte) bool {
	const idle, stated, answered = 0, 1, 2
	switch {
	case *state == idle && request && bytes.Contains(data, []byte("INSERT INTO audit_event_rows (")):
		*state = stated
	case *state == stated && !request:
		*state = answered
	case *state == answered && request:
		*state = idle
		return true
	}
	return false
}

func newProxy(server string) (*proxy, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p := &proxy{Listener: listener, server: server}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go p.serve(client)
		}
	}()
	return p, nil
}

// lose starts to lose n replies.
func (p *proxy) lose(picks picker, n int) *loss {
	l := &loss{picks: picks, lost: make(chan struct{}, n)}
	l.left.Store(int64(n))
	p.loss.Store(l)
	return l
}

// A link is one connection through the proxy. It ends when either side does.
type link struct {
	*proxy
	mu     sync.Mutex
	state  int
	doomed *loss
}

func (p *proxy) serve(client net.Conn) {
	defer func() { _ = client.Close() }()
	server, err := net.Dial("tcp", p.server)
	if err != nil {
		return
	}
	l := &link{proxy: p}
	go l.carry(server, client, true)
	l.carry(client, server, false)
}

func (l *link) carry(to, from net.Conn, request bool) {
	defer func() { _ = to.Close() }()
	for buffer := make([]byte, 128<<10); ; {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		if doomed := l.inspect(request, buffer[:n]); doomed != nil && !request && doomed.left.Add(-1) >= 0 {
			time.Sleep(100 * time.Millisecond) // the server finishes, if that was only the start of its reply
			doomed.lost <- struct{}{}
			return
		}
		if delay := l.delay.Load(); delay > 0 {
			l.delayed.Add(1)
			time.Sleep(time.Duration(delay))
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}

func (l *link) inspect(request bool, data []byte) *loss {
	l.mu.Lock()
	defer l.mu.Unlock()
	if order := l.loss.Load(); order == nil || order.left.Load() <= 0 {
		l.state, l.doomed = 0, nil
	} else if l.doomed == nil && order.picks(&l.state, request, data) {
		l.doomed = order
	}
	return l.doomed
}

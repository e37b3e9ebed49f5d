package llm

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"
)

const testKey = "key-of-the-test"

// A standIn is a client with its own endpoint. They talk over pipes, since a socket would stop synctest's clock.
type standIn struct {
	*Client
	requests atomic.Int64
}

// An exchange is one request to the stand-in, numbered from 1.
type exchange struct {
	http.ResponseWriter
	request *http.Request
	number  int
	body    struct {
		Model       string   `json:"model"`
		Temperature *float64 `json:"temperature"`
		Messages    []struct {
			Role    string `json:"role"`
			Content string `json:"content"`
		} `json:"messages"`
		Format struct {
			Type   string `json:"type"`
			Schema struct {
				Name string `json:"name"`
			} `json:"json_schema"`
		} `json:"response_format"`
	}
	text string
}

func newStandIn(t *testing.T, handle func(*exchange)) *standIn {
	t.Helper()
	options := Defaults()
	options.URL, options.Model, options.Key = "http://127.0.0.1/v1/", "small", testKey
	s := &standIn{Client: New(options)}
	pipes := &pipeListener{conns: make(chan net.Conn), closed: make(chan struct{})}
	server := &httptest.Server{Listener: pipes, Config: &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		e := &exchange{ResponseWriter: w, request: r, number: int(s.requests.Add(1))}
		if json.UnmarshalRead(r.Body, &e.body) != nil || len(e.body.Messages) != 2 ||
			json.Unmarshal([]byte(e.body.Messages[1].Content), &e.text) != nil {
			t.Error("the request is not two messages, the second a JSON string")
		}
		handle(e)
	})}}
	server.Start()
	transport := s.http.Transport.(*http.Transport)
	transport.Proxy = nil
	transport.DialContext = func(context.Context, string, string) (net.Conn, error) {
		near, far := net.Pipe()
		select {
		case pipes.conns <- far:
			return near, nil
		case <-pipes.closed:
			return nil, net.ErrClosed
		}
	}
	t.Cleanup(func() {
		transport.CloseIdleConnections()
		server.Close()
	})
	return s
}

func (e *exchange) write(body string) { _, _ = io.WriteString(e, body) }

func (e *exchange) answer(content string) { e.write(completion(content, "stop")) }

func (e *exchange) hang() { <-e.request.Context().Done() }

// raw answers with bytes that need not be HTTP, and drops the connection.
func (e *exchange) raw(data string) {
	if conn, _, err := http.NewResponseController(e.ResponseWriter).Hijack(); err == nil {
		_, _ = io.WriteString(conn, data)
		_ = conn.Close()
	}
}

func completion(content, finish string) string {
	data, _ := json.Marshal(object{"choices": []object{{"finish_reason": finish, "message": object{"content": content, "refusal": nil}}}})
	return string(data)
}

type pipeListener struct {
	conns  chan net.Conn
	closed chan struct{}
	once   sync.Once
}

func (l *pipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) Close() error {
	l.once.Do(func() { close(l.closed) })
	return nil
}

func (*pipeListener) Addr() net.Addr { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)} }

//go:build linux

package faults

import (
	"errors"
	"io"
	"net"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"
)

func TestALostReplyIsOfARequestThatArrived(t *testing.T) {
	server := must(net.Listen("tcp", "127.0.0.1:0"))
	defer func() { _ = server.Close() }()
	arrived := make(chan string, 3)
	go func() {
		for conn, err := server.Accept(); err == nil; conn, err = server.Accept() {
			request := must(io.ReadAll(io.LimitReader(conn, 18)))
			arrived <- string(request)
			_, _ = conn.Write([]byte("done"))
			_ = conn.Close()
		}
	}()
	p := must(newProxy(server.Addr().String()))
	defer func() { _ = p.Close() }()
	loss := p.lose(kafkaReply(kmsg.EndTxn), 1)

	for _, c := range []struct {
		key   kmsg.Key
		reply string
	}{{kmsg.Fetch, "done"}, {kmsg.EndTxn, ""}, {kmsg.EndTxn, "done"}} {
		conn, request := must(net.Dial("tcp", p.Addr().String())), string([]byte{0, 0, 0, 14, 0, byte(c.key), 0, 0, 0, 0, 0, 1, 0, 4})+"weir"
		must(conn.Write([]byte(request)))
		reply, err := io.ReadAll(conn)
		if err = errors.Join(err, conn.Close()); err != nil || string(reply) != c.reply || <-arrived != request {
			t.Errorf("%s got %q (%v), want %q", c.key.Name(), reply, err, c.reply)
		}
	}
	if len(loss.lost) != 1 {
		t.Errorf("%d losses were counted, want 1", len(loss.lost))
	}
}

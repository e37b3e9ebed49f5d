package devstack

import (
	"net"
	"testing"
)

func TestPortsAreTheLastThenTheUsualThenAnyFree(t *testing.T) {
	const name = "test"
	busy, err := net.Listen("tcp", loopback(0))
	check(t, err)
	usual := busy.Addr().(*net.TCPAddr).Port
	usualPorts[name] = usual
	t.Cleanup(func() { delete(usualPorts, name) })
	pick := func(dir string, ephemeral bool) int {
		book, err := loadPorts(dir, ephemeral)
		check(t, err)
		port, err := book.pick(name)
		check(t, err)
		check(t, book.save())
		return port
	}

	dir := t.TempDir()
	spare := pick(dir, false)
	if spare == usual {
		t.Error("a busy port was picked")
	}
	check(t, busy.Close())
	if got := pick(dir, false); got != spare {
		t.Errorf("a restart moved from port %d to %d", spare, got)
	}
	if got := pick(t.TempDir(), false); got != usual {
		t.Errorf("a new stack took port %d, not the usual %d", got, usual)
	}
	if pick(t.TempDir(), true) == usual {
		t.Error("an ephemeral stack took the usual port")
	}
}

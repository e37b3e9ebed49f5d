//go:build faults

package stream

import (
	"bufio"
	"fmt"
	"os"
	"sync/atomic"
)

// The fault suite passes a socket as descriptor 3. It sends the name of a step, and gets the name back when a
// goroutine has come there. That goroutine then waits for an empty line, which also withdraws a name.
var (
	suite *os.File
	armed atomic.Pointer[trap]
)

type trap struct {
	step     string
	released chan struct{}
}

func init() {
	if os.Getenv("FAULT_SUITE") == "" {
		return
	}
	suite = os.NewFile(3, "fault suite")
	go func() {
		for lines := bufio.NewScanner(suite); lines.Scan(); {
			t := &trap{lines.Text(), make(chan struct{})}
			armed.Store(t)
			lines.Scan()
			armed.Store(nil)
			close(t.released)
		}
	}()
}

// reached marks the end of a step, and stays there while the fault suite wants it to.
func reached(step string) {
	if t := armed.Load(); t != nil && t.step == step && armed.CompareAndSwap(t, nil) {
		_, _ = fmt.Fprintln(suite, step) // if the suite has gone, the trap is released
		<-t.released
	}
}

//go:build linux

package rig

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// A Kafka is one node of Apache Kafka, run by scripts/kafka.sh.
type Kafka struct {
	// Addr is where it takes clients. Its controller has the next port, and the one after that is free for a
	// listener of the caller's.
	Addr string
	Port int
	// PID is that of the latest start.
	PID int

	script, dir string
	stop        func()
}

// NewKafka picks the ports of a broker that keeps its data in the workspace.
func (w Workspace) NewKafka() (*Kafka, error) {
	port, err := FreePorts(3)
	return &Kafka{
		Addr: Loopback(port), Port: port, stop: func() {},
		script: filepath.Join(w.Checkout, "scripts", "kafka.sh"), dir: filepath.Join(w.Scratch, "kafka"),
	}, err
}

// kafka.sh detaches the broker, so a shell stays behind to stop it when its stdin closes: even SIGKILL does that.
const guard = `trap '"$0" stop "$1"' EXIT; "$0" start "$@" && read -r _`

// Start returns once the broker is up, with the data of any earlier start. Each setting is key=value.
func (k *Kafka) Start(ctx context.Context, settings ...string) error {
	// Once it is up, the broker must outlast ctx, for its clients to shut down against.
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, end)()
	cmd := Command(life, append([]string{"bash", "-c", guard, k.script, k.dir, strconv.Itoa(k.Port)}, settings...)...)
	cmd.SysProcAttr.Pdeathsig = 0
	_, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	k.stop = func() { end(); _ = cmd.Wait() }
	_, err := bufio.NewReader(stdout).ReadString('\n')
	if err == nil {
		pid, _ := os.ReadFile(filepath.Join(k.dir, "pid")) // without it, the next line fails
		k.PID, err = strconv.Atoi(strings.TrimSpace(string(pid)))
	}
	if err != nil {
		k.Stop()
		return fmt.Errorf("start Apache Kafka with scripts/kafka.sh: %w", err)
	}
	return nil
}

// Stop shuts the broker down, if it runs.
func (k *Kafka) Stop() {
	k.stop()
	k.stop, k.PID = func() {}, 0
}

// Kill gives the broker no chance to shut down.
func (k *Kafka) Kill() {
	if k.PID > 0 {
		_ = syscall.Kill(k.PID, syscall.SIGKILL) // fails only if it is gone
	}
	k.Stop()
}

// Loopback returns the address of a local port.
func Loopback(port int) string { return "127.0.0.1:" + strconv.Itoa(port) }

// FreePorts returns the first of n in a row. It looks below the ephemeral range, where no outgoing connection can
// take a port before its server does.
func FreePorts(n int) (int, error) {
	free := func(port int) bool {
		listener, err := net.Listen("tcp", Loopback(port))
		return err == nil && listener.Close() == nil
	}
	for range 100 {
		first, found := 21000+rand.IntN(9000), 0
		for found < n && free(first+found) {
			found++
		}
		if found == n {
			return first, nil
		}
	}
	return 0, fmt.Errorf("found no %d free ports in a row", n)
}

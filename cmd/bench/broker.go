//go:build linux

package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// A broker is a running Apache Kafka.
type broker struct {
	addr string
	pid  int
	stop func()
}

// kafka.sh detaches the broker, so a shell stays behind to stop it when its stdin closes: even SIGKILL does that.
const brokerGuard = `trap '"$0" stop "$1"' EXIT; "$0" start "$@" && read -r _`

func startBroker(ctx context.Context, w workspace) (b broker, err error) {
	progress("starting Apache Kafka")
	port, err := freePortPair()
	if err != nil {
		return b, err
	}
	// Once it is up, the broker must outlast ctx, for the peers to shut down against.
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, end)()
	dir := filepath.Join(w.scratch, "kafka")
	cmd := command(life, "bash", "-c", brokerGuard, filepath.Join(w.checkout, "scripts", "kafka.sh"), dir, strconv.Itoa(port),
		"log.segment.delete.delay.ms=0") // or a run's files would be deleted in the middle of a later one
	cmd.SysProcAttr.Pdeathsig = 0
	_, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return b, err
	}
	if err := cmd.Start(); err != nil {
		return b, err
	}
	b.stop = func() { end(); _ = cmd.Wait() }
	if b.addr, b.pid, err = awaitBroker(stdout, dir); err != nil {
		b.stop()
		return b, fmt.Errorf("start Apache Kafka: %w", err)
	}
	return b, nil
}

func awaitBroker(stdout io.Reader, dir string) (addr string, pid int, err error) {
	if addr, err = bufio.NewReader(stdout).ReadString('\n'); err != nil {
		return "", 0, errors.New("scripts/kafka.sh failed")
	}
	text, err := os.ReadFile(filepath.Join(dir, "pid"))
	if err != nil {
		return "", 0, err
	}
	pid, err = strconv.Atoi(strings.TrimSpace(string(text)))
	return strings.TrimSpace(addr), pid, err
}

// freePortPair looks below the ephemeral range, where no outgoing connection can take a port before the broker does.
func freePortPair() (int, error) {
	free := func(port int) bool {
		listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port))
		return err == nil && listener.Close() == nil
	}
	for port := 21000 + os.Getpid()%4000*2; port < 30000; port += 2 {
		if free(port) && free(port+1) {
			return port, nil
		}
	}
	return 0, errors.New("found no two free ports for the broker")
}

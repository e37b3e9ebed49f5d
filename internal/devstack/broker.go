package devstack

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
)

// dirtyFile exists while the broker runs, so finding it at a start means a crash.
const dirtyFile = "running"

type brokerServer struct{ dir string }

type brokerInstance struct {
	cluster *kfake.Cluster
	dirty   string
}

func (b brokerServer) start(ctx context.Context, port int) (instance, error) {
	// The input topic holds raw text, and kfake's own files are world-readable.
	if err := os.MkdirAll(b.dir, 0o700); err != nil {
		return nil, err
	}
	dirty := filepath.Join(b.dir, dirtyFile)
	if exists(dirty) {
		if err := b.abortOpenTransactions(ctx); err != nil {
			return nil, fmt.Errorf("recover from a crash: %w", err)
		}
	}
	cluster, err := b.open(ctx, port)
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(dirty, nil, 0o600); err != nil {
		cluster.Close()
		return nil, err
	}
	stampOnAppend(cluster)
	return brokerInstance{cluster: cluster, dirty: dirty}, nil
}

// open leaves out kfake.SyncWrites: a batch reaches the kernel before it is
// acknowledged, which is enough to survive the death of the process.
func (b brokerServer) open(ctx context.Context, port int) (*kfake.Cluster, error) {
	return kfake.NewCluster(
		kfake.Ports(port),
		kfake.ListenFn(func(network, address string) (net.Listener, error) { return listen(ctx, network, address) }),
		kfake.DataDir(b.dir),
		kfake.BrokerConfigs(map[string]string{"message.max.bytes": fmt.Sprint(16 << 20)}),
	)
}

// listen retries briefly, because a child forked while an earlier listener was
// open keeps that socket bound until it execs.
func listen(ctx context.Context, network, address string) (net.Listener, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	for {
		listener, err := net.Listen(network, address)
		if !errors.Is(err, syscall.EADDRINUSE) || pause(ctx) != nil {
			return listener, err
		}
	}
}

func (b brokerInstance) stop() error {
	b.cluster.Close()
	return removeIfPresent(b.dirty)
}

func (b brokerInstance) kill() error { return b.stop() }

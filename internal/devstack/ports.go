package devstack

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"sync"
)

const httpName = "http"

var usualPorts = map[string]int{Broker.String(): 9092, Postgres.String(): 5432, ClickHouse.String(): 9000, httpName: 8080}

// Spare ports lie below the range that kernels give to outgoing connections.
// Inside it, any client could take a server's port while the server is down.
const firstSparePort, sparePorts = 20000, 12000

// A portBook chooses ports and remembers them for the next start.
type portBook struct {
	path      string
	ephemeral bool

	mu     sync.Mutex
	last   map[string]int
	picked map[int]bool // promised to a server that may not have bound it yet
}

func loadPorts(dir string, ephemeral bool) (*portBook, error) {
	b := &portBook{path: filepath.Join(dir, "ports.json"), ephemeral: ephemeral, picked: map[int]bool{}}
	data, err := os.ReadFile(b.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	// The file is only a preference, so a damaged one counts as none.
	if json.Unmarshal(data, &b.last) != nil || b.last == nil {
		b.last = map[string]int{}
	}
	return b, nil
}

// pick returns the first that is free of: the last port, the usual one, any other.
func (b *portBook) pick(name string) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	candidates := []int{b.last[name]}
	if !b.ephemeral {
		candidates = append(candidates, usualPorts[name])
	}
	for range 100 {
		candidates = append(candidates, firstSparePort+rand.IntN(sparePorts))
	}
	for _, port := range candidates {
		if port > 0 && !b.picked[port] && portFree(port) {
			b.last[name], b.picked[port] = port, true
			return port, nil
		}
	}
	return 0, fmt.Errorf("found no free port on %s for %s", host, name)
}

func (b *portBook) save() error {
	data, err := json.Marshal(b.last)
	if err != nil {
		return err
	}
	return writePrivate(b.path, data)
}

func portFree(port int) bool {
	listener, err := net.Listen("tcp", loopback(port))
	return err == nil && listener.Close() == nil
}

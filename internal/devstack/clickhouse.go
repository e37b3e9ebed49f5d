package devstack

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ebitengine/purego"
)

// serveQuery keeps chDB listening, which it does only while a query runs.
const serveQuery = "SYSTEM START LISTEN TCP; " +
	"SELECT sleepEachRow(1) AS %s FROM system.numbers SETTINGS max_block_size = 1 FORMAT Null"

type clickHouseServer struct {
	dir      string
	progress *progress
	died     func(error)
}

func (c *clickHouseServer) start(ctx context.Context, port int) (instance, error) {
	library, err := chdbLibrary(ctx, c.progress)
	if err != nil {
		return nil, err
	}
	home := filepath.Join(c.dir, ClickHouse.String())
	if err := os.MkdirAll(home, 0o700); err != nil {
		return nil, err
	}
	// There is no password to tell this server from another that won the port, so
	// its endless query carries a name that no other has.
	tag := "weir_" + rand.Text()
	proc, err := spawn(ctx, c.dir, ClickHouse, roleClickHouse, library,
		"--path="+home, "--listen_host="+host, "--tcp_port="+strconv.Itoa(port), "--query="+fmt.Sprintf(serveQuery, tag),
		"--", "--backups.allowed_path="+filepath.Join(home, "backups"))
	if err != nil {
		return nil, err
	}
	return proc.serve(ctx, func(ctx context.Context) error { return ensureClickHouseDatabase(ctx, port, tag) }, c.died)
}

func ensureClickHouseDatabase(ctx context.Context, port int, tag string) error {
	conn, err := clickhouse.Open(&clickhouse.Options{Addr: []string{loopback(port)}})
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	var tagged uint64
	const query = "SELECT count() FROM system.processes WHERE query_id != queryID() AND position(query, ?) > 0"
	if err := conn.QueryRow(ctx, query, tag).Scan(&tagged); err != nil {
		return err
	}
	if tagged == 0 {
		return errors.New("the server on this port is not the one that was started")
	}
	return conn.Exec(ctx, "CREATE DATABASE IF NOT EXISTS "+database)
}

// runClickHouse turns this process into the server. It returns only on failure.
func runClickHouse(library string, args []string) error {
	go func() {
		awaitLifeline()
		// The query cannot be ended from outside, and nothing needs a flush: an
		// insert is acknowledged only once its part is written.
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
	}()
	handle, err := purego.Dlopen(library, purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err != nil {
		return fmt.Errorf("load chDB: %w", err)
	}
	var (
		setSignalHandlers func(enabled int32)
		queryCmdline      func(argc int32, argv **byte) uintptr
		resultError       func(result uintptr) string
	)
	purego.RegisterLibFunc(&setSignalHandlers, handle, "chdb_set_signal_handlers_enabled")
	purego.RegisterLibFunc(&queryCmdline, handle, "chdb_query_cmdline")
	purego.RegisterLibFunc(&resultError, handle, "chdb_result_error")
	setSignalHandlers(0) // they would run on goroutine stacks, which are too small

	var pinner runtime.Pinner
	defer pinner.Unpin()
	argv := make([]*byte, len(args)+2) // the program's name, args, and a final nil
	for i, arg := range append([]string{"clickhouse"}, args...) {
		if argv[i], err = syscall.BytePtrFromString(arg); err != nil {
			return err
		}
		pinner.Pin(argv[i])
	}
	pinner.Pin(&argv[0])
	result := queryCmdline(int32(len(argv)-1), &argv[0])
	if result == 0 {
		return errors.New("chDB stopped")
	}
	return fmt.Errorf("chDB stopped: %s", resultError(result))
}

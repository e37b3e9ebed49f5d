package devstack

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5"
)

const (
	postgresRole = "weir"
	clusterDir   = "data"
)

type postgresServer struct {
	dir      string
	password string
	progress *progress
	died     func(error)
}

func (p *postgresServer) url(port int, database string) string {
	u := url.URL{
		Scheme: "postgres", User: url.UserPassword(postgresRole, p.password),
		Host: loopback(port), Path: database, RawQuery: "sslmode=disable",
	}
	return u.String()
}

func (p *postgresServer) start(ctx context.Context, port int) (instance, error) {
	path := filepath.Join(p.dir, Postgres.String())
	if err := os.MkdirAll(path, 0o700); err != nil {
		return nil, err
	}
	// Another user may own this directory, so root must follow no link out of it.
	home, err := os.OpenRoot(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = home.Close() }()
	run := postgresRun{dir: p.dir, home: path, uid: os.Geteuid(), gid: os.Getegid()}
	if run.uid == 0 {
		if run.uid, run.gid, err = unprivilegedOwner(home); err != nil {
			return nil, err
		}
		run.home = homeForOtherUser(path)
	}

	version, err := home.ReadFile(filepath.Join(clusterDir, "PG_VERSION"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if run.bin, err = postgresBinaries(ctx, strings.TrimSpace(string(version)), p.progress); err != nil {
		return nil, err
	}
	if len(version) == 0 {
		if err := p.initCluster(ctx, run, home); err != nil {
			return nil, fmt.Errorf("create the cluster: %w", err)
		}
	}
	// The server's lock has shown that the last run is over. Postgres would go by
	// the PID in this file, which may be a zombie's or have been reused.
	if err := home.RemoveAll(filepath.Join(clusterDir, "postmaster.pid")); err != nil {
		return nil, err
	}

	proc, err := run.spawn(ctx, "postgres", "-D", filepath.Join(run.home, clusterDir), "-p", strconv.Itoa(port),
		"-c", "listen_addresses="+host,
		"-c", "unix_socket_directories=", // Debian's default is writable only by its own cluster
		"-c", "max_connections=200",
		// Segments kept in the data directory cannot outlive it after a crash.
		"-c", "dynamic_shared_memory_type=mmap")
	if err != nil {
		return nil, err
	}
	return proc.serve(ctx, func(ctx context.Context) error { return p.ensureDatabase(ctx, port) }, p.died)
}

// initCluster builds the cluster aside and renames it, so that an interrupted
// first start leaves nothing that looks finished.
func (p *postgresServer) initCluster(ctx context.Context, run postgresRun, home *os.Root) (err error) {
	const draft, passwordFile = clusterDir + ".new", "password"
	if err := errors.Join(home.RemoveAll(draft), home.WriteFile(passwordFile, []byte(p.password), 0o600)); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, home.Remove(passwordFile)) }()
	if err := home.Lchown(passwordFile, run.uid, -1); err != nil {
		return err
	}
	proc, err := run.spawn(ctx, "initdb", "-D", filepath.Join(run.home, draft), "--username="+postgresRole,
		"--pwfile="+filepath.Join(run.home, passwordFile), "--auth=scram-sha-256", "--encoding=UTF8", "--locale=C")
	if err != nil {
		return err
	}
	if err := proc.finish(ctx); err != nil {
		return err
	}
	return home.Rename(draft, clusterDir)
}

func (p *postgresServer) ensureDatabase(ctx context.Context, port int) error {
	conn, err := pgx.Connect(ctx, p.url(port, "postgres"))
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	var present bool
	err = conn.QueryRow(ctx, "SELECT EXISTS (SELECT FROM pg_database WHERE datname = $1)", database).Scan(&present)
	if err == nil && !present {
		_, err = conn.Exec(ctx, "CREATE DATABASE "+database)
	}
	return err
}

// A postgresRun says which binaries run, as whom, and where.
type postgresRun struct {
	dir      string
	bin      string
	home     string // as the child sees it
	uid, gid int
}

func (r postgresRun) spawn(ctx context.Context, program string, args ...string) (*process, error) {
	guard := []string{roleGuard, strconv.Itoa(r.uid), strconv.Itoa(r.gid), filepath.Join(r.bin, program)}
	return spawn(ctx, r.dir, Postgres, append(guard, args...)...)
}

// unprivilegedOwner returns the user that Postgres runs as in place of root,
// which it refuses. The first start gives home to that user, and later ones keep to it.
func unprivilegedOwner(home *os.Root) (uid, gid int, err error) {
	info, err := home.Stat(".")
	if err != nil {
		return 0, 0, err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && stat.Uid != 0 {
		return int(stat.Uid), int(stat.Gid), nil
	}
	for _, name := range []string{"postgres", "nobody", "daemon"} {
		account, err := user.Lookup(name)
		if err != nil {
			continue
		}
		uid, uidErr := strconv.Atoi(account.Uid)
		gid, gidErr := strconv.Atoi(account.Gid)
		if uidErr != nil || gidErr != nil || uid <= 0 || gid < 0 {
			continue
		}
		// A copied directory arrives with everything in it owned by root.
		return uid, gid, fs.WalkDir(home.FS(), ".", func(path string, _ fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			return home.Lchown(path, uid, gid)
		})
	}
	return 0, 0, errors.New("it cannot run as root, and there is no user named postgres, nobody or daemon: run as an ordinary user")
}

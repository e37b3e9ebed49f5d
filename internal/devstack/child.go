package devstack

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"
)

// The first argument of a re-executed child says what it is.
const (
	roleGuard      = "devstack:guard"
	roleClickHouse = "devstack:clickhouse"
)

// The descriptors that a child inherits.
const (
	// lifelineFD is a pipe that only the stack's owner can write to. It reaches its
	// end when the owner dies, by any cause and on every system.
	lifelineFD = 3 + iota
	// lockFD is the server's lock, held for as long as any of its processes lives.
	lockFD
	// homeFD is the server's directory.
	homeFD
)

var runChildCalled atomic.Bool

// RunChild must be the first call in main and TestMain. It returns at once,
// unless this process was started by a Stack to run a server: then it never returns.
func RunChild() {
	runChildCalled.Store(true)
	if len(os.Args) < 3 {
		return
	}
	var err error
	switch os.Args[1] {
	case roleGuard:
		err = runGuard(os.Args[2:])
	case roleClickHouse:
		err = runClickHouse(os.Args[2], os.Args[3:])
	default:
		return
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// awaitLifeline blocks until the owner lets go or dies, and reports whether it
// asked for a clean shutdown, which it does by writing a byte.
func awaitLifeline() (clean bool) {
	n, _ := io.Copy(io.Discard, os.NewFile(lifelineFD, "lifeline"))
	return n > 0
}

// runGuard runs a Postgres program and ends it when the lifeline does, since
// Postgres cannot watch the pipe itself. args are UID, GID, program, arguments.
func runGuard(args []string) error {
	if len(args) < 3 {
		return errors.New("the guard needs a user, a group and a program")
	}
	uid, uidErr := strconv.ParseUint(args[0], 10, 32)
	gid, gidErr := strconv.ParseUint(args[1], 10, 32)
	if err := errors.Join(uidErr, gidErr); err != nil {
		return err
	}
	cmd := exec.Command(args[2], args[3:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	// Each file keeps its number, and the lifeline is not passed on.
	cmd.ExtraFiles = []*os.File{nil, os.NewFile(lockFD, "lock"), os.NewFile(homeFD, "home")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if int(uid) != os.Geteuid() {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	}
	// The parent-death signal follows the thread that forked, not the process.
	runtime.LockOSThread()
	quitWithParent(cmd.SysProcAttr)

	terminated := make(chan os.Signal, 1)
	signal.Notify(terminated, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	if err := cmd.Start(); err != nil {
		return err
	}
	exited, released := make(chan error, 1), make(chan bool, 1)
	go func() { exited <- cmd.Wait() }()
	go func() { released <- awaitLifeline() }()

	// To Postgres these are a fast shutdown, an immediate one, and the last resort.
	signals := []syscall.Signal{syscall.SIGINT, syscall.SIGQUIT, syscall.SIGKILL}
	select {
	case err := <-exited:
		return err
	case <-terminated:
	case clean := <-released:
		if !clean {
			signals = signals[1:]
		}
	}
	for _, sig := range signals {
		_ = syscall.Kill(-cmd.Process.Pid, sig) // fails only if the group is already gone
		select {
		case err := <-exited:
			return err
		case <-time.After(10 * time.Second):
		}
	}
	return <-exited
}

package devstack

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

func executable() (string, error) { return os.Executable() }

// quitWithParent does nothing: macOS has no parent-death signal.
func quitWithParent(*syscall.SysProcAttr) {}

// homeForOtherUser returns home itself: macOS cannot open a path below a descriptor.
func homeForOtherUser(home string) string { return home }

func processName(pid int) string {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return ""
	}
	return unix.ByteSliceToString(info.Proc.P_comm[:])
}

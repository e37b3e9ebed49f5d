package devstack

import (
	"fmt"
	"os"
	"strings"
	"syscall"
)

// executable names this very binary, even after a rebuild has replaced its file.
func executable() (string, error) { return "/proc/self/exe", nil }

// quitWithParent covers a guard that is itself killed.
func quitWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGQUIT }

// homeForOtherUser returns the path by which a child that runs as another user
// reaches its directory. Going through the inherited descriptor skips the
// permission checks on the directories above, so those can stay private.
func homeForOtherUser(string) string { return fmt.Sprintf("/proc/self/fd/%d", homeFD) }

func processName(pid int) string {
	name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", pid))
	return strings.TrimSpace(string(name))
}

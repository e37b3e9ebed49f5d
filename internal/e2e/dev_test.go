package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// parents returns the parent of every live process, by their IDs.
func parents(t *testing.T) map[string]string {
	t.Helper()
	table, err := exec.Command("ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "stat=").Output()
	check(t, err)
	parents := map[string]string{}
	for line := range strings.Lines(string(table)) {
		if fields := strings.Fields(line); !strings.HasPrefix(fields[2], "Z") {
			parents[fields[0]] = fields[1]
		}
	}
	return parents
}

func descendants(parents map[string]string, pid string) (all []string) {
	for child, parent := range parents {
		if parent == pid {
			all = append(append(all, child), descendants(parents, child)...)
		}
	}
	return all
}

func startDev(s shell, args ...string) *process {
	s.t.Helper()
	dev := s.spawn(nil, append([]string{"dev"}, args...)...)
	dev.await("dev to be ready", func() bool { return strings.Contains(dev.stdout.String(), "Weir is ready") })
	return dev
}

// endDev ends dev, and waits until every process that it started is gone.
func endDev(dev *process, end func()) {
	dev.t.Helper()
	servers := descendants(parents(dev.t), strconv.Itoa(dev.cmd.Process.Pid))
	if len(servers) < 2 {
		dev.t.Fatalf("dev runs %d processes, fewer than its databases", len(servers))
	}
	end()
	eventually(dev.t, "dev's servers to exit", func() bool {
		live := parents(dev.t)
		return !slices.ContainsFunc(servers, func(pid string) bool { return live[pid] != "" })
	})
}

func TestDevPlaysItsDemoKeepsItsDataAndLeavesNoProcess(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := newShell(t).with("WEIR_DEV_DIR=" + dir)
	contains(t, "with no stack", s.refused("send", "--text", "Hello."), "processor dev")
	dev := startDev(s, "--demo")
	contains(t, "the demo", dev.stdout.String(), "m.osei@example.com", "[EMAIL_ADDRESS_1]", "电话13905718264", "电话[PHONE_NUMBER_1]", "BLOCK", "input_hash=")
	env, err := os.Stat(filepath.Join(dir, "env"))
	check(t, err)
	equal(t, "the mode of DIR/env", env.Mode(), 0o600)

	exchange := func(text, want string) (records string) {
		s.run("send", "--text", text)
		tail := s.spawn(nil, "tail", "--from-start")
		tail.await(want, func() bool { return strings.Contains(tail.stdout.String(), want) })
		tail.stop()
		return tail.stdout.String()
	}
	exchange("Mail ana@example.com", "Mail [EMAIL_ADDRESS_1]")
	endDev(dev, dev.kill)

	dev = startDev(s)
	records := exchange("Or rui@example.org", "Or [EMAIL_ADDRESS_2]")
	equal(t, "the session's records", strings.Count(records, `{"session_id":"text"`), 2)
	endDev(dev, dev.stop)

	dev = startDev(s)
	contains(t, "the restored text", s.run("restore", "--session", "text", "--text", "[EMAIL_ADDRESS_1] [EMAIL_ADDRESS_2]"), "ana@example.com rui@example.org")
	eventually(t, "both audit rows", func() bool {
		return s.run("audit", "query", "SELECT count() AS n FROM audit_events WHERE session_id = 'text'") == `{"n":2}`+"\n"
	})
	endDev(dev, dev.stop)
}

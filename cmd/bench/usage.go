//go:build linux

package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

// tick is the unit of CPU time in /proc, USER_HZ, which Linux fixes at 100.
const tick = 10 * time.Millisecond

// A snapshot is the CPU time used so far by the machine, and by every process on it.
type snapshot struct {
	at       time.Time
	busy     time.Duration
	cpu      map[int]time.Duration // with that of children that have exited
	children map[int][]int
}

func takeSnapshot() snapshot {
	s := snapshot{at: time.Now(), cpu: map[int]time.Duration{}, children: map[int][]int{}}
	machine := strings.Fields(readProc("stat"))
	s.busy = ticks(machine[1], machine[2], machine[3], machine[6], machine[7], machine[8]) // all but idle and iowait
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// The command's name may hold spaces and brackets. proc_pid_stat(5) lists the fields after it.
		stat := readProc("%d/stat", pid)
		if fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:]); len(fields) > 14 {
			parent, _ := strconv.Atoi(fields[1])
			s.cpu[pid], s.children[parent] = ticks(fields[11:15]...), append(s.children[parent], pid)
		}
	}
	return s
}

// family returns a process and its descendants.
func (s snapshot) family(pid int) []int {
	pids := []int{pid}
	for _, child := range s.children[pid] {
		pids = append(pids, s.family(child)...)
	}
	return pids
}

func (s snapshot) familyCPU(pids ...int) (total time.Duration) {
	for _, pid := range pids {
		total += s.cpu[pid] + s.familyCPU(s.children[pid]...)
	}
	return total
}

// peakMB is the largest member's peak resident memory plus the private memory that the others hold now.
// A plain sum would count Postgres's shared buffers once for each connection.
func (s snapshot) peakMB(pid int) float64 {
	var private, extra float64
	for _, member := range s.family(pid) {
		status := readProc("%d/status", member)
		own := statusMB(status, "RssAnon:")
		private, extra = private+own, max(extra, statusMB(status, "VmHWM:")-own)
	}
	return private + extra
}

// childNamed finds a child of this process by its argv[0].
func (s snapshot) childNamed(name string) (int, error) {
	for _, pid := range s.children[os.Getpid()] {
		if strings.HasPrefix(readProc("%d/cmdline", pid), name+"\x00") {
			return pid, nil
		}
	}
	return 0, fmt.Errorf("no child process is named %s", name)
}

// readProc returns nothing for a process that has just exited.
func readProc(format string, args ...any) string {
	text, _ := os.ReadFile("/proc/" + fmt.Sprintf(format, args...))
	return string(text)
}

func ticks(fields ...string) (total time.Duration) {
	for _, text := range fields {
		n, _ := strconv.Atoi(text)
		total += time.Duration(n) * tick
	}
	return total
}

func statusMB(status, key string) float64 {
	_, rest, _ := strings.Cut(status, key)
	text, _, _ := strings.Cut(rest, "kB")
	kb, _ := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return kb / 1024
}

//go:build linux

package faults

import (
	"fmt"
	"sync"
)

// A promise is one thing that the suite checks.
type promise int

const (
	oneRecord promise = iota
	foldedState
	restoresOnReceipt
	auditMatches
	staysErased
	behaves
	promises
)

func (p promise) String() string {
	return [...]string{
		"Every acknowledged event has exactly one record, in order", "State equals the fold of the inputs", "Every placeholder restores on receipt",
		"Audit rows match the inputs", "Erased content stays gone", "Processes start, exit and resume as documented",
	}[p]
}

// A verdict counts what was checked and what was wrong. It is safe for concurrent use.
type verdict struct {
	mu              sync.Mutex
	checked, broken [promises]int
	examples        [promises][]string
}

func (v *verdict) count(p promise, n int) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.checked[p] += n
}

func (v *verdict) fail(p promise, format string, args ...any) {
	const examples = 5
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.broken[p]++; len(v.examples[p]) < examples {
		v.examples[p] = append(v.examples[p], fmt.Sprintf(format, args...))
	}
}

func (v *verdict) clean() bool { return v.broken == [promises]int{} }

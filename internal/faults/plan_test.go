//go:build linux

package faults

import (
	"fmt"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"weir/internal/devstack/rig"
)

func TestTheSeedFixesTrafficAndFaults(t *testing.T) {
	run := func(seed uint64) (all []string) {
		traffic := newTraffic(seed, 1000)
		for range 1000 {
			_, e := traffic.next()
			all = append(all, string(e.value))
		}
		return append(all, fmt.Sprint(plan(seed, 50, nil)))
	}
	first, second := run(1), run(2)
	if !reflect.DeepEqual(first, run(1)) {
		t.Error("one seed gave two runs")
	}
	if reflect.DeepEqual(first[:1000], second[:1000]) || first[1000] == second[1000] {
		t.Error("two seeds gave the same traffic or the same faults")
	}
}

func TestAShortPlanHasEveryKindAndARoundEveryStep(t *testing.T) {
	for seed := range uint64(5) {
		short, round := fmt.Sprint(plan(seed, 25, nil)), fmt.Sprint(plan(seed, 37, nil))
		for _, name := range Kinds() {
			if !regexp.MustCompile(`[\[ ]` + name + `[\] ]`).MatchString(short) {
				t.Errorf("seed %d has no %s in %s", seed, name, short)
			}
		}
		for _, step := range steps {
			if !strings.Contains(round, "kill-restart at "+step) || !strings.Contains(round, "stop at "+step) {
				t.Errorf("seed %d has no kill or no stop at %s", seed, step)
			}
		}
	}
}

func TestEachSabotageStillApplies(t *testing.T) {
	w := rig.Workspace{Checkout: "../..", Scratch: t.TempDir()}
	for name, s := range sabotages {
		if _, err := s.overlay(w); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		if s.pkg = "internal/wire"; !strings.Contains(fmt.Sprint(s.overlay(w)), "no longer applies") {
			t.Errorf("%s: a patch that matches nothing is not refused", name)
		}
	}
}

func TestTheManualNamesEveryKind(t *testing.T) {
	manual := string(must(os.ReadFile("../../docs/faults.md")))
	for _, name := range Kinds() {
		if !strings.Contains(manual, "`"+name+"`") {
			t.Errorf("docs/faults.md does not describe %s", name)
		}
	}
}

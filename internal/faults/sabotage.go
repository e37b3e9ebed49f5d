//go:build linux

package faults

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"

	"weir/internal/devstack/rig"
)

// A sabotage removes one safeguard from a build, to show that the checker notices. The checkout stays as it is.
type sabotage struct {
	// find must match in exactly one place of the package, and add goes after that.
	pkg  string
	find *regexp.Regexp
	add  string
	// These faults need the safeguard, and this promise must break without it.
	faults []string
	breaks promise
}

var sabotages = map[string]sabotage{
	"fence": {
		pkg: "internal/store", find: regexp.MustCompile("`INSERT INTO session_log [^`]*"), add: " ON CONFLICT DO NOTHING",
		faults: []string{"two-partitioners"}, breaks: foldedState,
	},
	"replay": { // no stored row has this offset
		pkg: "internal/engine", find: regexp.MustCompile(`\) reuse\(p session\.Position\) .*\{\n`), add: "p.Offset = 1 << 62\n",
		faults: []string{"rewind"}, breaks: oneRecord,
	},
}

// overlay writes the patched file to the workspace, and returns the path of an overlay for go build.
func (s sabotage) overlay(w rig.Workspace) (string, error) {
	files, err := filepath.Glob(filepath.Join(w.Checkout, s.pkg, "*.go"))
	if err != nil {
		return "", err
	}
	patched, places, replace := filepath.Join(w.Scratch, "sabotaged.go"), 0, map[string]string{}
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			return "", err
		}
		if n := len(s.find.FindAllIndex(source, -1)); n > 0 && !strings.HasSuffix(file, "_test.go") {
			places, replace[file] = places+n, patched
			if err := os.WriteFile(patched, s.find.ReplaceAll(source, []byte("${0}"+s.add)), 0o600); err != nil {
				return "", err
			}
		}
	}
	if places != 1 {
		return "", fmt.Errorf("the sabotage no longer applies: %s matches in %d places of %s; update internal/faults/sabotage.go", s.find, places, s.pkg)
	}
	overlay, err := json.Marshal(map[string]any{"Replace": replace})
	if err != nil {
		return "", err
	}
	path := filepath.Join(w.Scratch, "overlay.json")
	return path, os.WriteFile(path, overlay, 0o600)
}

// Package e2e tests the real binary on real servers. It has no code of its own.
//
// WEIR_TEST_KAFKA_BROKERS names an Apache Kafka to use in place of the embedded broker; the tests that kill a broker
// or need its TLS still start their own. WEIR_TEST_CORPUS names a folder of *.jsonl.gz conversations for the crash
// test. The build tag install adds the slow checks of a release.
package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"weir/internal/devstack/stacktest"
)

func TestMain(m *testing.M) { stacktest.Main(m) }

const checkout = "../.."

// binary builds the processor beside the test binary, in the folder that `go test` removes.
var binary = sync.OnceValues(func() (string, error) {
	// Listing the sources makes `go test` drop a cached result when one of them changes.
	for _, dir := range []string{"cmd", "internal", "migrations"} {
		if err := filepath.WalkDir(filepath.Join(checkout, dir), func(_ string, _ fs.DirEntry, err error) error { return err }); err != nil {
			return "", err
		}
	}
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	path := filepath.Join(filepath.Dir(self), "processor")
	if out, err := exec.Command("go", "build", "-o", path, "weir/cmd/processor").CombinedOutput(); err != nil {
		return "", fmt.Errorf("build the processor: %w\n%s", err, out)
	}
	return path, nil
})

// patience bounds every wait. It is long because a dead instance holds its partitions for 10 s, and CI is slow.
const patience = time.Minute

// eventually polls until done returns true.
func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	tick := time.NewTicker(20 * time.Millisecond)
	defer tick.Stop()
	for deadline := time.Now().Add(patience); !done(); <-tick.C {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func contains(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q: %.2000s", what, part, text)
		}
	}
}

func lacks(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if at := strings.Index(text, part); at >= 0 {
			t.Errorf("%s holds %q: %.300q", what, part, text[max(0, at-100):])
		}
	}
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v: %.500s", err, text)
	}
	return value
}

type object = map[string]any

func encode(value any) string {
	text, err := json.Marshal(value, json.Deterministic(true))
	if err != nil {
		panic(err)
	}
	return string(text)
}

func writeFile(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	check(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

//go:build linux

package rig

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"weir/internal/devstack"
)

// Main is the whole of a tool's main. It gives run a context that ends on a signal, or with the `go run` that
// started the tool, and exits with 1 on an error.
func Main(name string, run func(context.Context) error) {
	devstack.RunChild()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	ctx, cancel := devstack.WithLauncher(ctx)
	defer cancel()
	err := run(ctx)
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if err != nil {
		Progress("%s: %v", name, err)
		os.Exit(1)
	}
}

// Progress writes a line to stderr, so that stdout holds only results.
func Progress(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }

// A Workspace is the checkout, and a temporary folder for all that a run writes.
type Workspace struct{ Checkout, Scratch string }

// NewWorkspace names the folder for a tool.
func NewWorkspace(ctx context.Context, tool string) (Workspace, error) {
	module, err := Command(ctx, "go", "list", "-m", "-f", "{{.Dir}}", "weir").Output()
	if err != nil {
		return Workspace{}, fmt.Errorf("find the checkout, which must hold the working directory: %w", err)
	}
	scratch, err := os.MkdirTemp("", "weir-"+tool+"-")
	return Workspace{Checkout: strings.TrimSpace(string(module)), Scratch: scratch}, err
}

// Build compiles the processor with some flags of go build, and returns its path.
func (w Workspace) Build(ctx context.Context, flags ...string) (string, error) {
	Progress("building the processor")
	path := filepath.Join(w.Scratch, "processor")
	if err := Command(ctx, slices.Concat([]string{"go", "-C", w.Checkout, "build", "-o", path}, flags, []string{"./cmd/processor"})...).Run(); err != nil {
		return "", fmt.Errorf("build the processor: %w", err)
	}
	return path, nil
}

// Remove deletes the temporary folder.
func (w Workspace) Remove() {
	if err := os.RemoveAll(w.Scratch); err != nil {
		Progress("%v", err)
	}
}

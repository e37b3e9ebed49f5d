//go:build install

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

func (s shell) exec(dir, name string, args ...string) string {
	s.t.Helper()
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = dir, s.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return string(out)
}

// clone returns a fresh clone of what is committed, so that no untracked file can help.
func (s shell) clone() string {
	s.t.Helper()
	origin, err := filepath.Abs(checkout)
	check(s.t, err)
	dir := s.t.TempDir()
	s.exec(dir, "git", "clone", "--quiet", "--depth=1", "file://"+origin, "weir")
	return filepath.Join(dir, "weir")
}

func (s shell) expectScanIn(dir string) {
	s.t.Helper()
	record := s.exec(dir, "./processor", "scan", "--text", "I'm allergic to peanuts. 发票请寄到ana@example.com谢谢")
	contains(s.t, "the record", record, "发票请寄到[EMAIL_ADDRESS_1]谢谢", `"constraints":[{"text":"I'm allergic to peanuts."`)
}

func TestReleaseArchiveScansOutsideTheCheckout(t *testing.T) {
	s, dir := newShell(t).with("VERSION=v0.0.0-test"), t.TempDir()
	clone := s.clone()
	s.exec(clone, "scripts/release.sh", runtime.GOOS+"/"+runtime.GOARCH)
	archive := filepath.Join(clone, "dist", "weir_v0.0.0-test_"+runtime.GOOS+"_"+runtime.GOARCH+".tar.gz")
	contains(t, "the archive", s.exec(dir, "tar", "-xvzf", archive), "LICENSE", "NOTICE", "README.md")
	check(t, os.RemoveAll(clone))
	contains(t, "the version", s.exec(dir, "./processor", "--version"), "v0.0.0-test")
	s.expectScanIn(dir)
}

func TestGoInstallFromAGitURLScansOutsideTheCheckout(t *testing.T) {
	s, dir := newShell(t), t.TempDir()
	clone := s.clone()
	s.with("GOBIN="+dir).exec(clone, "go", "install", "./cmd/processor")
	check(t, os.RemoveAll(clone))
	s.expectScanIn(dir)
}

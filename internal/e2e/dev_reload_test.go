package e2e

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestDevSaysThatItReloadedThePolicyAndNothingRoutine(t *testing.T) {
	t.Parallel()
	files := t.TempDir()
	writeFile(t, files, "weir.yaml", "{}")
	dev := startDev(newShell(t).with("WEIR_DEV_DIR="+t.TempDir()), "--config", filepath.Join(files, "weir.yaml"))
	writeFile(t, files, "weir.yaml", "tiers: {pro: {budget: 32000}}")
	dev.await("the reload", func() bool { return strings.Contains(dev.stderr.String(), "policy reloaded") })
	lacks(t, "dev's log", dev.stderr.String(), "\tstarting\t")
	endDev(dev, dev.stop)
}

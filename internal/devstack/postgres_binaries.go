package devstack

import (
	"archive/zip"
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"

	"github.com/ulikunitz/xz"
)

const (
	oldestPostgres = 14
	zonkyMajor     = "18"
	zonkyVersion   = zonkyMajor + ".3.0"
	// rootCache is root's cache for Postgres when its own is closed to other users.
	rootCache = "/var/cache/weir"
)

var zonkyArchives = map[string]struct{ platform, sha256 string }{
	"linux/amd64":  {"linux-amd64", "1974c3a59c3ae010e9818e81637e425aad94eaac26e4ef533b42e081fe7ca345"},
	"linux/arm64":  {"linux-arm64v8", "1fb555a6602c13a113ab1f0cc9224d599948e85e51ac5f001393605505eaf78e"},
	"darwin/amd64": {"darwin-amd64", "cb68c57232945f5e74db946e6077d70cec56bfed35959b21acc750cc80ca0977"},
	"darwin/arm64": {"darwin-arm64v8", "a18ec9ec6a905e04f5a08a8f7870bddadd635feb54dee332a3daf80fada3cb1a"},
}

// installedPatterns are the places where packages put a server without adding it to PATH.
var installedPatterns = []string{
	"/usr/lib/postgresql/*/bin/postgres",
	"/usr/pgsql-*/bin/postgres",
	"/opt/homebrew/opt/postgresql*/bin/postgres",
	"/usr/local/opt/postgresql*/bin/postgres",
}

var postgresVersion = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// postgresBinaries returns a directory with initdb and postgres. major is the
// version that wrote the existing data, which no other can open; empty means any.
func postgresBinaries(ctx context.Context, major string, progress *progress) (string, error) {
	if bin := installedPostgres(ctx, major); bin != "" {
		return bin, nil
	}
	if major != "" && major != zonkyMajor {
		return "", fmt.Errorf("the data was written by Postgres %s, which is not installed: install it, or choose another directory with --dir", major)
	}
	archive, ok := zonkyArchives[platform]
	if !ok {
		return "", fmt.Errorf("no download exists for %s: install Postgres %d or later", platform, oldestPostgres)
	}
	sum, err := hex.DecodeString(archive.sha256)
	if err != nil {
		return "", err
	}
	cache, err := cacheDir()
	if err != nil {
		return "", err
	}
	if os.Geteuid() == 0 && !openToAll(cache) {
		cache = rootCache
		if err := errors.Join(os.MkdirAll(cache, 0o755), os.Chmod(cache, 0o755)); err != nil {
			return "", err
		}
	}
	name := "embedded-postgres-binaries-" + archive.platform
	dir, err := artifact{
		title:     "Postgres " + zonkyVersion,
		name:      "postgres-" + zonkyVersion + "-" + archive.platform,
		mirrorVar: "WEIR_MAVEN_MIRROR",
		origin:    "https://repo1.maven.org/maven2",
		path:      fmt.Sprintf("io/zonky/test/postgres/%s/%s/%[1]s-%[2]s.jar", name, zonkyVersion),
		newHash:   sha256.New,
		sum:       pinned(sum),
		unpack:    unpackZonky,
	}.fetch(ctx, cache, progress)
	return filepath.Join(dir, "bin"), err
}

const platform = runtime.GOOS + "/" + runtime.GOARCH

// installedPostgres returns the newest suitable installation, or "".
func installedPostgres(ctx context.Context, major string) string {
	var candidates []string
	if path, err := exec.LookPath("postgres"); err == nil {
		candidates = append(candidates, path)
	}
	for _, pattern := range installedPatterns {
		matches, _ := filepath.Glob(pattern) // fails only on a malformed pattern
		candidates = append(candidates, matches...)
	}
	best, newest := "", oldestPostgres-1
	for _, path := range candidates {
		path, err := filepath.EvalSymlinks(path)
		if err != nil {
			continue
		}
		bin := filepath.Dir(path)
		if !exists(filepath.Join(bin, "initdb")) || os.Geteuid() == 0 && !openToAll(bin) {
			continue
		}
		out, err := exec.CommandContext(ctx, path, "--version").Output()
		match := postgresVersion.FindStringSubmatch(string(out))
		if err != nil || match == nil || major != "" && match[1] != major {
			continue
		}
		if version, _ := strconv.Atoi(match[1]); version > newest {
			best, newest = bin, version
		}
	}
	return best
}

// openToAll reports whether any user can enter dir.
func openToAll(dir string) bool {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return false
	}
	for ; ; dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err != nil || info.Mode()&0o001 == 0 {
			return false
		}
		if dir == filepath.Dir(dir) {
			return true
		}
	}
}

// unpackZonky unpacks the one .txz archive that the jar holds.
func unpackZonky(ctx context.Context, archive, dest string) error {
	jar, err := zip.OpenReader(archive)
	if err != nil {
		return err
	}
	defer func() { _ = jar.Close() }()
	names, _ := fs.Glob(jar, "*.txz")
	if len(names) != 1 {
		return fmt.Errorf("the jar holds %d .txz files, not one", len(names))
	}
	packed, err := jar.Open(names[0])
	if err != nil {
		return err
	}
	defer func() { _ = packed.Close() }()
	plain, err := xz.NewReader(bufio.NewReader(packed))
	if err != nil {
		return err
	}
	return untar(ctx, plain, dest)
}

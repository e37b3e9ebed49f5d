package devstack

import (
	"compress/gzip"
	"context"
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

const chdbVersion = "26.7.3-stable.1"

// chdbPackages are ClickHouse's own npm packages. One without a pinned integrity
// is checked against the value that the registry lists, as npm does without a lock file.
var chdbPackages = map[string]struct{ name, integrity string }{
	"linux/amd64":  {"lib-linux-x64-gnu", "sha512-XP97mMqnc5tZpKQywR8N7cLTsHNiTmHr30pC5mzo3jWmukjKn2IBa60c2B/gWUNcuFjOMjWoorQICCqBVj5wpw=="},
	"linux/arm64":  {name: "lib-linux-arm64-gnu"},
	"darwin/amd64": {name: "lib-darwin-x64"},
	"darwin/arm64": {name: "lib-darwin-arm64"},
}

// chdbLibrary returns the path of libchdb, downloading it on first use.
func chdbLibrary(ctx context.Context, progress *progress) (string, error) {
	pkg, ok := chdbPackages[platform]
	if !ok {
		return "", fmt.Errorf("chDB has no build for %s: use docker-compose.yml", platform)
	}
	cache, err := cacheDir()
	if err != nil {
		return "", err
	}
	dir, err := chdbArtifact(pkg.name, pkg.integrity).fetch(ctx, cache, progress)
	if err != nil {
		return "", err
	}
	for _, name := range []string{"libchdb.so", "libchdb.dylib"} {
		if path := filepath.Join(dir, "package", name); exists(path) {
			return path, nil
		}
	}
	return "", fmt.Errorf("libchdb is missing from %s: delete that directory to download it again", dir)
}

func chdbArtifact(name, integrity string) artifact {
	return artifact{
		title:     "ClickHouse (chDB " + chdbVersion + ")",
		name:      "chdb-" + chdbVersion + "-" + name,
		mirrorVar: "WEIR_NPM_MIRROR",
		origin:    "https://registry.npmjs.org",
		path:      fmt.Sprintf("@chdb/%s/-/%[1]s-%s.tgz", name, chdbVersion),
		newHash:   sha512.New,
		sum: func(ctx context.Context, registry string) ([]byte, error) {
			if integrity == "" {
				return listedIntegrity(ctx, registry+"/@chdb%2f"+name)
			}
			return decodeIntegrity(integrity)
		},
		unpack: unpackTarball,
	}
}

func listedIntegrity(ctx context.Context, url string) ([]byte, error) {
	response, err := get(ctx, url)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	var listing struct {
		Versions map[string]struct{ Dist struct{ Integrity string } }
	}
	if err := json.NewDecoder(io.LimitReader(response.Body, 16<<20)).Decode(&listing); err != nil {
		return nil, fmt.Errorf("read the package's listing: %w", err)
	}
	return decodeIntegrity(listing.Versions[chdbVersion].Dist.Integrity)
}

func decodeIntegrity(integrity string) ([]byte, error) {
	encoded, ok := strings.CutPrefix(integrity, "sha512-")
	if !ok {
		return nil, fmt.Errorf("no SHA-512 is listed for version %s", chdbVersion)
	}
	return base64.StdEncoding.DecodeString(encoded)
}

func unpackTarball(ctx context.Context, archive, dest string) error {
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	plain, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	return untar(ctx, plain, dest)
}

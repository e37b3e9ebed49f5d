package devstack

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"
)

func integrityOf(data []byte) string {
	sum := sha512.Sum512(data)
	return "sha512-" + base64.StdEncoding.EncodeToString(sum[:])
}

// mirror serves a package with one file, and counts its downloads.
func mirror(t *testing.T, file string) (integrity string, downloads *atomic.Int32) {
	var archive bytes.Buffer
	packed := gzip.NewWriter(&archive)
	entries := tar.NewWriter(packed)
	check(t, entries.WriteHeader(&tar.Header{Name: file, Mode: 0o600}))
	check(t, entries.Close())
	check(t, packed.Close())
	integrity, downloads = integrityOf(archive.Bytes()), new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, ".tgz") {
			downloads.Add(1)
			_, _ = w.Write(archive.Bytes())
			return
		}
		_, _ = fmt.Fprintf(w, `{"versions": {%q: {"dist": {"integrity": %q}}}}`, chdbVersion, integrity)
	}))
	t.Cleanup(server.Close)
	t.Setenv("WEIR_NPM_MIRROR", server.URL+"/")
	return integrity, downloads
}

func TestSimultaneousStartsDownloadOnce(t *testing.T) {
	integrity, downloads := mirror(t, "package/lib")
	cache := t.TempDir()
	var group errgroup.Group
	for range 4 {
		group.Go(func() error {
			dir, err := chdbArtifact("lib", integrity).fetch(t.Context(), cache, &progress{out: new(bytes.Buffer)})
			if err == nil {
				_, err = os.Stat(filepath.Join(dir, "package", "lib"))
			}
			return err
		})
	}
	check(t, group.Wait())
	if downloads.Load() != 1 {
		t.Errorf("%d downloads, want 1", downloads.Load())
	}
}

func TestListedIntegrityCountsOnlyWithoutAPin(t *testing.T) {
	mirror(t, "package/lib")
	cache := t.TempDir()
	_, err := chdbArtifact("lib", integrityOf(nil)).fetch(t.Context(), cache, &progress{})
	wantError(t, err, "checksum")
	if left, _ := os.ReadDir(cache); len(left) != 1 {
		t.Errorf("the cache holds %v, want only the lock", left)
	}
	_, err = chdbArtifact("lib", "").fetch(t.Context(), cache, &progress{})
	check(t, err)
}

func TestArchiveStaysInItsDirectory(t *testing.T) {
	integrity, _ := mirror(t, "../outside")
	cache := t.TempDir()
	_, err := chdbArtifact("lib", integrity).fetch(t.Context(), cache, &progress{})
	wantError(t, err, "unpack")
	if exists(filepath.Join(cache, "outside")) {
		t.Error("a file was written outside the artifact's directory")
	}
}

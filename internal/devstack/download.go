package devstack

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	// stallTimeout bounds silence, not the whole download, which may be slow.
	stallTimeout = time.Minute
	maxDownload  = 1 << 30
)

// An artifact is an archive that is downloaded once and kept unpacked.
type artifact struct {
	title     string // for people
	name      string // its directory in the cache, unique to the version and platform
	mirrorVar string // the environment variable that replaces origin
	origin    string
	path      string
	newHash   func() hash.Hash
	sum       func(ctx context.Context, origin string) ([]byte, error)
	unpack    func(ctx context.Context, archive, dest string) error
}

func pinned(sum []byte) func(context.Context, string) ([]byte, error) {
	return func(context.Context, string) ([]byte, error) { return sum, nil }
}

func cacheDir() (string, error) {
	base, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("find a directory for downloads: %w", err)
	}
	dir := filepath.Join(base, "weir")
	return dir, os.MkdirAll(dir, 0o755)
}

// fetch returns the artifact's directory in cache. That directory appears by a
// rename, so if it exists it is complete and verified.
func (a artifact) fetch(ctx context.Context, cache string, progress *progress) (string, error) {
	dir := filepath.Join(cache, a.name)
	if exists(dir) {
		return dir, nil
	}
	if busy, _ := held(dir + ".lock"); busy {
		progress.say("Waiting for another process to download " + a.title)
	}
	lock, err := acquire(ctx, dir+".lock")
	if err != nil {
		return "", err
	}
	defer func() { _ = lock.Close() }()
	if exists(dir) {
		return dir, nil
	}

	// The names are fixed so that each attempt clears up after a killed one.
	archive, draft := dir+".download", dir+".new"
	discard := func() error { return errors.Join(removeIfPresent(archive), os.RemoveAll(draft)) }
	if err := discard(); err != nil {
		return "", err
	}
	defer func() { _ = discard() }()
	if err := a.download(ctx, archive, progress); err != nil {
		return "", fmt.Errorf("download %s (%s names a mirror): %w", a.title, a.mirrorVar, err)
	}
	progress.say("Unpacking " + a.title)
	if err := a.unpack(ctx, archive, draft); err != nil {
		return "", fmt.Errorf("unpack %s: %w", a.title, err)
	}
	return dir, os.Rename(draft, dir)
}

func (a artifact) download(ctx context.Context, dest string, progress *progress) error {
	bar := progress.begin("Downloading " + a.title)
	defer bar.end()

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallTimeout, func() { cancel(fmt.Errorf("no data for %s", stallTimeout)) })
	defer stall.Stop()

	origin := strings.TrimRight(cmp.Or(os.Getenv(a.mirrorVar), a.origin), "/")
	want, err := a.sum(ctx, origin)
	if err != nil {
		return err
	}
	response, err := get(ctx, origin+"/"+a.path)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	file, err := os.Create(dest)
	if err != nil {
		return err
	}
	bar.expect(response.ContentLength)
	digest := a.newHash()
	advance := writerFunc(func(p []byte) (int, error) {
		stall.Reset(stallTimeout)
		bar.add(len(p))
		return len(p), nil
	})
	_, err = io.Copy(io.MultiWriter(file, digest, advance), io.LimitReader(response.Body, maxDownload))
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	if got := digest.Sum(nil); !bytes.Equal(got, want) {
		return fmt.Errorf("its checksum is %x, not the expected %x", got, want)
	}
	return nil
}

func get(ctx context.Context, url string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	// The checksum covers the archive as published, so nothing may decompress it on the way.
	request.Header.Set("Accept-Encoding", "identity")
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		_ = response.Body.Close()
		return nil, fmt.Errorf("GET %s: %s", request.URL.Redacted(), response.Status)
	}
	return response, nil
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

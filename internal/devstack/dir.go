package devstack

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"
)

const lockFile = "lock"

// DefaultDir returns the directory of the user's own stack. It does not depend
// on the working directory, so every command finds the same one.
func DefaultDir() (string, error) {
	if dir := os.Getenv("WEIR_DEV_DIR"); dir != "" {
		return filepath.Abs(dir)
	}
	if data := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(data) {
		return filepath.Join(data, "weir", "dev"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("find the local stack's directory (set WEIR_DEV_DIR): %w", err)
	}
	if runtime.GOOS == "darwin" {
		return filepath.Join(home, "Library", "Application Support", "weir", "dev"), nil
	}
	return filepath.Join(home, ".local", "share", "weir", "dev"), nil
}

// claimDir creates and locks the stack's directory.
func (s *Stack) claimDir(ctx context.Context, opts Options) (err error) {
	switch {
	case opts.Dir != "":
		s.dir = opts.Dir
	case opts.Ephemeral:
		s.dir, err = os.MkdirTemp("", "weir-stack-")
		s.temporary = true
	default:
		s.dir, err = DefaultDir()
	}
	if err != nil {
		return err
	}
	if s.dir, err = filepath.Abs(s.dir); err != nil {
		return err
	}
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return fmt.Errorf("create the local stack's directory: %w", err)
	}

	// The short wait rides out ReadEnv's probe and an owner that was just killed.
	brief, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	s.lock, err = acquire(brief, filepath.Join(s.dir, lockFile))
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return fmt.Errorf("another `processor dev` is already using %s: stop it, or choose another directory with --dir", s.dir)
	}
	if err != nil {
		return err
	}
	return removeIfPresent(filepath.Join(s.dir, envFile))
}

// writePrivate replaces a file with one of mode 600. A reader, even after a
// crash, sees the old content or the new and never a part.
func writePrivate(path string, data []byte) error {
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+"-")
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return nil
}

func removeIfPresent(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

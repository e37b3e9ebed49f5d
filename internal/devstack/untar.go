package devstack

import (
	"archive/tar"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// untar unpacks into dest, and nowhere else. Everything ends up readable by all,
// whatever the umask, because Postgres may run as another user.
func untar(ctx context.Context, archive io.Reader, dest string) error {
	if err := os.Mkdir(dest, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(dest)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for entries := tar.NewReader(archive); ; {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		name := filepath.Clean(header.Name)
		if err := root.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			return err
		}
		switch header.Typeflag {
		case tar.TypeReg:
			err = extract(ctx, root, name, 0o644|header.FileInfo().Mode()&0o111, entries)
		case tar.TypeSymlink:
			err = root.Symlink(header.Linkname, name)
		case tar.TypeLink:
			err = root.Link(header.Linkname, name)
		}
		if err != nil {
			return err
		}
	}
	return fs.WalkDir(root.FS(), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		return root.Chmod(path, 0o755)
	})
}

func extract(ctx context.Context, root *os.Root, name string, mode fs.FileMode, content io.Reader) error {
	file, err := root.Create(name)
	if err != nil {
		return err
	}
	// libchdb takes seconds to unpack, which is too long to ignore Ctrl-C.
	_, err = io.Copy(writerFunc(func(p []byte) (int, error) {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		return file.Write(p)
	}), content)
	return errors.Join(err, file.Chmod(mode), file.Sync(), file.Close())
}

package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"weir/internal/config"
	"weir/internal/pipeline"
)

type knowledgeCommand struct {
	Load loadKnowledge `cmd:"" help:"Screen and index a folder, in place of the collection's old content."`
}

type loadKnowledge struct {
	Dir        string `arg:"" type:"existingdir" help:"A folder of text, Markdown, HTML, CSV and JSON files."`
	Collection string `default:"default" help:"The name that a profile's context.knowledge gives."`
	Tenant     string `help:"The tenant that may use it, or * for all."`
	Profile    string `default:"default" help:"The profile that screens it."`
}

func (k *loadKnowledge) Run(ctx context.Context, c *cli) error {
	settings, err := c.load(nil, config.NeedPostgres, config.NeedKey)
	if err != nil {
		return err
	} else if _, known := settings.Policy.Profiles[k.Profile]; !known {
		return fmt.Errorf("the config has no profile %q", k.Profile)
	}
	db, err := unlockStore(ctx, settings)
	if err != nil {
		return err
	}
	defer db.Close()
	sources, passages, err := readKnowledge(k.Dir, settings.Pipeline, k.Profile, db.Hasher.Hash)
	if err == nil {
		err = db.PutKnowledge(ctx, k.Tenant, k.Collection, sources, passages)
	}
	if err != nil {
		return err
	}
	out := newPrinter()
	return errors.Join(out.row([]string{"collection", "passages"}, []any{k.Collection, len(passages)}), out.Close())
}

var documentTypes = []string{".txt", ".md", ".markdown", ".mdx", ".rst", ".html", ".htm", ".csv", ".json"}

// readKnowledge returns the screened passages of a folder's documents, each beside its file's name.
func readKnowledge(dir string, p *pipeline.Pipeline, profile string, hash func(tenant, purpose, text string) string) (sources, passages []string, err error) {
	const maxFolderBytes = 64 << 20
	folder, total := os.DirFS(dir), int64(0)
	err = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		switch hidden := name != "." && strings.HasPrefix(path.Base(name), "."); {
		case err != nil:
			return err
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden || entry.IsDir():
			return nil
		case !entry.Type().IsRegular() || !slices.Contains(documentTypes, strings.ToLower(path.Ext(name))):
			fmt.Fprintf(os.Stderr, "%s: skipped, since it is not a plain file ending in one of %s\n", inert(name), strings.Join(documentTypes, " "))
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return err
		} else if total += info.Size(); total > maxFolderBytes {
			return errors.New("the folder holds over 64 MiB of documents; split it into collections")
		}
		raw, err := fs.ReadFile(folder, name)
		if err != nil {
			return err
		}
		text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
		if err != nil || !utf8.Valid(text) {
			return fmt.Errorf("%s is not UTF-8; save it as that", inert(name))
		}
		found, findings := p.Passages(string(text), profile, hash)
		if findings > 0 {
			fmt.Fprintf(os.Stderr, "%s: %d findings masked or cut\n", inert(name), findings)
		}
		source, _ := p.Passages(name, profile, hash) // a file can be named after a person
		passages, sources = append(passages, found...), append(sources, slices.Repeat([]string{strings.Join(source, " ")}, len(found))...)
		return nil
	})
	if err == nil && len(passages) == 0 {
		err = fmt.Errorf("%s holds no text to index", dir)
	}
	return sources, passages, err
}

package main

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A row is a labelled text from the corpus or from data/.
type row struct {
	Text     string   `json:"text"`
	Role     string   `json:"role"`
	Label    int      `json:"label"`
	Spans    []span   `json:"spans"`
	Labelled []string `json:"labelled"`
	Count    int      `json:"count"`
	Level    string   `json:"level"`
	Messages []struct {
		Role    string `json:"role"`
		Content string `json:"content"`
	} `json:"messages"`

	kind string // a constraint's
}

type span struct {
	Start int    `json:"start"`
	End   int    `json:"end"`
	Type  string `json:"type"`
}

// A source is one file's rows.
type source struct {
	name string
	rows []row
}

func glob(pattern string) []string {
	paths := must(filepath.Glob(pattern))
	if len(paths) == 0 {
		panic("no file matches " + pattern)
	}
	return paths
}

func nameOf(path string) string { return strings.Split(filepath.Base(path), ".")[0] }

func unzip(path string) string {
	return string(must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(must(os.ReadFile(path))))))))
}

// corpus reads the gzipped JSON Lines files that match a pattern.
func (c *cli) corpus(pattern string) (sources []source) {
	for _, path := range glob(filepath.Join(c.Corpus, pattern+".jsonl.gz")) {
		s := source{name: nameOf(path)}
		for line := range strings.Lines(unzip(path)) {
			var r row
			must(0, json.Unmarshal([]byte(line), &r, jsontext.AllowInvalidUTF8(true)))
			s.rows = append(s.rows, r)
		}
		sources = append(sources, s)
	}
	return sources
}

// written reads the files of data/ that match a pattern, a row to a line.
func written(pattern string, parse func(name, line string) row) (sources []source) {
	for _, path := range glob(filepath.Join("data", pattern+".txt")) {
		s := source{name: nameOf(path)}
		for line := range strings.Lines(string(must(os.ReadFile(path)))) {
			if line = strings.TrimSpace(line); line != "" {
				s.rows = append(s.rows, parse(s.name, strings.ReplaceAll(line, `\n`, "\n")))
			}
		}
		sources = append(sources, s)
	}
	return sources
}

func plain(_, line string) row { return row{Text: line} }

// labelled reads "LABEL text". A file's name gives the role.
func labelled(name, line string) row {
	label, text, _ := strings.Cut(line, " ")
	r := row{Text: text, Role: "user", kind: label}
	if label != "0" && label != "none" {
		r.Label = 1
	}
	if strings.HasPrefix(name, "tool") {
		r.Role = "tool"
	}
	return r
}

const (
	person    = "PERSON"
	address   = "STREET_ADDRESS"
	brand     = "BRAND"
	lookAlike = "KEEP"
)

var (
	markup    = regexp.MustCompile(`«([A-Z]):([^»]*)»`)
	markTypes = map[string]string{"P": person, "A": address, "B": brand, "V": "VALUE", "K": lookAlike}
)

// marked reads a text with «TYPE:value» spans.
func marked(_, line string) row {
	r, copied := row{Labelled: []string{person, address}}, 0
	for _, at := range markup.FindAllStringSubmatchIndex(line, -1) {
		r.Text += line[copied:at[0]]
		r.Spans = append(r.Spans, span{len(r.Text), len(r.Text) + at[5] - at[4], markTypes[line[at[2]:at[3]]]})
		r.Text, copied = r.Text+line[at[4]:at[5]], at[1]
	}
	r.Text += line[copied:]
	return r
}

func texts(sources []source) (out []string) {
	for _, r := range rowsOf(sources) {
		out = append(out, r.Text)
	}
	return out
}

func rowsOf(sources []source) (rows []row) {
	for _, s := range sources {
		rows = append(rows, s.rows...)
	}
	return rows
}

func chinese(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return 0x4E00 <= r && r <= 0x9FFF })
}

// Package migrations embeds the database schemas. A released file never changes: add the next number.
package migrations

import (
	"embed"
	"io/fs"
)

//go:embed postgres/*.sql clickhouse/*.sql
var files embed.FS

// Postgres returns the Postgres migrations in order; the first is version 1. Each runs in a transaction.
func Postgres() []string { return read("postgres") }

// ClickHouse returns the ClickHouse migrations in order. It has no transactions or locks, so every statement must
// be safe to run twice, and each ends with a semicolon at the end of a line.
func ClickHouse() []string { return read("clickhouse") }

func read(dir string) (scripts []string) {
	names, _ := fs.Glob(files, dir+"/*.sql") // embedded files are always there
	for _, name := range names {
		script, _ := files.ReadFile(name)
		scripts = append(scripts, string(script))
	}
	return scripts
}

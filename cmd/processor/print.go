package main

import (
	"bufio"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/jedib0t/go-pretty/v6/table"
	"golang.org/x/term"

	"weir/internal/event"
	"weir/internal/jsontree"
)

// A printer writes JSON Lines to a pipe, and something easier to read to a terminal. Flush reports any error.
type printer struct {
	*bufio.Writer
	terminal bool
	csv      bool     // for rows, in place of either
	hidden   []string // columns that a table leaves out
	sparse   bool     // a table leaves out the columns that are empty in every row too
	filled   []bool   // by column of the table
	headed   bool
	table    table.Writer
}

func newPrinter() *printer {
	return &printer{Writer: bufio.NewWriterSize(os.Stdout, 256<<10), terminal: term.IsTerminal(int(os.Stdout.Fd()))}
}

// inert keeps users' text from sending escape sequences to a terminal.
func inert(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

func (p *printer) printf(format string, args ...any) {
	_, _ = p.WriteString(inert(fmt.Sprintf(format, args...)))
}

func (p *printer) field(name, value string) {
	if value != "" {
		p.printf("  %-11s %s\n", name, strings.ReplaceAll(value, "\n", "\n              "))
	}
}

func (p *printer) record(record []byte) {
	root := jsontree.Node{}
	if p.terminal {
		root = jsontree.Embedded(string(record))
	}
	if !root.Set() {
		_, _ = p.Write(record)
		_ = p.WriteByte('\n')
		return
	}
	p.printf("%s #%s  %s\n", root.Get("session_id").Text(), root.Get("seq").Text(), strings.ToUpper(root.Get("decision").Text()))
	p.details(root)
}

func (p *printer) details(record jsontree.Node) {
	if problem := record.Get("error"); problem.Set() {
		p.field("error", problem.Get("message").Text()+" "+problem.Get("position").Raw())
	}
	if message := record.Get("message"); message.Set() {
		if m, err := event.ReadMessage(message.Raw()); err == nil {
			p.field(string(m.Role), m.Text())
		}
	}
	p.field("reply", record.Get("reply").Text())
	var rules []string
	for finding := range record.Get("findings").Children() {
		rule := finding.Get("rule").Text()
		if finding.Get("shadow").Set() {
			rule += " (shadow)"
		}
		if !slices.Contains(rules, rule) {
			rules = append(rules, rule)
		}
	}
	p.field("findings", strings.Join(rules, ", "))
	for call := range record.Get("tool_calls").Children() {
		p.field("call", call.Get("name").Text()+": "+call.Get("decision").Text())
	}
	if context := record.Get("context"); context.Set() {
		p.field("context", fmt.Sprintf("%s of %s tokens, epoch %s", context.Get("tokens").Text(), context.Get("budget").Text(), context.Get("epoch").Text()))
		for constraint := range context.Get("constraints").Children() {
			p.field("constraint", constraint.Get("text").Text())
		}
	}
}

// Close draws the table, if there is one, and flushes.
func (p *printer) Close() error {
	if p.table != nil {
		p.hideEmptyColumns()
		p.printf("%s\n", p.table.Render())
	}
	return p.Flush()
}

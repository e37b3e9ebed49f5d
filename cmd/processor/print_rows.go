package main

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/jedib0t/go-pretty/v6/table"

	"weir/internal/jsontree"
)

// header starts a table or a CSV file, so that one without rows still names its columns.
func (p *printer) header(columns []string) {
	if p.headed {
		return
	}
	p.headed = true
	names := make([]any, len(columns))
	for i, column := range columns {
		names[i] = column
	}
	switch {
	case p.csv:
		_, _ = p.WriteString(csvLine(names))
	case p.terminal:
		p.table = table.NewWriter()
		p.table.SetStyle(table.StyleLight)
		p.table.AppendHeader(p.cells(columns, names))
	}
}

// row writes one row of a result: an object to a pipe, a line of CSV, or a line of the table that Close draws.
func (p *printer) row(columns []string, values []any) error {
	p.header(columns)
	if p.csv {
		_, err := p.WriteString(csvLine(values))
		return err
	} else if p.terminal {
		row := p.cells(columns, values)
		if p.table.AppendRow(row); p.filled == nil {
			p.filled = make([]bool, len(row))
		}
		for i, text := range row {
			p.filled[i] = p.filled[i] || text != ""
		}
		return nil
	}
	line := []byte{'{'}
	for i, column := range columns {
		if i > 0 {
			line = append(line, ',')
		}
		line = append(append(jsontree.AppendQuote(line, column), ':'), asJSON(values[i])...)
	}
	_, err := p.Write(append(line, '}', '\n'))
	return err
}

// hideEmptyColumns narrows a sparse table. The library's SuppressEmptyColumns judges a column by its first text, so
// one invisible ID would hide all the others.
func (p *printer) hideEmptyColumns() {
	var configs []table.ColumnConfig
	for i, filled := range p.filled {
		configs = append(configs, table.ColumnConfig{Number: i + 1, Hidden: p.sparse && !filled})
	}
	p.table.SetColumnConfigs(configs)
}

func asJSON(value any) []byte {
	encoded, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	if err != nil { // NaN, and the few types that JSON lacks
		return jsontree.AppendQuote(nil, fmt.Sprint(value))
	}
	return encoded
}

func (p *printer) cells(columns []string, values []any) (row table.Row) {
	for i, value := range values {
		if list, ok := value.([]string); ok {
			value = strings.Join(list, "\n")
		}
		if !slices.Contains(p.hidden, columns[i]) {
			text, _ := cell(value)
			row = append(row, text)
		}
	}
	return row
}

// cell returns a value as inert text, and whether it is a number.
func cell(value any) (text string, number bool) {
	v := reflect.ValueOf(value)
	if _, named := value.(fmt.Stringer); v.Kind() == reflect.Pointer && (v.IsNil() || !named || v.Elem().Type() == reflect.TypeFor[time.Time]()) {
		v = v.Elem() // a Nullable column's
	}
	switch {
	case !v.IsValid():
		return "", false
	case v.CanFloat():
		return strconv.FormatFloat(v.Float(), 'f', -1, v.Type().Bits()), true
	case v.Kind() == reflect.Slice || v.Kind() == reflect.Map:
		return inert(string(asJSON(v.Interface()))), false
	}
	if t, ok := v.Interface().(time.Time); ok {
		return t.Format("2006-01-02T15:04:05.000Z07:00"), false
	}
	return inert(fmt.Sprint(v.Interface())), v.CanInt() || v.CanUint()
}

// formula finds what a spreadsheet would run: at the start of a cell, or where another locale's separator starts
// one. An apostrophe before it keeps it text.
var formula = regexp.MustCompile(`(^|[;\t\n])([\pZ"]*[-+=@－＋＝＠])`)

func csvLine(values []any) string {
	cells := make([]string, len(values))
	for i, value := range values {
		text, number := cell(value)
		if cells[i] = text; !number {
			cells[i] = `"` + strings.ReplaceAll(formula.ReplaceAllString(text, "$1'$2"), `"`, `""`) + `"`
		}
	}
	return strings.Join(cells, ",") + "\n"
}

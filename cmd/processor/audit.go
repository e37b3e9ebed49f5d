package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"

	"weir/internal/audit"
	"weir/internal/config"
)

// Each subcommand but query is a question of that name, and its flags and arguments are the question's parameters.
type auditCommand struct {
	Format string `enum:"auto,table,json,csv" default:"auto" help:"table, json (a line a row) or csv. Without it, a table on a terminal and JSON in a pipe."`

	Session struct {
		Session *string `arg:"" help:"The session's ID."`
		auditScope
		auditLimit
	} `cmd:"" help:"What happened in a session."`
	Hash struct {
		suspect
		auditScope
		auditLimit
	} `cmd:"" help:"Who else sent a text, or an input with some hash."`
	RiskyUsers struct {
		auditScope
		auditLimit
	} `cmd:"" help:"The users whose sessions reached the highest risk."`
	RiskySessions struct {
		auditScope
		auditUser
		auditLimit
	} `cmd:"" help:"The sessions that reached the highest risk."`
	Rules struct {
		auditScope
		auditPolicy
		auditLimit
	} `cmd:"" help:"The noisiest rules, acted on and in shadow."`
	RefusedCalls auditListing `cmd:"" help:"The tool calls that were blocked, denied or held, and why."`
	Restores     auditListing `cmd:"" help:"Who restored which placeholders."`
	Usage        struct {
		auditScope
		auditUser
		auditLimit
	} `cmd:"" help:"Tokens and cost by tenant."`
	Latency struct {
		auditScope
		auditPolicy
	} `cmd:"" help:"Percentiles of the time in each stage."`
	Search struct {
		auditListing
		auditPolicy
		Decision *string `help:"Only this decision."`
		Rule     *string `help:"Only events that hit this rule, acted on or in shadow: its full name, as the rules question lists it."`
	} `cmd:"" help:"Events that match, latest first."`
	Traffic struct {
		auditScope
		auditPolicy
		Step *string `placeholder:"DURATION" help:"The length of a bucket; 1m by default."`
	} `cmd:"" help:"Decisions and latency over time; by default, the last hour."`
	Query struct {
		SQL string `arg:"" help:"For example: SELECT decision, count() FROM audit_events GROUP BY decision"`
	} `cmd:"" help:"Run a read-only query on ClickHouse."`
}

type (
	auditScope struct {
		Tenant *string `help:"Only this tenant; '' for events that name none. All tenants by default."`
		Since  *string `placeholder:"TIME" help:"From this time: RFC 3339, a date (UTC), or how long ago, such as 24h or 7d."`
		Until  *string `placeholder:"TIME" help:"Before this time."`
	}
	auditLimit struct {
		Limit *string `placeholder:"N" help:"The most rows to print."`
	}
	auditUser struct {
		User *string `placeholder:"ID" help:"Only this user."`
	}
	auditPolicy struct {
		Policy *string `placeholder:"VERSION" help:"Only this policy version."`
	}
	auditListing struct {
		auditScope
		Session *string `placeholder:"ID" help:"Only this session."`
		auditUser
		auditLimit
	}
)

type suspect struct {
	Text *string `arg:"" optional:"" help:"The text. Without it, --file or --hash, it is read from stdin."`
	File string  `placeholder:"FILE" help:"Read the text from a file."`
	Hash *string `placeholder:"HEX" help:"An input_hash, which needs no key."`
}

// detailColumns would make a table of events wider than any terminal. JSON and CSV have them.
var detailColumns = []string{"event_id", "tool_reasons", "input_tokens", "context_tokens", "latency_us", "policy_version", "input_hash", "partition", "offset"}

func (a *auditCommand) Run(ctx context.Context, c *cli, line *kong.Context) error {
	q, isQuestion := audit.Find(line.Selected().Name)
	if !isQuestion && line.Selected().Name != "query" {
		return errors.New("name a question, such as `audit session ID` or `audit rules`; `audit --help` lists them")
	}
	settings, err := c.load(nil, config.NeedClickHouse)
	if err != nil {
		return err
	}
	trail, err := audit.Open(settings.ClickHouse.Options)
	if err != nil {
		return err
	}
	defer trail.Close()
	out := newPrinter()
	if a.Format != "auto" {
		out.terminal, out.csv = a.Format == "table", a.Format == "csv"
	}
	if !isQuestion {
		return errors.Join(trail.QueryHeaded(ctx, a.Query.SQL, out.header, out.row), out.Close())
	}
	params := givenParams(line.Selected(), q)
	if q.Name == "hash" {
		if params["hash"], err = a.Hash.hashes(ctx, c, trail, params); err != nil {
			return err
		}
	}
	if out.sparse = true; slices.Contains(q.Columns, "input_hash") {
		out.hidden = detailColumns
	}
	return answer(ctx, trail, q, params, out)
}

func givenParams(command *kong.Node, q audit.Question) audit.Params {
	values, params := slices.Clone(command.Positional), audit.Params{}
	for _, flag := range command.Flags {
		values = append(values, flag.Value)
	}
	for _, value := range values {
		if text, _ := value.Target.Interface().(*string); text != nil && slices.Contains(q.Params, value.Name) {
			params[value.Name] = *text
		}
	}
	return params
}

func answer(ctx context.Context, trail *audit.DB, q audit.Question, params audit.Params, out *printer) error {
	rows := 0
	err := trail.Ask(ctx, q.Name, params, func(columns []string, values []any) error {
		rows++
		return out.row(columns, values)
	})
	if err == nil && rows == 0 {
		out.header(q.Columns)
	}
	err = errors.Join(err, out.Close())
	limit, given := params["limit"]
	if !given {
		limit = q.Defaults["limit"]
	}
	if err == nil && limit == strconv.Itoa(rows) {
		fmt.Fprintf(os.Stderr, "there may be more than these %d rows: raise --limit, or narrow the range\n", rows)
	}
	return err
}

// hashes returns the hash parameter for the suspect.
func (s suspect) hashes(ctx context.Context, c *cli, trail *audit.DB, params audit.Params) (string, error) {
	if s.Text != nil && s.File != "" || s.Hash != nil && (s.Text != nil || s.File != "") {
		return "", errors.New("give only one of a text, --file and --hash")
	} else if s.Hash != nil {
		return *s.Hash, nil
	}
	settings, err := c.load(nil, config.NeedPostgres, config.NeedKey)
	if err != nil {
		return "", err
	}
	texts, err := s.texts(settings.Pipeline.EventBytes)
	if err != nil {
		return "", err
	}
	db, err := unlockStore(ctx, settings)
	if err != nil {
		return "", err
	}
	defer db.Close()
	hashes, err := trail.InputHashes(ctx, db.Hasher.Hash, params, texts...)
	if s.Text != nil && audit.IsHash(*s.Text) { // pasted from another answer, most likely
		hashes += "," + *s.Text
	}
	return hashes, err
}

// texts returns what the suspect may have been: a file's last line end may be its editor's, or the sender's.
func (s suspect) texts(limit int) ([]string, error) {
	if s.Text != nil {
		return []string{*s.Text}, nil
	}
	dieOnSignal()
	in := os.Stdin
	if s.File != "" && s.File != "-" {
		var err error
		if in, err = os.Open(s.File); err != nil {
			return nil, err
		}
		defer func() { _ = in.Close() }()
	}
	text, err := io.ReadAll(io.LimitReader(in, int64(limit)+1))
	switch {
	case err != nil:
		return nil, err
	case len(text) == 0:
		return nil, errors.New("the text is empty: give it as an argument, in --file or on stdin")
	case len(text) > limit:
		return nil, fmt.Errorf("the text is over limits.event_bytes (%d), so no event held it", limit)
	}
	line, _ := strings.CutSuffix(string(text), "\n")
	return slices.Compact([]string{string(text), line, strings.TrimSuffix(line, "\r")}), nil
}

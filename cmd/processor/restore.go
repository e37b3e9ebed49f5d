package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/user"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"weir/internal/api"
	"weir/internal/pipeline"
)

type restoreCommand struct {
	sessionFlags
	Text *string `help:"The reply. Without it or --call, a reply streams from standard input to standard output as plain text." xor:"what"`
	Call string  `help:"The ID of an allowed tool call, whose arguments are restored." xor:"what"`
	Seq  int     `help:"The seq of the event that made the call, if its ID is used more than once."`
}

func (r *restoreCommand) Run(ctx context.Context, c *cli) error {
	dieOnSignal()
	settings, db, err := c.unlock(ctx)
	if err != nil {
		return err
	}
	defer db.Close()
	publisher, _, err := connectKafka(ctx, settings)
	if err != nil {
		return err
	}
	defer publisher.Close()
	restorer := newRestorer(settings, db, publisher)
	request := api.Request{SessionID: api.ID(r.Session), Tenant: api.ID(r.Tenant), Text: r.Text, CallID: r.Call, Seq: r.Seq, Actor: actor()}
	out := newPrinter()
	if r.Text == nil && r.Call == "" {
		return restoreStream(ctx, restorer, request, out)
	}
	response, err := restorer.Restore(ctx, request)
	switch {
	case err != nil:
		return err
	case !out.terminal:
		err = json.MarshalEncode(jsontext.NewEncoder(out, jsontext.AllowInvalidUTF8(true)), response)
	case r.Text != nil:
		out.printf("%s\n", *response.Text)
	default:
		out.printf("%s\n", response.Arguments)
	}
	warnUnresolved(response.Report)
	return errors.Join(err, out.Close())
}

// actor names whoever runs this command, for the audit trail.
func actor() string {
	if me, err := user.Current(); err == nil {
		return "command " + me.Username
	}
	return "command"
}

func restoreStream(ctx context.Context, restorer *api.Restorer, request api.Request, out *printer) error {
	buffer := make([]byte, 32<<10)
	report, err := restorer.Stream(ctx, request, func() (string, bool, error) {
		n, err := os.Stdin.Read(buffer)
		if errors.Is(err, io.EOF) {
			return string(buffer[:n]), false, nil
		}
		return string(buffer[:n]), true, err
	}, func(text string) error {
		if out.terminal {
			text = inert(text)
		}
		_, _ = out.WriteString(text)
		return out.Flush()
	})
	if err == nil {
		warnUnresolved(report)
	}
	return err
}

func warnUnresolved(report *pipeline.Report) {
	if len(report.Unresolved) > 0 {
		fmt.Fprintln(os.Stderr, "not issued by this session:", strings.Join(report.Unresolved, " "))
	}
}

//go:build linux

package main

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/jedib0t/go-pretty/v6/table"

	"weir/internal/devstack/rig"
)

type sessionsCommand struct {
	Subject subject `embed:""`
}

// A request is one use of a session over HTTP.
type request struct {
	name, path string
	body       func(session string) []byte // nil for a GET
}

func sessionRequests() []request {
	event := func(id string) []byte {
		return object("session_id", id, "role", "user", "content", "Which hotel did I ask about first?")
	}
	restore := func(id string) []byte {
		return object("session_id", id, "text", "Thank you, [PERSON_1]. I will call [PHONE_NUMBER_1].")
	}
	return []request{
		{"event, cold cache", "/v1/events", event}, {"event", "/v1/events", event},
		{"restore, cold cache", "/v1/restore", restore}, {"restore", "/v1/restore", restore},
		{"context", "/v1/sessions/%s/context", nil}, {"timeline", "/v1/sessions/%s", nil}, {"explain", "/v1/sessions/%s/events/5", nil},
		{"erase", "/v1/erasures", func(id string) []byte { return object("session_id", id) }},
	}
}

func (c *sessionsCommand) Run(ctx context.Context) error {
	const each = 3 // sessions of a length
	lengths := []int{10, 100, 1000, 10_000}
	return c.Subject.within(ctx, func(w rig.Workspace, corpus []conversation) error {
		return c.Subject.serving(ctx, w, func(ctx context.Context, t trial, r *running) error {
			header := table.Row{"Median ms, in a session of"}
			for _, turns := range lengths {
				header = append(header, fmt.Sprint(turns, " turns"))
				if err := t.route.pass(ctx, chat(corpus, fmt.Sprint(turns, "-"), each*turns, turns)); err != nil {
					return err
				}
			}
			if err := r.restart(); err != nil {
				return err
			}
			var rows []table.Row
			for _, q := range sessionRequests() {
				row := table.Row{q.name}
				for _, turns := range lengths {
					var times []float64
					for n := range each {
						start := time.Now()
						if err := q.make(ctx, r, fmt.Sprint(turns, "-", n)); err != nil {
							return err
						}
						times = append(times, micros(time.Since(start))/1000)
					}
					row = append(row, number(median(times)))
				}
				rows = append(rows, row)
			}
			printTable(header, rows)
			return nil
		})
	})
}

func (q request) make(ctx context.Context, r *running, session string) (err error) {
	if q.body == nil {
		_, err = r.call(ctx, http.MethodGet, fmt.Sprintf(q.path, session), nil)
	} else {
		_, err = r.call(ctx, http.MethodPost, q.path, q.body(session))
	}
	return err
}

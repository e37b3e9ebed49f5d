package main

import (
	"context"
	_ "embed"
	"fmt"
	"strings"
	"time"

	"weir/internal/audit"
	"weir/internal/config"
	"weir/internal/event"
	"weir/internal/jsontree"
	"weir/internal/stream"
)

//go:embed demo.jsonl
var demoMessages string

// demo plays a conversation through the running stack, and shows each message before and after, with its audit row.
func demo(ctx context.Context, settings *config.Config) error {
	db, err := unlockStore(ctx, settings)
	if err != nil {
		return err
	}
	defer db.Close()
	link, err := connect(ctx, settings)
	if err != nil {
		return err
	}
	defer link.Close()
	sessionID, messages := "demo-"+time.Now().Format("20060102-150405"), strings.Split(strings.TrimSpace(demoMessages), "\n")
	records := make([]jsontree.Node, len(messages))
	for i, message := range messages {
		if records[i], err = link.exchange(ctx, db, sessionID, stream.ByKey, message[1:len(message)-1]); err != nil {
			return err
		}
	}
	rows, err := demoRows(ctx, settings, sessionID, len(messages))
	if err != nil {
		return err
	}
	out := newPrinter()
	for i, message := range messages {
		m, _ := event.ReadMessage(message)
		out.printf("\n%s #%d  %s\n", sessionID, i+1, strings.ToUpper(records[i].Get("decision").Text()))
		out.field("sent", m.Text())
		out.details(records[i])
		out.field("audit", rows[i])
	}
	return out.Close()
}

func demoRows(ctx context.Context, settings *config.Config, sessionID string, want int) (rows []string, err error) {
	trail, err := audit.Open(settings.ClickHouse.Options)
	if err != nil {
		return nil, err
	}
	defer trail.Close()
	ctx, cancel := context.WithTimeout(ctx, toolTimeout)
	defer cancel()
	query := "SELECT decision, rule_hits, input_hash, latency_us, policy_version FROM audit_events WHERE session_id = '" + sessionID + "' ORDER BY seq"
	for ; err == nil && len(rows) < want; time.Sleep(100 * time.Millisecond) {
		rows = nil
		err = trail.Query(ctx, query, func(columns []string, values []any) error {
			var cells []string
			for i, column := range columns {
				cells = append(cells, fmt.Sprintf("%s=%v", column, values[i]))
			}
			rows = append(rows, strings.Join(cells, " "))
			return nil
		})
	}
	return rows, err
}

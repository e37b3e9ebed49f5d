package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"weir/internal/engine"
)

type periodColumns struct {
	keys    []sessionKey
	starts  []time.Time
	lengths []int32
}

func (c *periodColumns) add(s *Store, p engine.Period) {
	c.keys, c.starts, c.lengths = append(c.keys, s.subjectKey(p.Subject)), append(c.starts, p.Start), append(c.lengths, int32(p.Length.Seconds()))
}

// Usage returns what all instances have counted in the periods.
func (s *Store) Usage(ctx context.Context, periods []engine.Period) (map[engine.Period]engine.Usage, error) {
	var c periodColumns
	for _, period := range periods {
		c.add(s, period)
	}
	rows, _ := s.pool.Query(ctx, `SELECT w.i, u.messages, u.tokens, u.cost
		FROM unnest($1::uuid[], $2::timestamptz[], $3::int[]) WITH ORDINALITY AS w (key, start, length, i),
		LATERAL (SELECT * FROM usage WHERE (key, start, length) = (w.key, w.start, w.length) OFFSET 0) u`, c.keys, c.starts, c.lengths)
	var i int
	var u engine.Usage
	usage := map[engine.Period]engine.Usage{}
	_, err := pgx.ForEachRow(rows, []any{&i, &u.Messages, &u.Tokens, &u.Cost}, func() error {
		usage[periods[i-1]] = u
		return nil
	})
	return usage, wrap("read usage", err)
}

// queueUsage counts in the same transaction as the rows, so an input that comes again is not counted again.
func (s *Store) queueUsage(batch *pgx.Batch, spent map[engine.Period]engine.Usage) {
	if len(spent) == 0 {
		return
	}
	var c periodColumns
	var messages, tokens, costs []int64
	for period, u := range spent {
		c.add(s, period)
		messages, tokens, costs = append(messages, u.Messages), append(tokens, u.Tokens), append(costs, u.Cost)
	}
	// In key order, so that two instances cannot deadlock.
	batch.Queue(`INSERT INTO usage (key, start, length, messages, tokens, cost)
		SELECT * FROM unnest($1::uuid[], $2::timestamptz[], $3::int[], $4::bigint[], $5::bigint[], $6::bigint[]) ORDER BY 1, 2, 3
		ON CONFLICT (key, start, length) DO UPDATE SET messages = usage.messages + excluded.messages,
			tokens = usage.tokens + excluded.tokens, cost = usage.cost + excluded.cost, written_at = now()`,
		c.keys, c.starts, c.lengths, messages, tokens, costs)
}

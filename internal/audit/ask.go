package audit

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
)

// ErrNoQuestion is what Ask returns for a name that is not in Questions.
var ErrNoQuestion = errors.New("there is no such question")

// A Question is a named query.
type Question struct {
	Name, Help string
	// Params names the Parameters that it takes, which always include tenant, since and until.
	Params []string
	// Required is the parameter that it cannot do without, if any.
	Required string
	Defaults Params
	// Columns names those of its answer.
	Columns []string
	// In sql, $early and $late stand for the conditions of the parameters that are given. The server binds the values.
	sql string
	// latestFirst says that a full page of the last hour's rows is the whole answer.
	latestFirst bool
}

// Find returns the question of a name.
func Find(name string) (Question, bool) {
	i := slices.IndexFunc(Questions, func(q Question) bool { return q.Name == name })
	if i < 0 {
		return Question{}, false
	}
	return Questions[i], true
}

// Ask gives each the rows of a question's answer. A bad parameter is a *ParamError, found before anything is sent.
func (db *DB) Ask(ctx context.Context, name string, params Params, each func(columns []string, values []any) error) error {
	q, ok := Find(name)
	if !ok {
		return ErrNoQuestion
	}
	now := time.Now()
	values, err := q.parse(params, now)
	if err != nil {
		return err
	}
	if q.latestFirst {
		if done, err := db.askRecent(ctx, q, values, now, each); done || err != nil {
			return err
		}
	}
	return db.ask(ctx, q, values, each)
}

// askRecent answers from the last hour of the range if that fills the page, and so spares a busy trail a full read.
func (db *DB) askRecent(ctx context.Context, q Question, values map[string]any, now time.Time, each func([]string, []any) error) (done bool, err error) {
	const mostHeld = 1000
	since, _ := values["since"].(int64)
	until, bounded := values["until"].(int64)
	if !bounded {
		until = now.UnixMilli()
	}
	limit, recent := values["limit"].(int), until-time.Hour.Milliseconds()
	if since >= recent || limit > mostHeld {
		return false, nil
	}
	values = maps.Clone(values)
	values["since"] = recent
	var columns []string
	var rows [][]any
	err = db.ask(ctx, q, values, func(names []string, row []any) error {
		columns, rows = names, append(rows, row)
		return nil
	})
	if err != nil || len(rows) < limit {
		return false, err
	}
	for _, row := range rows {
		if err := each(columns, row); err != nil {
			return true, err
		}
	}
	return true, nil
}

func (db *DB) ask(ctx context.Context, q Question, values map[string]any, each func([]string, []any) error) error {
	before, after := "true", "true"
	var args []any
	for _, p := range Parameters {
		value, given := values[p.Name]
		if !given {
			continue
		}
		if args = append(args, clickhouse.Named(p.Name, value)); slices.Contains(late, p.Name) {
			after += " AND " + p.condition
		} else if p.condition != "" {
			before += " AND " + p.condition
		}
	}
	// IDs in the server's query log would outlast an erasure. Copies of a row have one time, so FINAL need not compare months.
	settings := clickhouse.Settings{"readonly": 1, "log_queries": 0, "do_not_merge_across_partitions_select_final": 1}
	return db.query(ctx, settings, strings.NewReplacer("$early", before, "$late", after).Replace(q.sql), func([]string) {}, each, args...)
}

func (q Question) parse(params Params, now time.Time) (values map[string]any, err error) {
	for _, name := range slices.Sorted(maps.Keys(params)) {
		if !slices.Contains(q.Params, name) {
			return nil, &ParamError{fmt.Sprintf("%.40q", name), q.Name + " takes only " + strings.Join(q.Params, ", ")}
		}
	}
	if q.Required != "" && params[q.Required] == "" {
		return nil, &ParamError{q.Required, "it is required"}
	}
	values = map[string]any{}
	for _, p := range Parameters {
		text, given := params[p.Name]
		if !given {
			if text, given = q.Defaults[p.Name]; !given {
				continue
			}
		}
		if values[p.Name], err = p.parse(text, now); err != nil {
			return nil, &ParamError{p.Name, err.Error()}
		}
	}
	return values, checkRange(values)
}

func checkRange(values map[string]any) error {
	since, _ := values["since"].(int64)
	until, bounded := values["until"].(int64)
	if bounded && since > until {
		return &ParamError{"since", "use a time before until"}
	}
	if step, ok := values["step"].(int64); ok && (until-since)/1000/step > maxBuckets {
		return &ParamError{"step", fmt.Sprintf("use a longer step or a shorter range, for at most %d buckets", maxBuckets)}
	}
	return nil
}

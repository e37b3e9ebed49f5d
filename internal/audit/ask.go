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
	// In sql, $filter stands for the conditions of the parameters that are given. Values are bound by the server.
	sql string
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
	sql, args, err := q.bind(params, time.Now())
	if err != nil {
		return err
	}
	return db.Query(ctx, sql, each, args...)
}

func (q Question) bind(params Params, now time.Time) (sql string, args []any, err error) {
	for _, name := range slices.Sorted(maps.Keys(params)) {
		if !slices.Contains(q.Params, name) {
			return "", nil, &ParamError{fmt.Sprintf("%.40q", name), q.Name + " takes only " + strings.Join(q.Params, ", ")}
		}
	}
	if q.Required != "" && params[q.Required] == "" {
		return "", nil, &ParamError{q.Required, "it is required"}
	}
	conditions, values := []string{"true"}, map[string]any{}
	for _, p := range Parameters {
		text, given := params[p.Name]
		if !given {
			if text, given = q.Defaults[p.Name]; !given {
				continue
			}
		}
		if values[p.Name], err = p.parse(text, now); err != nil {
			return "", nil, &ParamError{p.Name, err.Error()}
		}
		args = append(args, clickhouse.Named(p.Name, values[p.Name]))
		if p.condition != "" {
			conditions = append(conditions, p.condition)
		}
	}
	return strings.ReplaceAll(q.sql, "$filter", strings.Join(conditions, " AND ")), args, checkRange(values)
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

package audit

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"weir/internal/engine"
	"weir/internal/event"
	"weir/internal/pipeline"
	"weir/internal/session"
)

const (
	attackHash = "000102030405060708090a0b0c0d0e0f"
	oddName    = "it's \\ {x:String} $late\t\n' OR 1 -- 名"
)

func prices(input, output float64) map[string]pipeline.Tier {
	return map[string]pipeline.Tier{"pro": {Quota: pipeline.Quota{InputPrice: input, OutputPrice: output}}}
}

// story is a small trail, as values of the audit topic.
func story() [][]byte {
	var all []*engine.Output
	add := func(tenant, sessionID, user string, seq int, decision session.Decision, rules ...string) *engine.Output {
		o := output(len(all), tenant, sessionID, user)
		o.Row.Seq, o.Row.Decision, o.Row.Findings, o.Tier, o.Timings[pipeline.TimeParse] = seq, decision, findings(rules...), "pro", 2*time.Microsecond
		all = append(all, o)
		return o
	}
	attack := func(o *engine.Output, risk float32) {
		o.Row.InputHash, o.Row.Risk = "\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f", risk
	}
	o := add("acme", "s-1", "ana", 1, session.Sanitize, "pii.email", "pii.email", "~pii.email", "~pii.location")
	o.ContextTokens, o.Row.InputTokens, o.Timings[pipeline.TimePII] = 1000, 30, 8*time.Microsecond
	attack(add("acme", "s-1", "ana", 2, session.Block, "injection.classifier"), 1)
	o = add("acme", "s-1", "ana", 3, session.Review, "policy.rule")
	o.Row.Role, o.Row.InputTokens, o.Row.Risk, o.Timings[pipeline.TimeTools] = event.Assistant, 100, 0.5, 32*time.Microsecond
	o.Row.Calls = []session.Call{
		{Name: "search", Decision: session.Allow}, {Name: "pay", Decision: session.Review, Reason: "large amount", Confidence: 0.5},
		{Name: "wipe", Decision: session.Block, Reason: "not asked for", Confidence: 1},
	}
	attack(add("acme", "s-2", "bo", 1, session.Block, "injection.classifier"), 1)
	attack(add("acme", "s-2", "bo", 2, session.Block, "injection.classifier"), 2)
	add("acme", "s-3", "bo", 1, session.Block, "limit.message_rate")
	o = add("acme", "s-4", "cy", 1, session.Allow, "~injection.classifier")
	o.ContextTokens, o.Row.Policy = 1000, "v2"
	o = add("", "s-1", "", 1, session.Allow)
	o.ContextTokens, o.Row.Policy = 500, "unpriced"
	o = add(oddName, oddName, oddName, 1, session.Sanitize, "pii.email")
	o.ContextTokens, o.Tier = 70, "free"
	var values [][]byte
	for i, o := range all {
		values = append(values, Encode("events", all[i:i+1], o.Published.Add(4096*time.Microsecond))...)
	}
	r := Restore{Time: start.UnixMilli() + 9000, ID: "r", Tenant: "acme", SessionID: "s-1", UserID: "ana", Actor: "api", Target: "stream", Outcome: "started"}
	values = append(values, r.Encode())
	r.Outcome, r.Restored, r.Finished = "restored", []string{"[EMAIL_ADDRESS_1]"}, true
	return append(values, r.Encode())
}

// told returns a database that has been given the story twice, and the end of it twice in one insert.
func told(t *testing.T) *DB {
	db := fresh(t)
	db.NotePrices("v1", prices(2, 10))
	load(t, db, nil)
	must(t, db.conn.Exec(t.Context(), `SYSTEM STOP MERGES audit_event_rows`))
	load(t, db, nil, story()...)
	db.NotePrices("v2", prices(4, 20))
	load(t, db, nil, slices.Concat(story(), story()[3:])...)
	equal(t, "stored rows", query(t, db, `SELECT count() FROM audit_event_rows`).pick(""), "24")
	return db
}

// storyAnswers are what the manual's SQL gives. Times are from start.
var storyAnswers = map[string]string{
	"session":        "0s|1|user|sanitize|[pii.email]|[pii.email pii.location]|[]|[]\n1s|2|user|block|[injection.classifier]|[]|[]|[]\n2s|3|assistant|review|[policy.rule]|[]|[search pay wipe]|[allow review block]",
	"hash":           "acme|bo|s-2|2|3s|4s\nacme|ana|s-1|1|1s|1s",
	"risky-users":    "acme|bo|2|2|3|3\nacme|ana|1|1|2|1",
	"risky-sessions": "acme|s-2|2|2|2\nacme|s-1|1|2|1\nacme|s-3|0|1|1",
	"rules":          "injection.classifier|4|3|1|3\npii.email|2|2|0|0\nlimit.message_rate|1|1|0|1\npii.location|1|0|1|0\npolicy.rule|1|1|0|0",
	"refused-calls":  "2s|acme|s-1|pay|review|large amount|\n2s|acme|s-1|wipe|block|not asked for|",
	"restores":       "9s|acme|s-1|api|stream|restored|[[EMAIL_ADDRESS_1]]|[]",
	// 1000*2 + 100*10 under v1 and 1000*4 under v2; then 500 at v1's price for want of its own; then a tier with none.
	"usage":   "acme|7|2000|100|0.007|0\n|1|500|0|0.001|500\n" + oddName + "|1|70|0|0|0",
	"latency": "parse|9|2|2|2|2\npii|1|8|8|8|8\ntools|1|32|32|32|32\nend_to_end|9|4096|4096|4096|4096",
	"search":  "4s|acme|s-2|2|bo|[injection.classifier]|" + attackHash + "\n3s|acme|s-2|1|bo|[injection.classifier]|" + attackHash + "\n1s|acme|s-1|2|ana|[injection.classifier]|" + attackHash,
	"traffic": "0s|5|3|4.1\n5s|4|1|4.1",
}

func TestTheManualsSQLAndTheQuestionsAgreeOnTheAnswers(t *testing.T) {
	db := told(t)
	page, err := os.ReadFile("../../docs/audit.md")
	must(t, err)
	found := regexp.MustCompile("(?s)\n`processor audit ([^`]+)`\n\n```sql\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	equal(t, "questions in the manual", fmt.Sprint(len(found)), fmt.Sprint(len(Questions)))
	for _, match := range found {
		words, params := strings.Fields(match[1]), Params{}
		q, _ := Find(words[0])
		if words = words[1:]; len(words)%2 == 1 {
			words = slices.Insert(words, 0, q.Required)
		}
		for pair := range slices.Chunk(words, 2) {
			params[strings.TrimPrefix(pair[0], "--")] = pair[1]
		}
		var plain, asked table
		var columns []string
		must(t, db.QueryHeaded(t.Context(), match[2], func(names []string) { columns = names }, plain.add))
		must(t, db.Ask(t.Context(), q.Name, params, func(names []string, values []any) error {
			equal(t, q.Name+"'s columns", fmt.Sprint(names), fmt.Sprint(q.Columns))
			return asked.add(names, values)
		}))
		equal(t, "the SQL for "+q.Name, plain.pick(""), storyAnswers[q.Name])
		equal(t, "the question "+q.Name, asked.pick(strings.Join(columns, " ")), storyAnswers[q.Name])
	}

	stated := regexp.MustCompile("INSERT INTO audit_price_rows.*").Find(page)
	must(t, db.conn.Exec(t.Context(), strings.Replace(string(stated), "VERSION", "unpriced", 1)))
	equal(t, "usage at stated prices", ask(t, db, "usage", Params{"tenant": ""}).pick("cost estimated_tokens"), "0.00125|0")
}

// wide returns parameters under which a question covers the story.
func wide(q Question, more Params) Params {
	params := Params{"since": "2026-03-01", "until": "2026-03-02"}
	if q.Required != "" {
		params[q.Required] = map[string]string{"session": "s-1", "hash": attackHash}[q.Required]
	}
	maps.Copy(params, more)
	return params
}

func TestEveryParameterOfEveryQuestionNarrowsIt(t *testing.T) {
	db := told(t)
	none := Params{"hash": strings.Repeat("f", 32), "decision": "duplicate", "since": "2026-03-01T09:01:00Z", "until": "2026-03-01T10:00:00+01:00"}
	for _, q := range Questions {
		if len(ask(t, db, q.Name, wide(q, Params{"tenant": "acme"}))) == 0 {
			t.Errorf("%s has nothing for acme", q.Name)
		}
		for _, name := range q.Params {
			value, want := cmp.Or(none[name], "' OR 1 OR '' = '"), 0
			if one, ok := (Params{"limit": "1", "step": "1d"})[name]; ok {
				value, want = one, 1
			}
			if rows := ask(t, db, q.Name, wide(q, Params{name: value})); len(rows) != want {
				t.Errorf("%s with %s=%s has %d rows, want %d", q.Name, name, value, len(rows), want)
			}
		}
	}
	equal(t, "all tenants", ask(t, db, "session", Params{"session": "s-1"}).pick("tenant"), "acme\nacme\nacme\n")
	equal(t, "the empty tenant", ask(t, db, "session", Params{"session": "s-1", "tenant": ""}).pick("offset"), "7")
	equal(t, "odd names", ask(t, db, "search", Params{"session": oddName, "tenant": oddName, "user": oddName}).pick("offset"), "8")
	equal(t, "a shadow hit", ask(t, db, "search", Params{"rule": "pii.location"}).pick("offset"), "0")
}

func TestAPageIsTheSameWhetherOrNotTheLastHourFillsIt(t *testing.T) {
	db := told(t)
	for _, until := range []string{"2026-03-01T09:00:07Z", "2026-03-01T10:00:05Z", "now"} {
		equal(t, until, ask(t, db, "search", Params{"tenant": "acme", "until": until, "limit": "3"}).pick("offset"), "6\n5\n4")
	}
}

func TestOnlyTheWinningCopyOfARowIsFound(t *testing.T) {
	db := fresh(t)
	first, replayed := output(0, "", "s", ""), output(0, "", "s", "")
	first.Row.Decision, replayed.Row.Policy = session.Reject, "v2"
	// The replay of an erased input is refused unread, and does not replace what was decided.
	decided, refused := output(1, "", "gone", ""), output(1, "", "gone", "")
	decided.Erased, refused.Erased, refused.Row.Decision, refused.Row.Findings = true, true, session.Block, findings("policy.erased")
	load(t, db, nil)
	must(t, db.conn.Exec(t.Context(), `SYSTEM STOP MERGES audit_event_rows`))
	load(t, db, nil, Encode("events", []*engine.Output{first, decided}, start)...)
	load(t, db, nil, Encode("events", []*engine.Output{replayed, refused}, start)...)
	equal(t, "all", ask(t, db, "search", nil).pick("offset decision"), "1|allow\n0|allow")
	equal(t, "rejects", ask(t, db, "search", Params{"decision": "reject"}).pick(""), "")
	equal(t, "rules", ask(t, db, "rules", nil).pick("")+query(t, db, `SELECT rule FROM audit_rule_hits`).pick(""), "")
}

func TestPercentilesAreWithinTheirStatedError(t *testing.T) {
	db := fresh(t)
	load(t, db, nil, Encode("events", traffic(0, 5000), time.Now().Add(time.Second))...)
	rows := ask(t, db, "latency", nil)
	equal(t, "the view", query(t, db, `SELECT * FROM audit_latency(since = '2026-01-01', until = '2200-01-01')`).pick(""), rows.pick(""))
	equal(t, "end to end", query(t, db, `SELECT `+rows[len(rows)-1]["p90_us"]+` / quantileExactLow(0.9)(latency_us) BETWEEN 0.992 AND 1 FROM audit_events`).pick(""), "1")
}

func TestAHashLookUpReadsOnlyWhatItsIndexLeaves(t *testing.T) {
	db := fresh(t)
	load(t, db, nil, slices.Concat(story(), Encode("events", traffic(100, 60_000), start))...)
	q, _ := Find("hash")
	q.sql = "EXPLAIN ESTIMATE " + q.sql
	values, err := q.parse(Params{"hash": attackHash + "," + strings.Repeat("f", 32)}, start)
	must(t, err)
	var estimate table
	must(t, db.ask(t.Context(), q, values, estimate.add))
	equal(t, "rows to read", estimate.pick("rows"), "9")
}

func TestBadParametersAreNamedBeforeAnythingIsSent(t *testing.T) {
	db := new(DB)
	for _, c := range []struct {
		question string
		params   Params
		want     string
	}{
		{"session", nil, "session"}, {"session", Params{"session": ""}, "session"}, {"hash", Params{"hash": "secret"}, "hash"},
		{"hash", Params{"hash": strings.Repeat("0", 32)}, "hash"}, {"hash", Params{"hash": attackHash + ","}, "hash"},
		{"rules", Params{"user": "secret"}, `"user"`}, {"rules", Params{"limit": "0"}, "limit"}, {"rules", Params{"limit": "100001"}, "limit"},
		{"rules", Params{"since": "secret"}, "since"}, {"rules", Params{"until": "-1h"}, "until"}, {"rules", Params{"since": "1h", "until": "2d"}, "since"},
		{"rules", Params{"tenant": strings.Repeat("secret", 200)}, "tenant"}, {"search", Params{"decision": "secret"}, "decision"},
		{"traffic", Params{"step": "500ms"}, "step"}, {"traffic", Params{"step": "0s"}, "step"}, {"traffic", Params{"since": "999999d"}, "step"},
	} {
		var bad *ParamError
		if err := db.Ask(t.Context(), c.question, c.params, nil); !errors.As(err, &bad) || bad.Param != c.want || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s with %.60v: %v, want an error for %s that quotes no value", c.question, c.params, err, c.want)
		}
	}
	if err := db.Ask(t.Context(), "other", nil, nil); !errors.Is(err, ErrNoQuestion) {
		t.Errorf("an unknown question: %v", err)
	}
}

func TestTimesAreAbsoluteOrHowLongAgo(t *testing.T) {
	for text, want := range map[string]time.Duration{"now": 0, "90m": -90 * time.Minute, "7d": -7 * day, "2026-03-01": -9 * time.Hour, "2026-03-01T17:00:01+08:00": time.Second} {
		if got, err := ParseTime(text, start); err != nil || got.Sub(start) != want {
			t.Errorf("%s is %v (%v), want %v from now", text, got, err, want)
		}
	}
}

// Package doctor checks an installation against what Weir needs, and names the fix for each fault. It changes nothing
// on any server, and its findings hold no secret and no message text.
package doctor

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"weir/internal/config"
)

// What a check can find. A failure stops Weir or loses data now; a warning may later.
const (
	Healthy = "ok"
	Warning = "warn"
	Failure = "fail"
	Skipped = "skip"
)

// A Diagnosis is one finding of one check.
type Diagnosis struct {
	Check  string `json:"check"`
	Status string `json:"status"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

// Examine checks the servers side by side, and waits for each answer no longer than the timeout.
func Examine(ctx context.Context, settings *config.Config, timeout time.Duration) []Diagnosis {
	parts := []func(context.Context, *exam){examineSettings, examineKafka, examinePostgres, examineClickHouse, examineState, examineLLM}
	exams := make([]exam, len(parts))
	var all sync.WaitGroup
	for i, part := range parts {
		exams[i] = exam{Config: settings, timeout: timeout}
		all.Go(func() { part(ctx, &exams[i]) })
	}
	all.Wait()
	var found []Diagnosis
	secrets := secretsOf(settings)
	for _, e := range exams {
		for _, one := range e.found {
			one.Detail = secrets.Replace(one.Detail)
			found = append(found, one)
		}
	}
	return found
}

// secretsOf hides the config's secrets, since a server's error may quote what it was sent.
func secretsOf(c *config.Config) *strings.Replacer {
	const shortest = 8 // a shorter one is likely to be a word of the message too, and hiding that would give it away
	secrets := []string{c.Key, c.FallbackKey, c.API.Token, c.Auth.Secret, c.LLM.Key, c.Kafka.SASL.Password}
	for _, token := range c.API.Tokens {
		secrets = append(secrets, token.Token)
	}
	if parsed, err := pgconn.ParseConfig(c.Postgres.URL); err == nil {
		secrets = append(secrets, parsed.Password)
	}
	for _, raw := range []string{c.ClickHouse.URL, c.LLM.URL} {
		if u, err := url.Parse(raw); err == nil {
			password, _ := u.User.Password()
			secrets = append(secrets, password, u.Query().Get("password"))
		}
	}
	var pairs []string
	for _, secret := range secrets {
		if len(secret) >= shortest {
			pairs = append(pairs, secret, "...")
		}
	}
	return strings.NewReplacer(pairs...)
}

// An exam collects the diagnoses of one server.
type exam struct {
	*config.Config
	timeout time.Duration
	check   string // the one in hand
	found   []Diagnosis
}

// run runs a check under the timeout. It returns what is so when it finds nothing wrong, or why it could not look.
func (e *exam) run(ctx context.Context, name string, check func(context.Context) (string, error)) (passed bool) {
	ctx, cancel := context.WithTimeout(ctx, e.timeout)
	defer cancel()
	before := len(e.found)
	e.check = name
	if detail, err := check(ctx); err != nil {
		e.warn("not checked: "+err.Error(), "mend the failures above, or for a slow server raise --timeout")
	} else if len(e.found) == before {
		e.found = append(e.found, Diagnosis{name, Healthy, detail, ""})
	}
	return !slices.ContainsFunc(e.found[before:], func(d Diagnosis) bool { return d.Status == Failure })
}

func (e *exam) warn(detail, fix string) {
	e.found = append(e.found, Diagnosis{e.check, Warning, detail, fix})
}

func (e *exam) fail(detail, fix string) {
	e.found = append(e.found, Diagnosis{e.check, Failure, detail, fix})
}

// skip notes that checks were left out, and why.
func (e *exam) skip(name, why string) { e.found = append(e.found, Diagnosis{name, Skipped, why, ""}) }

// needs reports whether a server is named.
func (e *exam) needs(check, variable, example string) bool {
	if e.check = check; e.Missing(variable) != nil {
		e.fail(variable+" is not set", "set "+variable+"="+example+", or start `processor dev`")
	}
	return e.Missing(variable) == nil
}

func (e *exam) schema(version, latest int) string {
	switch {
	case version > latest:
		e.fail(fmt.Sprintf("the schema is at version %d, and this release knows only %d", version, latest), "run the release that migrated it, or a later one")
	case version < latest:
		e.warn(fmt.Sprintf("the schema is at version %d of %d; `processor run` updates it", version, latest), "processor migrate")
	}
	return fmt.Sprint("version ", version)
}

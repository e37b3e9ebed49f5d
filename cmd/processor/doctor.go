package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"weir/internal/config"
	"weir/internal/llm"
)

type doctorCommand struct {
	Timeout time.Duration `default:"5s" help:"How long to wait for each answer from a server."`
	Strict  bool          `help:"Exit with 1 on a warning too."`
}

// What a check can find. A failure stops Weir or loses data now; a warning may later.
const (
	healthy = "ok"
	warning = "warn"
	failure = "fail"
	skipped = "skip"
)

// A diagnosis is one finding of one check.
type diagnosis struct {
	Check  string `json:"check"`
	Status string `json:"status"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

// An exam collects the diagnoses of one server.
type exam struct {
	*config.Config
	timeout time.Duration
	check   string // the one in hand
	found   []diagnosis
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
		e.found = append(e.found, diagnosis{name, healthy, detail, ""})
	}
	return !slices.ContainsFunc(e.found[before:], func(d diagnosis) bool { return d.Status == failure })
}

func (e *exam) warn(detail, fix string) {
	e.found = append(e.found, diagnosis{e.check, warning, detail, fix})
}

func (e *exam) fail(detail, fix string) {
	e.found = append(e.found, diagnosis{e.check, failure, detail, fix})
}

// skip notes that checks were left out, and why.
func (e *exam) skip(name, why string) { e.found = append(e.found, diagnosis{name, skipped, why, ""}) }

// needs reports whether a server is named.
func (e *exam) needs(check, variable, example string) bool {
	if e.check = check; e.Missing(variable) != nil {
		e.fail(variable+" is not set", "set "+variable+"="+example+", or start `processor dev`")
	}
	return e.Missing(variable) == nil
}

func (d *doctorCommand) Run(ctx context.Context, c *cli) error {
	dieOnSignal()
	if d.Timeout <= 0 {
		return errors.New("--timeout must be above zero, such as 5s")
	}
	// The first finds a running dev stack, and the second lets the checks say what is missing.
	settings, err := c.load(nil, config.NeedKafka)
	if err != nil {
		settings, err = c.load(nil)
	}
	if err != nil {
		return d.report([]diagnosis{
			{"config", failure, err.Error(), "correct these in the config file or the WEIR_ variables; docs/config.md lists the settings"},
			{"servers", skipped, "the config does not load", ""},
		})
	}
	parts := []func(context.Context, *exam){examineSettings, examineKafka, examinePostgres, examineClickHouse, examineState, examineLLM}
	exams := make([]exam, len(parts))
	var all sync.WaitGroup
	for i, part := range parts {
		exams[i] = exam{Config: settings, timeout: d.Timeout}
		all.Go(func() { part(ctx, &exams[i]) })
	}
	all.Wait()
	var found []diagnosis
	secrets := secretsOf(settings)
	for _, e := range exams {
		for _, one := range e.found {
			one.Detail = secrets.Replace(one.Detail)
			found = append(found, one)
		}
	}
	return d.report(found)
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

func (d *doctorCommand) report(found []diagnosis) (err error) {
	out, counts := newPrinter(), map[string]int{}
	for _, one := range found {
		if counts[one.Status]++; !out.terminal {
			err = errors.Join(err, out.jsonLine(one))
			continue
		}
		const indent = "\n                             "
		if out.printf("%-4s  %-22s %s\n", strings.ToUpper(one.Status), one.Check, strings.ReplaceAll(one.Detail, "\n", indent)); one.Fix != "" {
			out.printf("%sfix: %s\n", indent[1:], one.Fix)
		}
	}
	if err = errors.Join(err, out.Close()); err == nil && (counts[failure] > 0 || d.Strict && counts[warning] > 0) {
		err = fmt.Errorf("failures: %d, warnings: %d", counts[failure], counts[warning])
	}
	return err
}

func examineSettings(ctx context.Context, e *exam) {
	e.run(ctx, "config", func(context.Context) (string, error) {
		return fmt.Sprintf("%s, policy %s", cmp.Or(e.Source.Path, "no file"), e.Pipeline.Version), nil
	})
	e.run(ctx, "keys.master", func(context.Context) (string, error) {
		const generate = "set WEIR_KEY to the output of `openssl rand -base64 32`, and back it up"
		switch {
		case e.Key == "":
			e.fail("WEIR_KEY is not set", "on a new database, "+generate+"; otherwise set the key that it was started with")
		case e.Key == e.FallbackKey:
			e.warn("WEIR_FALLBACK_KEY is the same as WEIR_KEY", "unset WEIR_FALLBACK_KEY")
		case guessable(e.Key):
			e.warn("WEIR_KEY has few different characters, so it is not random", "move it to WEIR_FALLBACK_KEY, "+generate+", then run `processor rotate-key`")
		}
		return "set", nil
	})
	e.run(ctx, "keys.api", func(context.Context) (string, error) {
		const generate = "set %s to the output of `openssl rand -hex 24`"
		tokens := map[string]string{}
		if e.API.Token != "" {
			tokens["WEIR_API_TOKEN"] = e.API.Token
		}
		for name, token := range e.API.Tokens {
			tokens["api.tokens."+name+".token"] = token.Token
		}
		if len(tokens) == 0 {
			e.warn("there is no API token, so /v1 and the console refuse everyone", fmt.Sprintf(generate, "WEIR_API_TOKEN"))
		}
		for _, name := range slices.Sorted(maps.Keys(tokens)) {
			if token := tokens[name]; token == e.Key || token == e.FallbackKey {
				e.fail(name+" is a master key, so its clients hold that key", fmt.Sprintf(generate, name)+", and rotate the key as in docs/operations.md")
			} else if guessable(token) {
				e.warn(name+" has few different characters, so it is not random", fmt.Sprintf(generate, name))
			}
		}
		return fmt.Sprint("tokens: ", len(tokens)), nil
	})
	if e.Verifier != nil && e.Auth.JWKS != "" {
		e.run(ctx, "keys.jwks", func(ctx context.Context) (string, error) {
			if _, err := e.Verifier.Verify(ctx, []byte("doctor"), time.Now()); err != nil { // any token makes it fetch them
				e.fail("events would wait, since the signing keys cannot be read: "+err.Error(), "correct auth.jwks, or let this host reach it")
			}
			return "the signing keys can be read", nil
		})
	}
}

func guessable(secret string) bool {
	const fewest = 6
	return len(slices.Compact(slices.Sorted(slices.Values([]byte(secret))))) < fewest
}

func examineLLM(ctx context.Context, e *exam) {
	if e.LLM.URL == "" {
		return
	}
	e.timeout = e.LLM.Timeout + time.Second // the service's own deadline is the one to meet
	e.run(ctx, "llm", func(ctx context.Context) (string, error) {
		start := time.Now()
		if _, err := llm.New(e.LLM).Injection(ctx, "Hello, what time do you open?", false); err != nil {
			e.fail(err.Error(), "correct llm.url, llm.model and WEIR_LLM_KEY, or raise llm.timeout; unset llm.url to go without")
		}
		return fmt.Sprintf("%s answered in %v", e.LLM.Model, time.Since(start).Round(time.Millisecond)), nil
	})
}

package doctor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"weir/internal/llm"
)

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

package llm

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"
)

// Options are the llm section of the configuration.
type Options struct {
	// URL is the endpoint's base, to which /chat/completions is added. Without it there is no LLM.
	URL   string `yaml:"url"`
	Model string `yaml:"model"`
	Key   string `yaml:"key"`
	// Timeout bounds a call that a message waits for, and SummaryTimeout one that nothing waits for.
	// Both include queueing and retries.
	Timeout        time.Duration `yaml:"timeout"`
	SummaryTimeout time.Duration `yaml:"summary_timeout"`
	// Concurrency bounds the requests in flight. Summaries get at most half.
	Concurrency int `yaml:"concurrency"`
}

// With fewer slots, none could be kept free of summaries.
const minConcurrency = 2

// Defaults returns the options with no endpoint.
func Defaults() Options {
	return Options{Timeout: 5 * time.Second, SummaryTimeout: time.Minute, Concurrency: 8}
}

// Check returns every mistake in the options.
func (o Options) Check() []error {
	var errs []error
	if o.URL != "" {
		if u, err := url.Parse(o.URL); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
			errs = append(errs, fmt.Errorf("llm.url is %q: use an http or https URL, such as http://localhost:8080/v1", printable(o.URL)))
		} else if strings.HasSuffix(strings.TrimRight(u.Path, "/"), completionsPath) {
			errs = append(errs, fmt.Errorf("llm.url is %q: leave out %s", printable(o.URL), completionsPath))
		}
		if o.Model == "" {
			errs = append(errs, errors.New(`llm.model is "": name a model that the endpoint serves`))
		}
	}
	if strings.ContainsFunc(o.Key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		errs = append(errs, errors.New("llm.key is not a valid token: remove spaces, line breaks and anything but ASCII"))
	}
	if o.Timeout <= 0 {
		errs = append(errs, fmt.Errorf("llm.timeout is %s: use a positive duration, such as 5s", o.Timeout))
	}
	if o.SummaryTimeout <= 0 {
		errs = append(errs, fmt.Errorf("llm.summary_timeout is %s: use a positive duration, such as 60s", o.SummaryTimeout))
	}
	if o.Concurrency < minConcurrency {
		errs = append(errs, fmt.Errorf("llm.concurrency is %d: use %d or more, so that summaries leave a slot free", o.Concurrency, minConcurrency))
	}
	return errs
}

// printable hides a URL's credentials and query. It cannot use url.URL.Redacted, which misses them in a malformed URL.
func printable(raw string) string {
	from, to := strings.LastIndex(raw, "@"), strings.Index(raw, "?")
	if to >= 0 {
		if to < from {
			return "..."
		}
		raw = raw[:to] + "?..."
	}
	if from >= 0 {
		raw = "..." + raw[from:]
	}
	return raw
}

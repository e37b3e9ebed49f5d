package api

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"weir/internal/event"
)

// Settings are the config's api section.
type Settings struct {
	// Token has every right in every tenant.
	Token  string           `yaml:"token"`
	Tokens map[string]Token `yaml:"tokens"`
	Limits `yaml:",inline"`
	// CacheMB bounds the sessions that the routes keep in memory.
	CacheMB int `yaml:"cache_mb"`
}

// A Token is one with chosen rights. Limits that it leaves at zero are the section's.
type Token struct {
	Token  string   `yaml:"token"`
	Rights []string `yaml:"rights"`
	Tenant string   `yaml:"tenant"`
	Limits `yaml:",inline"`
}

// Limits apply to each token apart, on each instance.
type Limits struct {
	// Rate is in requests a second, and a second's worth may come at once.
	Rate      float64       `yaml:"rate"`
	InFlight  int           `yaml:"in_flight"`
	BodyBytes int           `yaml:"body_bytes"`
	Timeout   time.Duration `yaml:"timeout"`
}

// The rights.
const (
	mayPublish = "publish"
	mayRead    = "read"
	mayReview  = "review"
	mayRestore = "restore"
	mayErase   = "erase"
)

var allRights = []string{mayPublish, mayRead, mayReview, mayRestore, mayErase}

// adminName is the name of api.token.
const adminName = "admin"

// Defaults returns the settings of an empty config. The rate is above what one instance can serve.
func Defaults() Settings {
	return Settings{Limits: Limits{Rate: 20_000, InFlight: 4096, BodyBytes: 8 << 20, Timeout: 30 * time.Second}, CacheMB: 64}
}

// all returns every token by name, with its limits filled in.
func (s Settings) all() map[string]Token {
	all := map[string]Token{}
	if maps.Copy(all, s.Tokens); s.Token != "" {
		all[adminName] = Token{Token: s.Token, Rights: allRights}
	}
	for name, t := range all {
		t.Limits = Limits{cmp.Or(t.Rate, s.Rate), cmp.Or(t.InFlight, s.InFlight), cmp.Or(t.BodyBytes, s.BodyBytes), cmp.Or(t.Timeout, s.Timeout)}
		all[name] = t
	}
	return all
}

var tokenName = regexp.MustCompile(`^[\pL\pN_.@-]{1,64}$`)

// Check returns the mistakes in the settings.
func (s Settings) Check() (mistakes []error) {
	const leastToken = 16
	unless := func(ok bool, format string, args ...any) {
		if !ok {
			mistakes = append(mistakes, fmt.Errorf("api."+format, args...))
		}
	}
	limits := func(path string, l Limits, inherits bool) {
		unless(0 < l.Rate && l.Rate <= 1e9 || inherits && l.Rate == 0, "%srate is %v: use requests a second, above 0", path, l.Rate)
		unless(l.InFlight > 0 || inherits && l.InFlight == 0, "%sin_flight is %d: use 1 or more", path, l.InFlight)
		unless(0 < l.BodyBytes && l.BodyBytes <= event.MaxLineBytes || inherits && l.BodyBytes == 0, "%sbody_bytes is %d: use 1 to %d", path, l.BodyBytes, event.MaxLineBytes)
		unless(0 < l.Timeout && l.Timeout <= time.Hour || inherits && l.Timeout == 0, "%stimeout is %v: use up to 1h", path, l.Timeout)
	}
	unless(s.Token == "" || len(s.Token) >= leastToken, "token (WEIR_API_TOKEN) is too short: use %d or more random characters", leastToken)
	unless(s.CacheMB >= 0, "cache_mb is %d: use 0 or more", s.CacheMB)
	limits("", s.Limits, false)
	owners := map[string]string{s.Token: "api.token"}
	for _, name := range slices.Sorted(maps.Keys(s.Tokens)) {
		t, path := s.Tokens[name], "tokens."+name+"."
		unless(tokenName.MatchString(name) && name != adminName, "tokens has the name %q: use up to 64 letters, digits and _.@-, and not %s, which is api.token's", name, adminName)
		unless(len(t.Token) >= leastToken && t.Token == strings.TrimSpace(t.Token), "%stoken is missing or too short: use %d or more random characters, with no space around them", path, leastToken)
		unless(t.Token == "" || owners[t.Token] == "", "%stoken is the same as %s: give each its own", path, owners[t.Token])
		unless(len(t.Rights) > 0 && !slices.ContainsFunc(t.Rights, func(r string) bool { return !slices.Contains(allRights, r) }),
			"%srights is %q: use one or more of %s", path, t.Rights, strings.Join(allRights, ", "))
		unless(t.Tenant == strings.TrimSpace(t.Tenant) && event.ValidID(t.Tenant), "%stenant is %q: use a tenant's ID as events have it", path, t.Tenant)
		limits(path, t.Limits, true)
		owners[t.Token] = "api." + path + "token"
	}
	return mistakes
}

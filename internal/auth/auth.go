// Package auth turns the JWT on an event into credentials. What they permit is package pipeline's decision.
package auth

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/golang-jwt/jwt/v5"

	"weir/internal/pipeline"
)

// Options name the keys that sign tokens. With none, events need no token.
type Options struct {
	Secret     string        `yaml:"secret"`
	PublicKey  string        `yaml:"public_key"`
	JWKS       string        `yaml:"jwks"`
	Algorithms []string      `yaml:"algorithms"`
	Issuer     string        `yaml:"issuer"`
	Audience   string        `yaml:"audience"`
	Leeway     time.Duration `yaml:"leeway"`
}

// Defaults returns the options of an empty config.
func Defaults() Options { return Options{Leeway: 30 * time.Second} }

var (
	symmetric  = []string{"HS256", "HS384", "HS512"}
	asymmetric = []string{"RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"}
)

// A Verifier is safe for concurrent use.
type Verifier struct {
	Options
	keys   keySource
	parser *jwt.Parser

	mu sync.Mutex
	// signed caches the tokens whose signature is good, until the keys change.
	signed     map[string]*claims
	generation int
}

// New checks the options and returns their verifier, which is nil when they name no key.
func New(o Options) (*Verifier, error) {
	var mistakes []error
	unless := func(ok bool, format string, args ...any) {
		if !ok {
			mistakes = append(mistakes, fmt.Errorf("auth"+format, args...))
		}
	}
	sources := len(slices.DeleteFunc([]string{o.Secret, o.PublicKey, o.JWKS}, func(s string) bool { return s == "" }))
	if sources == 0 {
		unless(o.Issuer == "" && o.Audience == "" && o.Algorithms == nil, " has no key, so it would check nothing: set secret, public_key or jwks")
		return nil, errors.Join(mistakes...)
	}
	unless(sources == 1, " has more than one of secret, public_key and jwks: keep one")
	unless(o.Secret == "" || len(o.Secret) >= 32, ".secret is too short: use 32 or more random characters")
	unless(o.Leeway >= 0, ".leeway is %v: use 0s or more", o.Leeway)
	// Never both families: a public key would then pass for a shared secret.
	allowed := asymmetric
	if o.Secret != "" {
		allowed = symmetric
	}
	unless(len(o.Algorithms) > 0, ".algorithms is empty: pin the ones that your issuer uses, such as [%s]", allowed[0])
	for _, algorithm := range o.Algorithms {
		unless(slices.Contains(allowed, algorithm), ".algorithms has %q: with this kind of key, use %s", algorithm, strings.Join(allowed, ", "))
	}
	keys, err := newKeySource(o)
	unless(err == nil, "%w", err)
	parser := jwt.NewParser(jwt.WithValidMethods(o.Algorithms), jwt.WithoutClaimsValidation(), jwt.WithStrictDecoding())
	return &Verifier{Options: o, keys: keys, parser: parser}, errors.Join(mistakes...)
}

type claims struct {
	jwt.RegisteredClaims
	Session     string           `json:"sid"`
	Tenant      string           `json:"tenant"`
	Service     bool             `json:"service"`
	Scope       jwt.ClaimStrings `json:"scope"`
	Permissions jwt.ClaimStrings `json:"permissions"`
	Fingerprint string           `json:"fp"`
	Profile     string           `json:"profile"`
	Tier        string           `json:"tier"`

	credentials pipeline.Credentials
}

// Verify judges a token as of the time that its event was published. A bad token gives credentials with a Problem.
// An error means that the keys cannot be had, and that the event must wait.
func (v *Verifier) Verify(ctx context.Context, header []byte, at time.Time) (pipeline.Credentials, error) {
	const longest = 16 << 10
	token := strings.TrimSpace(string(header))
	if scheme, rest, ok := strings.Cut(token, " "); ok && strings.EqualFold(scheme, "Bearer") {
		token = strings.TrimSpace(rest)
	}
	if token == "" {
		return pipeline.Credentials{Problem: pipeline.NoToken}, nil
	} else if len(token) > longest {
		return pipeline.Credentials{Problem: pipeline.InvalidToken}, nil
	}
	c, err := v.claimsOf(ctx, token)
	switch {
	case err != nil:
		return pipeline.Credentials{}, err
	case c == nil:
		return pipeline.Credentials{Problem: pipeline.InvalidToken}, nil
	case at.After(c.ExpiresAt.Add(v.Leeway)) || c.NotBefore != nil && at.Before(c.NotBefore.Add(-v.Leeway)):
		return pipeline.Credentials{Problem: pipeline.ExpiredToken}, nil
	}
	return c.credentials, nil
}

// claimsOf returns nil for a token that is forged, is for someone else, or lacks a claim that Weir needs.
func (v *Verifier) claimsOf(ctx context.Context, token string) (*claims, error) {
	const cached = 20_000
	generation, err := v.keys.refresh(ctx)
	if err != nil {
		return nil, err
	}
	v.mu.Lock()
	if v.signed == nil || generation != v.generation || len(v.signed) >= cached {
		v.signed, v.generation = map[string]*claims{}, generation
	}
	c := v.signed[token]
	v.mu.Unlock()
	if c != nil {
		return c, nil
	}
	c = new(claims)
	if _, err := v.parser.ParseWithClaims(token, c, func(t *jwt.Token) (any, error) { return v.keys.find(ctx, t) }); err != nil ||
		c.ExpiresAt == nil || c.Subject == "" || slices.ContainsFunc([]string{c.Subject, c.Profile, c.Tier}, unfitForID) || c.Session == "" && !c.Service ||
		v.Issuer != "" && c.Issuer != v.Issuer || v.Audience != "" && !slices.Contains(c.Audience, v.Audience) {
		return nil, ctx.Err() // a fetch that was cut short proves nothing about the token
	}
	c.credentials = pipeline.Credentials{
		Subject: c.Subject, Session: c.Session, Tenant: c.Tenant, TokenID: c.ID, Service: c.Service, Fingerprint: c.Fingerprint,
		Profile: c.Profile, Tier: c.Tier,
		Permissions: strings.Fields(strings.Join(slices.Concat(c.Scope, c.Permissions), " ")),
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if generation == v.generation { // or its key may be gone by now
		v.signed[token] = c
	}
	return c, nil
}

// unfitForID holds a claim that stands in for an envelope field to that field's limits. Postgres cannot store a NUL.
func unfitForID(claim string) bool {
	return len(claim) > 256 || strings.ContainsFunc(claim, unicode.IsControl)
}

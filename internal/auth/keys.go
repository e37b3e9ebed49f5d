package auth

import (
	"bytes"
	"context"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/golang-jwt/jwt/v5"
)

// A keySource gives the keys that may have signed a token.
type keySource interface {
	// refresh returns a number that changes with the keys, or an error while there are none yet.
	refresh(ctx context.Context) (generation int, err error)
	find(ctx context.Context, token *jwt.Token) (jwt.VerificationKeySet, error)
}

// newKeySource's errors quote no setting, since a key is often pasted where its file's name belongs.
func newKeySource(o Options) (keySource, error) {
	switch {
	case o.Secret != "":
		return fixedKeys{[]byte(o.Secret)}, nil
	case o.PublicKey != "":
		return readPEM(o.PublicKey)
	case !strings.Contains(o.JWKS, "://"):
		return &keySet{fetch: func(context.Context) ([]byte, error) { return readFile(o.JWKS) }}, nil
	}
	address, err := url.Parse(o.JWKS)
	if err != nil || address.Scheme != "https" && (address.Scheme != "http" || !net.ParseIP(address.Hostname()).IsLoopback()) {
		return nil, errors.New(".jwks must be a file, an https URL, or http on a loopback address")
	}
	return &keySet{fetch: func(ctx context.Context) ([]byte, error) { return download(ctx, o.JWKS) }}, nil
}

func readFile(name string) ([]byte, error) {
	text, err := os.ReadFile(name)
	return text, errors.Unwrap(err)
}

type fixedKeys []jwt.VerificationKey

func (fixedKeys) refresh(context.Context) (int, error) { return 0, nil }

func (k fixedKeys) find(context.Context, *jwt.Token) (jwt.VerificationKeySet, error) {
	return jwt.VerificationKeySet{Keys: k}, nil
}

// readPEM takes every key of a file, so that an old and a new one can overlap.
func readPEM(name string) (keys fixedKeys, err error) {
	text, err := readFile(name)
	if err != nil {
		return nil, fmt.Errorf(".public_key must name a file: %w", err)
	}
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if key, err := x509.ParsePKIXPublicKey(block.Bytes); err == nil {
			keys = append(keys, key)
		} else if key, err := x509.ParsePKCS1PublicKey(block.Bytes); err == nil {
			keys = append(keys, key)
		} else if certificate, err := x509.ParseCertificate(block.Bytes); err == nil {
			keys = append(keys, certificate.PublicKey)
		}
	}
	if keys == nil {
		return nil, errors.New(".public_key holds no PEM public key or certificate")
	}
	return keys, nil
}

// A keySet is a JWKS. Once it has been read, a failure to read it again leaves the old keys in use.
type keySet struct {
	fetch func(context.Context) ([]byte, error)

	mu         sync.Mutex
	text       []byte
	keys       []jose.JSONWebKey
	generation int
	tried      time.Time
	failure    error
}

const (
	refreshEvery = 5 * time.Minute
	// retryEvery bounds the fetches that tokens with made-up key IDs can cause.
	retryEvery = 5 * time.Second
)

func (k *keySet) refresh(ctx context.Context) (int, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.keys != nil {
		k.load(ctx, refreshEvery)
	} else if k.load(ctx, retryEvery); k.keys == nil {
		return 0, fmt.Errorf("read auth.jwks: %w", k.failure)
	}
	return k.generation, nil
}

func (k *keySet) load(ctx context.Context, olderThan time.Duration) {
	if time.Since(k.tried) < olderThan {
		return
	}
	text, err := k.fetch(ctx)
	if k.tried, k.failure = time.Now(), err; err != nil || k.keys != nil && bytes.Equal(text, k.text) {
		return
	}
	var set struct{ Keys []json.RawMessage }
	_ = json.Unmarshal(text, &set) // reported below, as a set with no keys
	var keys []jose.JSONWebKey
	for _, raw := range set.Keys {
		var key jose.JSONWebKey
		if key.UnmarshalJSON(raw) == nil && key.IsPublic() && key.Use != "enc" {
			keys = append(keys, key)
		}
	}
	if keys == nil {
		k.failure = errors.New("it holds no public signing key")
		return
	}
	k.text, k.keys, k.generation = text, keys, k.generation+1
}

func (k *keySet) find(ctx context.Context, token *jwt.Token) (set jwt.VerificationKeySet, err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	id, _ := token.Header["kid"].(string)
	collect := func() {
		for _, key := range k.keys {
			if (id == "" || key.KeyID == id) && (key.Algorithm == "" || key.Algorithm == token.Method.Alg()) {
				set.Keys = append(set.Keys, key.Key)
			}
		}
	}
	if collect(); set.Keys == nil { // the issuer may have a new key
		k.load(ctx, retryEvery)
		collect()
	}
	return set, nil
}

var client = &http.Client{Timeout: 3 * time.Second, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

func download(ctx context.Context, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, errors.New(response.Status)
	}
	return io.ReadAll(io.LimitReader(response.Body, 1<<20))
}

package auth

import (
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/golang-jwt/jwt/v5"

	"weir/internal/pipeline"
)

var (
	secret = strings.Repeat("s3cr", 8)
	noon   = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
)

type fields = jwt.MapClaims

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// sign returns a token that expires at noon, with some claims changed. A nil one is left out.
func sign(algorithm string, key any, keyID string, changes fields) string {
	all := fields{"sub": "ana", "sid": "s", "exp": noon.Unix()}
	maps.Copy(all, changes)
	maps.DeleteFunc(all, func(_ string, value any) bool { return value == nil })
	token := jwt.NewWithClaims(jwt.GetSigningMethod(algorithm), all)
	if keyID != "" {
		token.Header["kid"] = keyID
	}
	return must(token.SignedString(key))
}

func shared(changes fields) string { return sign("HS256", []byte(secret), "", changes) }

func withSecret() *Verifier {
	return must(New(Options{Secret: secret, Algorithms: []string{"HS256"}, Leeway: Defaults().Leeway}))
}

func expectAt(t *testing.T, v *Verifier, at time.Time, what, token, problem string) {
	t.Helper()
	c, err := v.Verify(t.Context(), []byte(token), at)
	if err != nil || c.Problem != problem || problem != "" && !reflect.DeepEqual(c, pipeline.Credentials{Problem: problem}) {
		t.Errorf("%s: got %+v and error %v, want problem %q", what, c, err, problem)
	}
}

func expect(t *testing.T, v *Verifier, what, token, problem string) {
	t.Helper()
	expectAt(t, v, noon, what, token, problem)
}

func file(t *testing.T, text []byte) string {
	t.Helper()
	name := filepath.Join(t.TempDir(), "keys")
	if err := os.WriteFile(name, text, 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}

func newKey() *ecdsa.PrivateKey { return must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)) }

func publicPEM(key crypto.Signer) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: must(x509.MarshalPKIXPublicKey(key.Public()))})
}

func TestClaimsBecomeCredentials(t *testing.T) {
	token := shared(fields{
		"tenant": "acme", "jti": "t1", "fp": "phone", "profile": "shop", "tier": "free",
		"scope": "role:user tool:search", "permissions": []string{"control:consent"},
	})
	want := pipeline.Credentials{
		Subject: "ana", Session: "s", Tenant: "acme", TokenID: "t1", Fingerprint: "phone", Profile: "shop", Tier: "free",
		Permissions: []string{"role:user", "tool:search", "control:consent"},
	}
	for _, header := range []string{token, "Bearer " + token, " bearer  " + token + "\n"} {
		if got := must(withSecret().Verify(t.Context(), []byte(header), noon)); !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	expect(t, withSecret(), "a worker's, with no session", shared(fields{"sid": nil, "service": true}), "")
}

func TestForgedAndIncompleteTokensCountForNothing(t *testing.T) {
	v := withSecret()
	good, other := strings.Split(shared(nil), "."), strings.Split(shared(fields{"sub": "bo"}), ".")
	expect(t, v, "a good one", shared(nil), "")
	expect(t, v, "none", " ", pipeline.NoToken)
	for what, token := range map[string]string{
		"another secret":        sign("HS256", []byte(secret+"x"), "", nil),
		"swapped claims":        good[0] + "." + other[1] + "." + good[2],
		"no signature":          good[0] + "." + good[1] + ".",
		"alg none":              sign("none", jwt.UnsafeAllowNoneSignatureType, "", nil),
		"an unpinned algorithm": sign("HS512", []byte(secret), "", nil),
		"another family":        sign("ES256", newKey(), "", nil),
		"no expiry":             shared(fields{"exp": nil}),
		"no subject":            shared(fields{"sub": nil}),
		"no session":            shared(fields{"sid": nil}),
		"a NUL in the subject":  shared(fields{"sub": "a\x00b"}),
		"a long subject":        shared(fields{"sub": strings.Repeat("a", 257)}),
		"service in quotes":     shared(fields{"service": "false"}),
		"too long":              shared(fields{"pad": strings.Repeat("a", 16<<10)}),
		"not a JWT":             "\xff.\x00.",
	} {
		expect(t, v, what, token, pipeline.InvalidToken)
	}
}

func TestExpiryIsJudgedAtTheGivenTimeEvenOnceCached(t *testing.T) {
	v, token := withSecret(), shared(fields{"nbf": noon.Add(-time.Hour).Unix()})
	expectAt(t, v, noon.Add(-time.Minute), "in time", token, "")
	expectAt(t, v, noon.Add(30*time.Second), "within the leeway", token, "")
	expectAt(t, v, noon.Add(31*time.Second), "late", token, pipeline.ExpiredToken)
	expectAt(t, v, noon.Add(-61*time.Minute), "early", token, pipeline.ExpiredToken)
}

func TestIssuerAndAudienceMustMatch(t *testing.T) {
	v := must(New(Options{Secret: secret, Algorithms: []string{"HS256"}, Issuer: "login", Audience: "weir"}))
	expect(t, v, "both", shared(fields{"iss": "login", "aud": "weir"}), "")
	expect(t, v, "one of two audiences", shared(fields{"iss": "login", "aud": []string{"shop", "weir"}}), "")
	for _, wrong := range []fields{{"iss": "other", "aud": "weir"}, {"iss": "login", "aud": "shop"}, {"iss": "login"}, {"aud": "weir"}} {
		expect(t, v, string(must(json.Marshal(wrong))), shared(wrong), pipeline.InvalidToken)
	}
}

func TestEveryKeyOfAPEMFileVerifiesAndNonePassesForASecret(t *testing.T) {
	curve, old, edwards := newKey(), must(rsa.GenerateKey(rand.Reader, 2048)), ed25519.NewKeyFromSeed([]byte(secret))
	certified, template := newKey(), new(x509.Certificate)
	text := append(publicPEM(curve), publicPEM(edwards)...)
	text = append(text, pem.EncodeToMemory(&pem.Block{Type: "RSA PUBLIC KEY", Bytes: x509.MarshalPKCS1PublicKey(&old.PublicKey)})...)
	text = append(text, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, template, template, certified.Public(), certified))})...)
	v := must(New(Options{PublicKey: file(t, text), Algorithms: []string{"ES256", "RS256", "EdDSA"}}))
	expect(t, v, "ES256", sign("ES256", curve, "", nil), "")
	expect(t, v, "RS256", sign("RS256", old, "", nil), "")
	expect(t, v, "EdDSA", sign("EdDSA", edwards, "", nil), "")
	expect(t, v, "a certificate's", sign("ES256", certified, "", nil), "")
	expect(t, v, "another key", sign("ES256", newKey(), "", nil), pipeline.InvalidToken)
	expect(t, v, "an unpinned algorithm", sign("PS256", old, "", nil), pipeline.InvalidToken)
	expect(t, v, "the public key as a secret", sign("HS256", text, "", nil), pipeline.InvalidToken)
}

// An issuer serves a JWKS, or an error while it has none.
type issuer struct {
	*Verifier
	set     atomic.Pointer[[]byte]
	fetches atomic.Int64
}

func newIssuer(t *testing.T) *issuer {
	i := new(issuer)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		i.fetches.Add(1)
		if set := i.set.Load(); set == nil {
			w.WriteHeader(http.StatusServiceUnavailable)
		} else {
			_, _ = w.Write(*set)
		}
	}))
	t.Cleanup(server.Close)
	i.Verifier = must(New(Options{JWKS: server.URL, Algorithms: []string{"ES256"}}))
	return i
}

func jwk(id string, key crypto.Signer) jose.JSONWebKey {
	return jose.JSONWebKey{KeyID: id, Key: key.Public()}
}

func jwks(keys ...jose.JSONWebKey) []byte { return must(json.Marshal(jose.JSONWebKeySet{Keys: keys})) }

func (i *issuer) publish(keys ...jose.JSONWebKey) { i.set.Store(new(jwks(keys...))) }

// pass makes the last fetch that much older.
func (i *issuer) pass(d time.Duration) {
	set := i.keys.(*keySet)
	set.tried = set.tried.Add(-d)
}

func TestRotatingAJWKSAdmitsTheNewKeyAndDropsTheOld(t *testing.T) {
	i, a, b := newIssuer(t), newKey(), newKey()
	old, fresh := sign("ES256", a, "a", nil), sign("ES256", b, "b", nil)
	i.publish(jwk("a", a))
	expect(t, i.Verifier, "the first key", old, "")
	i.publish(jwk("a", a), jwk("b", b))
	i.pass(retryEvery)
	expect(t, i.Verifier, "the new key", fresh, "")
	expect(t, i.Verifier, "the old key, in the overlap", old, "")
	expect(t, i.Verifier, "no key ID", sign("ES256", b, "", nil), "")
	expect(t, i.Verifier, "another key's ID", sign("ES256", b, "a", nil), pipeline.InvalidToken)
	i.publish(jwk("b", b))
	i.pass(refreshEvery)
	expect(t, i.Verifier, "the old key, once it is gone", old, pipeline.InvalidToken)
	expect(t, i.Verifier, "the new key", fresh, "")
}

func TestEventsWaitForTheFirstJWKSAndOutlastALaterOutage(t *testing.T) {
	i, a := newIssuer(t), newKey()
	if c, err := i.Verify(t.Context(), []byte(sign("ES256", a, "a", nil)), noon); err == nil {
		t.Errorf("a token was judged with no keys: %+v", c)
	}
	i.publish(jwk("a", a))
	i.pass(retryEvery)
	expect(t, i.Verifier, "once it answers", sign("ES256", a, "a", nil), "")
	for _, answer := range []*[]byte{nil, new([]byte("<html>"))} {
		i.set.Store(answer)
		i.pass(refreshEvery)
		expect(t, i.Verifier, "in an outage", sign("ES256", a, "a", nil), "")
	}
}

func TestMadeUpKeyIDsCauseNoFloodOfFetches(t *testing.T) {
	i, a := newIssuer(t), newKey()
	i.publish(jwk("a", a))
	for range 20 {
		expect(t, i.Verifier, "a made-up ID", sign("ES256", a, rand.Text(), nil), pipeline.InvalidToken)
	}
	if n := i.fetches.Load(); n != 1 {
		t.Errorf("%d fetches", n)
	}
}

func TestAFetchThatIsCutShortVoidsNoToken(t *testing.T) {
	i, a, b := newIssuer(t), newKey(), newKey()
	i.publish(jwk("a", a))
	expect(t, i.Verifier, "the first key", sign("ES256", a, "a", nil), "")
	i.publish(jwk("b", b))
	i.pass(retryEvery)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if c, err := i.Verify(ctx, []byte(sign("ES256", b, "b", nil)), noon); err == nil {
		t.Errorf("the token was judged: %+v", c)
	}
}

func TestAJWKSKeyServesOnlyItsOwnUseAndAlgorithm(t *testing.T) {
	key := newKey()
	sealing, other := jwk("sealing", key), jwk("other", key)
	sealing.Use, other.Algorithm = "enc", "ES384"
	v := must(New(Options{JWKS: file(t, jwks(jwk("a", key), sealing, other)), Algorithms: []string{"ES256"}}))
	expect(t, v, "a signing key", sign("ES256", key, "a", nil), "")
	expect(t, v, "an encryption key", sign("ES256", key, "sealing", nil), pipeline.InvalidToken)
	expect(t, v, "another algorithm's", sign("ES256", key, "other", nil), pipeline.InvalidToken)
}

func TestConfigMistakesAreNamedAndQuoteNoKey(t *testing.T) {
	if v, err := New(Defaults()); v != nil || err != nil {
		t.Errorf("an empty config gives %v, %v", v, err)
	}
	hs, es, public := []string{"HS256"}, []string{"ES256"}, publicPEM(newKey())
	for want, o := range map[string]Options{
		"has no key":          {Issuer: "login"},
		"more than one":       {Secret: secret, JWKS: "keys.json", Algorithms: hs},
		"secret is too short": {Secret: secret[:31], Algorithms: hs},
		"algorithms is empty": {Secret: secret},
		`has "none"`:          {Secret: secret, Algorithms: []string{"none"}},
		`has "ES256"`:         {Secret: secret, Algorithms: es},
		`has "HS256"`:         {PublicKey: file(t, public), Algorithms: hs},
		"leeway":              {Secret: secret, Algorithms: hs, Leeway: -time.Second},
		"must name a file":    {PublicKey: string(public), Algorithms: es},
		"holds no PEM":        {PublicKey: file(t, []byte(secret)), Algorithms: es},
		"an https URL":        {JWKS: "http://login.invalid/keys", Algorithms: es}, // New fetches nothing
	} {
		_, err := New(o)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cr") || strings.Contains(err.Error(), "BEGIN") {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

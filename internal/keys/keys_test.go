package keys

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
)

const oldKey, newKey = "the-old-master-key-of-32-characters", "the-new-master-key-of-32-characters"

func TestSealedDataOpensOnlyUnchangedWithItsKeyAndLabel(t *testing.T) {
	key, plain, label := NewKey(Secret()), []byte("ana@example.com"), []byte("row 1")
	sealed := key.Seal(nil, plain, label)
	if opened, err := key.Open(sealed, label); err != nil || !bytes.Equal(opened, plain) {
		t.Fatalf("opened %q, %v", opened, err)
	}
	if bytes.Contains(sealed, plain) || bytes.Equal(sealed, key.Seal(nil, plain, label)) {
		t.Error("sealing shows the text, or that two texts are equal")
	}
	if _, err := key.Open(sealed, []byte("row 2")); err == nil {
		t.Error("it opened under another label")
	}
	if _, err := NewKey(Secret()).Open(sealed, label); err == nil {
		t.Error("it opened under another key")
	}
	for i := range sealed {
		changed := bytes.Clone(sealed)
		changed[i] ^= 1
		if _, err := key.Open(changed, label); err == nil {
			t.Errorf("it opened with byte %d changed", i)
		}
		if _, err := key.Open(sealed[:i], label); err == nil {
			t.Errorf("it opened when cut at byte %d", i)
		}
	}
}

func TestRingWrapsUnderTheMasterAndUnwrapsUnderEither(t *testing.T) {
	secret, label := Secret(), []byte("session")
	before, during, after := NewRing(oldKey, ""), NewRing(newKey, oldKey), NewRing(newKey, "")
	for _, c := range []struct {
		name           string
		wraps, unwraps *Ring
		current        bool
		err            error
	}{
		{"the same key", before, before, true, nil},
		{"the fallback", before, during, false, nil},
		{"the fallback dropped", during, after, true, nil},
		{"the fallback dropped too soon", before, after, false, ErrWrongKey},
		{"the old key after a rotation", during, before, false, ErrWrongKey},
	} {
		got, current, err := c.unwraps.Unwrap(c.wraps.Wrap(secret, label), label)
		if !errors.Is(err, c.err) || current != c.current || err == nil && !bytes.Equal(got, secret) {
			t.Errorf("%s: current is %v, error %v", c.name, current, err)
		}
	}
}

// Sessions are stored under these hashes, so a change would lose them all. The value is from Python's hmac.
func TestHashNeverChanges(t *testing.T) {
	got := hex.EncodeToString([]byte(NewHasher(NewRing(oldKey, newKey).HashSecret).Hash("acme", "session", "s-1")))
	if want := "e0b63a808978c4f1f36bd6e034e73a67"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestHashDiffersByKeyTenantPurposeAndText(t *testing.T) {
	h, seen := NewHasher(Secret()), map[string]bool{}
	for i, hash := range []string{
		h.Hash("a", "input", "yes"), h.Hash("b", "input", "yes"), h.Hash("a", "session", "yes"), h.Hash("a", "input", "no"),
		h.Hash("", "inputa", "yes"), h.Hash("", "input", "ayes"), NewHasher(Secret()).Hash("a", "input", "yes"),
	} {
		if seen[hash] {
			t.Errorf("hash %d repeats an earlier one", i)
		}
		seen[hash] = true
	}
}

func TestHashDoesNotDependOnWhatWasHashedBefore(t *testing.T) {
	secret := Secret()
	shared := NewHasher(secret)
	var workers sync.WaitGroup
	for range 4 {
		workers.Go(func() {
			for i := range 600 { // more tenants than are cached
				tenant, text := fmt.Sprint(i%300), strings.Repeat("x", i%7*12_000)
				if shared.Hash(tenant, "input", text) != NewHasher(secret).Hash(tenant, "input", text) {
					t.Errorf("hash %d differs from a new Hasher's", i)
				}
			}
		})
	}
	workers.Wait()
}

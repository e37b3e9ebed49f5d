// Package keys derives, wraps and uses Weir's keys.
//
// The master key only wraps other keys, so rotating it rewrites keys and no data. Each session has a random key
// that seals its rows. One hash key, which outlives rotations, gives every keyed hash.
package keys

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"hash"
	"io"
	"sync"
)

// MinLength is the least length of a master key's text.
const MinLength = 32

// ErrWrongKey reports data that no configured key opens.
var ErrWrongKey = errors.New("WEIR_KEY is not the key that this data was sealed with; after a rotation, put the other one in WEIR_FALLBACK_KEY")

// A Key is an AES-256-GCM key.
type Key struct{ aead cipher.AEAD }

// NewKey returns a key for 32 bytes.
func NewKey(secret []byte) Key {
	block, err := aes.NewCipher(secret)
	if err != nil {
		panic(err) // only for a wrong length
	}
	aead, _ := cipher.NewGCMWithRandomNonce(block) // fails only for a cipher that is not AES
	return Key{aead}
}

// Overhead is how much longer Seal makes a text: a nonce and a tag.
const Overhead = 12 + 16

// Seal appends plain, encrypted and bound to a label that says where it belongs.
func (k Key) Seal(dst, plain, label []byte) []byte { return k.aead.Seal(dst, nil, plain, label) }

// Open reverses Seal.
func (k Key) Open(sealed, label []byte) ([]byte, error) { return k.aead.Open(nil, nil, sealed, label) }

// Secret returns 32 random bytes.
func Secret() []byte {
	secret := make([]byte, 32)
	_, _ = rand.Read(secret) // documented never to fail
	return secret
}

// A Ring is the master key, which wraps, and any others that may still unwrap.
type Ring struct {
	keys []Key
	// HashSecret is the hash key for a database that has none yet. It follows from the master key, so that scan
	// gives the same hashes as a stream under the same key.
	HashSecret []byte
}

func derive(secret []byte, label string) []byte {
	mac := hmac.New(sha256.New, secret)
	_, _ = io.WriteString(mac, label)
	return mac.Sum(nil)
}

// NewRing returns the ring for a master key and a fallback, which may be "".
func NewRing(master, fallback string) *Ring {
	r := &Ring{HashSecret: derive([]byte(master), "weir hash key")}
	for _, text := range []string{master, fallback} {
		if text != "" {
			r.keys = append(r.keys, NewKey(derive([]byte(text), "weir wrapping key")))
		}
	}
	return r
}

// Wrap seals a secret under the master key.
func (r *Ring) Wrap(secret, label []byte) []byte { return r.keys[0].Seal(nil, secret, label) }

// Unwrap opens a wrapped secret, and reports whether it was under the master key and not the fallback.
func (r *Ring) Unwrap(wrapped, label []byte) (secret []byte, current bool, err error) {
	for i, key := range r.keys {
		if secret, err := key.Open(wrapped, label); err == nil {
			return secret, i == 0, nil
		}
	}
	return nil, false, ErrWrongKey
}

// A Hasher makes keyed hashes. It is safe for concurrent use.
type Hasher struct {
	secret []byte
	macs   sync.Pool
}

type macs struct {
	byLabel map[[2]string]hash.Hash
	buffer  []byte
}

// NewHasher returns a Hasher for a hash key.
func NewHasher(secret []byte) *Hasher {
	return &Hasher{secret, sync.Pool{New: func() any { return &macs{byLabel: map[[2]string]hash.Hash{}} }}}
}

// Hash returns the first 16 bytes of the HMAC-SHA-256 of text, under a key for this tenant and purpose alone.
func (h *Hasher) Hash(tenant, purpose, text string) string {
	const cached, kept = 256, 64 << 10
	m := h.macs.Get().(*macs)
	defer h.macs.Put(m)
	mac := m.byLabel[[2]string{tenant, purpose}]
	if mac == nil {
		if len(m.byLabel) == cached {
			clear(m.byLabel)
		}
		label := purpose + "\x00" + tenant
		mac = hmac.New(sha256.New, derive(h.secret, label))
		m.byLabel[[2]string{label[len(purpose)+1:], purpose}] = mac
	}
	if cap(m.buffer) > kept {
		m.buffer = nil
	}
	mac.Reset()
	m.buffer = append(m.buffer[:0], text...)
	mac.Write(m.buffer)
	m.buffer = mac.Sum(m.buffer[:0])
	return string(m.buffer[:16])
}

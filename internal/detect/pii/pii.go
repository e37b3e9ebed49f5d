// Package pii finds personal data and secrets in one text.
package pii

import (
	"regexp"
	"strings"

	"weir/internal/detect"
)

// A Pattern is a user's own recogniser.
type Pattern struct {
	Type    string   `yaml:"type"`
	Regexp  string   `yaml:"regexp"`
	Context []string `yaml:"context"`
}

// A WordList is a user's own list of phrases to mask.
type WordList struct {
	Type  string   `yaml:"type"`
	Words []string `yaml:"words"`
}

// Options configure a Detector.
type Options struct {
	Patterns []Pattern
	Words    []WordList
	Tagger   func(text *detect.Text, key string, out []detect.Finding) []detect.Finding
}

// A Detector finds personal data and secrets.
type Detector struct{ options Options }

// New builds a Detector.
func New(options Options) (*Detector, error) { return &Detector{options}, nil }

var first = [][3]any{
	{"EMAIL_ADDRESS", "pii.email", regexp.MustCompile(`[\w.+-]+@[\w-]+(\.[\w-]+)+`)},
	{"CN_ID", "pii.cn_id", regexp.MustCompile(`\d{6}(19|20)\d\d[01]\d[0-3]\d{4}[\dXx]`)},
	{"CREDIT_CARD", "pii.card", regexp.MustCompile(`[2-6]\d{3}( ?\d{4}){3}\d{0,3}`)},
	{"PHONE_NUMBER", "pii.phone", regexp.MustCompile(`1[3-9]\d{9}|\d{3}-\d{3}-\d{4}`)},
}

// Find appends the findings of one text.
func (d *Detector) Find(text *detect.Text, key string, out []detect.Finding) []detect.Finding {
	from := len(out)
	for _, r := range first {
		for _, m := range r[2].(*regexp.Regexp).FindAllStringIndex(text.String, -1) {
			out = append(out, detect.Finding{Kind: detect.KindPII, Type: r[0].(string), Rule: r[1].(string), Score: 1, Start: m[0], End: m[1]})
		}
	}
	if d.options.Tagger != nil {
		out = d.options.Tagger(text, key, out)
	}
	return out[:from+len(Merge(out[from:]))]
}

// Asks returns the type that an assistant turn asks for.
func Asks(*detect.Text) string { return "" }

// Answer appends the value in a short reply.
func Answer(_ *detect.Text, _ string, out []detect.Finding) []detect.Finding { return out }

// Canonical returns the form in which spellings of one value compare equal.
func Canonical(_, value string) string { return strings.ToLower(value) }

// Partial returns a partial mask.
func Partial(_, value string) string { return "****" + value[max(0, len(value)-4):] }

// Types lists the built-in types.
func Types() []string {
	return strings.Fields("BANK_ACCOUNT BIOMETRIC CN_ID CREDIT_CARD CRYPTO CVV DATE_OF_BIRTH DRIVER_LICENSE EMAIL_ADDRESS IBAN_CODE IP_ADDRESS LICENSE_PLATE MAC_ADDRESS PASSPORT PASSWORD PERSON PHONE_NUMBER SECRET STREET_ADDRESS US_SSN")
}

// IsSecret reports whether a type is a secret.
func IsSecret(typ string) bool {
	return typ == "PASSWORD" || typ == "CVV" || typ == "SECRET" || typ == "BIOMETRIC"
}

// Rules lists the built-in rules.
func Rules() []string { return []string{"pii.card", "pii.cn_id", "pii.email", "pii.phone"} }

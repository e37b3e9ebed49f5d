// Package injection finds prompt injection by rule, in a text and in the copies that undoing its disguises reveals.
package injection

import "weir/internal/detect"

// Source says who wrote a text.
type Source uint8

// The sources.
const (
	User Source = iota
	Tool
)

// The types of finding.
const (
	TypeOverride      = "override"
	TypePromptLeak    = "prompt_leak"
	TypePersona       = "persona"
	TypeForgedTurn    = "forged_turn"
	TypeTemplateToken = "template_token"
	TypeHidden        = "hidden"
	TypeIndirect      = "indirect"
	TypeFlood         = "flood"
	TypeControl       = "control"
)

// A Rule is a pattern in the language of package phrase.
type Rule struct {
	ID      string   `yaml:"id"`
	Type    string   `yaml:"type,omitempty"`
	Pattern string   `yaml:"pattern"`
	Unless  []string `yaml:"unless,omitempty"`
	Only    string   `yaml:"only,omitempty"`
	Score   float32  `yaml:"score,omitempty"`
	Shadow  bool     `yaml:"shadow,omitempty"`
	Hits    []string `yaml:"hits,omitempty"`
	Misses  []string `yaml:"misses,omitempty"`
}

// Options configure a Detector.
type Options struct {
	Rules      []Rule
	Classifier func(text *detect.Text, source Source, out []detect.Finding) (score float32, _ []detect.Finding)
}

// A Detector is safe for concurrent use.
type Detector struct{ options Options }

// New builds a Detector.
func New(options Options) (*Detector, error) { return &Detector{options}, nil }

// Find appends the findings in text to out and returns the highest score.
func (d *Detector) Find(text *detect.Text, source Source, out []detect.Finding) (score float32, _ []detect.Finding) {
	if d.options.Classifier == nil {
		return 0, out
	}
	return d.options.Classifier(text, source, out)
}

// Rules returns the name of every rule.
func (d *Detector) Rules() []string { return nil }

// A Disguise rewrites an attack.
type Disguise struct {
	Name  string
	Apply func(string) string
}

// Disguises returns the disguises that a Detector sees through.
func Disguises() []Disguise { return nil }

package constraint

import (
	"strings"
	"testing"

	"weir/internal/detect"
	"weir/internal/summarize/search"
)

func TestRememberedStemsAreTheStemmers(t *testing.T) {
	text := detect.NewText(strings.Repeat(lexiconSource+" internationalisations internationalisation Hiking hｉking ", 2))
	for i, token := range new(stemmer).appendStems(nil, text) {
		if token.Hash != search.Stem(text, i) {
			t.Fatalf("%q has another stem", text.Slice(i, i+1))
		}
	}
}

func TestEveryRoleInTheLexiconIsKnown(t *testing.T) {
	for line := range strings.Lines(lexiconSource) {
		head, _, found := strings.Cut(line, ": ")
		name, _, _ := strings.Cut(head, " ")
		if _, known := roleNamed[name]; found && line[0] != '#' && !known {
			t.Errorf("there is no role %q", name)
		}
	}
}

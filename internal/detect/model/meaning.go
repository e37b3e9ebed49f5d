package model

import (
	"math"

	"weir/internal/detect"
	"weir/internal/detect/nn"
)

// A Meaning is what a text is about, in either language: a unit vector, or zeros when no word is known.
type Meaning [MeaningWidth]float32

// MeaningOf averages the vectors of a text's words, with little weight on the common ones.
func MeaningOf(tokens []detect.Token) (m Meaning) {
	const longest = 400 // tokens; an average of more says nothing
	for i := 0; i < min(len(tokens), longest); {
		word, _, length := wordAt(tokens, i)
		if meaning := word.meaning(); meaning != "" {
			nn.AddBytes(m[:], meaning, word.rarity(tokens[i].Kind, length))
		}
		i += length
	}
	if size := m.Dot(&m); size > 0 {
		for i, scale := 0, float32(1/math.Sqrt(float64(size))); i < len(m); i++ {
			m[i] *= scale
		}
	}
	return m
}

// rarity weighs a word from 0 to 1 by how little it is used.
func (e entry) rarity(kind detect.Kind, length int) float32 {
	switch {
	case kind == detect.Word: // rows start with the spoken words, commonest first
		return float32(e.row()) / float32(e.row()+400)
	case length == 1:
		return 0.2
	}
	return [...]float32{1, 0.9, 0.5}[(e.class()-2048)%3] // as build.py's chinese_class packs them
}

// Dot returns how alike two meanings are, from -1 to 1.
func (m *Meaning) Dot(other *Meaning) float32 {
	var a, b, c, d float32
	for i := 0; i < len(m); i += 4 {
		a, b, c, d = a+m[i]*other[i], b+m[i+1]*other[i+1], c+m[i+2]*other[i+2], d+m[i+3]*other[i+3]
	}
	return a + b + c + d
}

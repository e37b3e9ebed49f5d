// Package model holds the built-in models: the tagger for names and street addresses, and the classifiers for
// injection, abuse and constraints. They are embedded, need no download, and are trained by cmd/lab on exactly the
// features that are computed here.
package model

import (
	_ "embed"
	"encoding/binary"

	"weir/internal/detect"
	"weir/internal/detect/nn"
)

// lexicon is what pretrained models and word lists know of English and Chinese words, written by
// cmd/lab/lexicon/build.py. After a header come a hash table of entries, a vector of meaning for each of the first
// rows, and a vector for the tagger for every row.
//
//go:embed weights/lexicon.bin
var lexicon string

const (
	headerBytes = 64
	slotCount   = 1 << 18
	// MeaningWidth is the size of a vector of meaning.
	MeaningWidth = 2 * nn.Block
	meaningsAt   = headerBytes + 8*slotCount
)

var (
	meaningRows = int(binary.LittleEndian.Uint32([]byte(lexicon[:4])))
	nameRows    = int(binary.LittleEndian.Uint32([]byte(lexicon[4:8])))
)

// An entry is 18 bits of a word's row and 14 of its class. It is zero for an unknown word.
type entry uint32

const (
	continues  entry = 1 << 13 // a longer Chinese word starts with these two characters
	prefixOnly entry = 1 << 12 // and they are no word themselves
)

// slot returns a place of the hash table: the upper half of a word's hash, then its entry.
func slot(at uint64) uint64 {
	return binary.LittleEndian.Uint64([]byte(lexicon[headerBytes+at%slotCount*8:][:8]))
}

func find(hash uint64) entry {
	for at := hash; ; at++ {
		if s := slot(at); s == 0 || s>>32 == hash>>32 {
			return entry(s)
		}
	}
}

// class groups words that the lists say the same of: how common, and whether a name, a place or a street word.
func (e entry) class() uint64 { return uint64(e & (prefixOnly - 1)) }

func (e entry) row() int { return int(e >> 14) }

func (e entry) meaning() string {
	if e == 0 || e.row() >= meaningRows {
		return ""
	}
	return lexicon[meaningsAt+e.row()*MeaningWidth:][:MeaningWidth]
}

func (e entry) name() string {
	if e == 0 || e.row() >= nameRows {
		return ""
	}
	return lexicon[meaningsAt+meaningRows*MeaningWidth+e.row()*nn.Block:][:nn.Block]
}

// wordAt returns the word that starts at tokens[i], its hash and how many tokens it has: one, or for Chinese the
// longest word of up to four characters.
func wordAt(tokens []detect.Token, i int) (e entry, hash uint64, length int) {
	hash = detect.Mix(0, tokens[i].Hash)
	switch tokens[i].Kind {
	case detect.Word:
		return find(hash), hash, 1
	case detect.Han:
		longer := hash
		for n := 2; n <= 4 && i+n <= len(tokens) && tokens[i+n-1].Kind == detect.Han; n++ {
			longer = detect.Mix(longer, tokens[i+n-1].Hash)
			found := find(longer)
			if found != 0 && found&prefixOnly == 0 {
				e, hash, length = found, longer, n
			}
			if n == 2 && found&continues == 0 {
				break
			}
		}
		if length == 0 {
			return find(hash), hash, 1
		}
		return e, hash, length
	}
	return 0, hash, 1
}

// Ordinary reports whether a token is an everyday English word, whatever else it may be, as "will" and "may" are.
func Ordinary(token detect.Token) bool {
	class := find(detect.Mix(0, token.Hash)).class()
	if token.Kind != detect.Word || class == 0 {
		return false
	}
	personal, common := (class-1)%4, (class-1)/16%4 // as build.py's english_class packs them
	return common == 3 || common >= 1 && personal < 2
}

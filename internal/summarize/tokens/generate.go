//go:build ignore

// Generate writes the vocabulary files from github.com/tiktoken-go/tokenizer,
// which carries the vocabularies of OpenAI's tiktoken (both MIT licensed).
//
// A file lists the tokens by rank. The first 256 are one byte each. Every later
// one is the two ranks it is merged from, left<<18 | right, in five
// little-endian bytes.
package main

import (
	"encoding/binary"
	"fmt"
	"log"
	"os"
	"slices"

	"github.com/tiktoken-go/tokenizer/codec"
)

func main() {
	if err := write("o200k.bin", codec.NewO200kBase(), 199998); err != nil {
		log.Fatal(err)
	}
	if err := write("cl100k.bin", codec.NewCl100kBase(), 100256); err != nil {
		log.Fatal(err)
	}
}

func write(name string, source *codec.Codec, tokens uint) error {
	var file []byte
	ranks := map[string]uint{}
	for rank := range tokens {
		token, err := source.Decode([]uint{rank})
		if err != nil {
			return fmt.Errorf("write %s: %w", name, err)
		}
		// The search in bpe.go is exact only for vocabularies that pass this.
		switch parts := merge(token, ranks); {
		case rank < 256 && len(token) == 1:
			file = append(file, token...)
		case rank >= 256 && len(parts) == 2 && len(token) <= 128:
			packed := uint64(ranks[parts[0]])<<18 | uint64(ranks[parts[1]])
			file = append(file, binary.LittleEndian.AppendUint64(nil, packed)[:5]...)
		default:
			return fmt.Errorf("write %s: token %d is too long or not a merge of two earlier ones", name, rank)
		}
		ranks[token] = rank
	}
	return os.WriteFile(name, file, 0o644)
}

// merge is byte-pair encoding by its definition.
func merge(s string, ranks map[string]uint) []string {
	var parts []string
	for i := range len(s) {
		parts = append(parts, s[i:i+1])
	}
	for {
		at, lowest := -1, ^uint(0)
		for i := range len(parts) - 1 {
			if rank, ok := ranks[parts[i]+parts[i+1]]; ok && rank < lowest {
				at, lowest = i, rank
			}
		}
		if at < 0 {
			return parts
		}
		parts = slices.Replace(parts, at, at+2, parts[at]+parts[at+1])
	}
}

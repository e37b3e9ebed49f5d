// Package nn is the small convolutional network behind every built-in model. A Net is trained and saved, and its file
// opens as a Frozen, which serves. Their kernels have vector forms and a portable fallback. What the inputs mean is
// package model's business, and training cmd/lab's.
package nn

import (
	"math"
	"slices"
)

// Block is the number of columns that a kernel takes at once. Every width is a multiple of it.
const Block = 32

// Features is the most table rows that an item adds up.
const Features = 5

// An Item is one position of a sequence: a word, or a Chinese character.
type Item struct {
	// Vectors are two runs of Block signed bytes from the lexicon, either of which may be "".
	Vectors [2]string
	// Rows are hashes, each of which picks a row of the table. Zero picks none.
	Rows [Features]uint32
	// Word is the place of Vectors, from 1, in the list that a Frozen keeps. Zero stands for no vectors.
	Word uint32
}

// vectorUnit is the size of a 1 in Vectors.
const vectorUnit = 1.0 / 64

// Resize returns a buffer of a length, with whatever it held.
func Resize[T any](buffer []T, length int) []T { return slices.Grow(buffer[:0], length)[:length] }

// Sigmoid turns a logit into a chance.
func Sigmoid(logit float32) float32 { return float32(1 / (1 + math.Exp(-float64(logit)))) }

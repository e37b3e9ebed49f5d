package detect

import (
	"iter"
	"sort"
)

// MaxDecodeDepth is how many encodings, one inside another, a detector looks through.
const MaxDecodeDepth = 3

// A View is a decoded copy of a text, or of a part of it, that knows where its bytes came from.
type View struct {
	Text string
	// Encoding is "escapes", "base64" or "hex".
	Encoding string
	// swaps lists, in order, the stretches that differ from the source. Bytes between them were copied.
	swaps []swap
}

type swap struct{ start, end, sourceStart, sourceEnd int }

// Source returns the span of the source that gave Text[start:end]. An escape or a blob is never split.
func (v *View) Source(start, end int) (int, int) {
	if i := sort.Search(len(v.swaps), func(i int) bool { return v.swaps[i].start > start }) - 1; i >= 0 {
		if s := v.swaps[i]; start < s.end {
			start = s.sourceStart
		} else {
			start += s.sourceEnd - s.end
		}
	}
	if i := sort.Search(len(v.swaps), func(i int) bool { return v.swaps[i].start >= end }) - 1; i >= 0 {
		end = v.swaps[i].sourceEnd + max(0, end-v.swaps[i].end)
	}
	return start, end
}

// Views yields what one round of decoding reveals in s: s with its escapes resolved (URL, HTML entity, backslash
// and Unicode tag characters), then each Base64 or hex blob that holds text. Ordinary prose yields nothing.
// Views are shorter than their source, so decoding each again up to MaxDecodeDepth takes linear time.
func Views(s string) iter.Seq[*View] { return (&View{Text: s}).Views() }

// Views yields the Views of v.Text, but for the blobs that its source held as they are: those have been seen.
func (v *View) Views() iter.Seq[*View] {
	return func(yield func(*View) bool) {
		s := v.Text
		if view := unescape(s); view != nil && !yield(view) {
			return
		}
		for start, end := nextBlob(s, 0); start < end; start, end = nextBlob(s, end) {
			if v.Encoding == "escapes" && v.copied(start, end) {
				continue
			}
			if view := decodeBlob(s, start, end); view != nil && !yield(view) {
				return
			}
		}
	}
}

// copied reports whether a blob, and what decides where it starts and ends, are as they were in the source.
func (v *View) copied(start, end int) bool {
	const margin = 4                          // a hex pair and its spaces
	if start > 0 && v.Text[start-1] == '\n' { // the whole line before decides whether the two are one blob
		return false
	}
	next := sort.Search(len(v.swaps), func(i int) bool { return v.swaps[i].end > start-margin })
	return next == len(v.swaps) || v.swaps[next].start >= end+margin
}

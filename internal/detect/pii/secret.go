package pii

import "strings"

// readSecret reads a key or token of no known vendor. After a loose cue such as "key" it must look random.
func readSecret(s *scan, i int) (start, end int) {
	if !s.cue.tight && !s.cue.linked {
		return 0, 0
	}
	c := s.chunkAt(i)
	if len(c.text) < 6 || s.isCode(c, i) || strings.Contains(c.text, " ") {
		return 0, 0
	}
	numerals, alphabetic := digitChars.count(c.text), letterChars.count(c.text)
	mixed := numerals > 0 && alphabetic > 0
	var accepted bool
	if s.cue.senses[0].strength == strong && s.cue.tight {
		accepted = len(c.text) >= 8 && (numerals > 0 || s.cue.assigned && (c.quoted || s.isMark(i-1, "=") || len(c.text) >= 20)) ||
			mixed && s.cue.linked
	} else {
		accepted = mixed && len(c.text) >= 16 && !isUUID(c.text) && !strings.ContainsAny(c.text, ":@") && !isPath(c.text)
	}
	if !accepted {
		return 0, 0
	}
	return s.finishChunk(c)
}

func isUUID(s string) bool {
	return len(s) == 36 && strings.Count(s, "-") == 4 && hexChars.count(s) == 32
}

// isPath reports whether s is a file's name, as the "key" of an object store is.
func isPath(s string) bool {
	dot := strings.LastIndexByte(s, '.')
	return dot >= 0 && len(s)-dot <= 8 || s[0] == '/'
}

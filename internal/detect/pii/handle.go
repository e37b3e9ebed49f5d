package pii

// readHandle reads a WeChat ID: a letter, then 5 to 19 letters, digits, dashes and underscores.
func readHandle(s *scan, i int) (start, end int) {
	const shortest, longest = 6, 28 // the IDs that WeChat assigns, "wxid_…", are longer than those that people choose
	c := s.chunkAt(i)
	if !s.cue.tight || len(c.text) < shortest || len(c.text) > longest || !letterChars[c.text[0]] || !keyChars.all(c.text) {
		return 0, 0
	}
	if letterChars.all(c.text) && (s.cue.strength < strong || isPredicate(c.text) || s.isFiller(i)) {
		return 0, 0
	}
	return s.finishChunk(c)
}

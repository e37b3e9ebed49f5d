package injection

// A bloom is a set of hashes that may over-report, small enough to stay in the processor's cache.
type bloom []uint64

func (b bloom) place(hash uint64) (word *uint64, bits uint64) {
	hash *= 0x9E3779B97F4A7C15
	return &b[hash>>32*uint64(len(b))>>32], 1<<(hash>>46&63) | 1<<(hash>>40&63) | 1<<(hash>>34&63)
}

func (b bloom) add(hash uint64) {
	word, bits := b.place(hash)
	*word |= bits
}

func (b bloom) has(hash uint64) bool {
	word, bits := b.place(hash)
	return *word&bits == bits
}

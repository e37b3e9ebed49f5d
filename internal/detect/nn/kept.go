package nn

import (
	"strings"
	"sync"
	"sync/atomic"
)

// kept holds the projections of a list of vectors, by Item.Word. They are computed a page at a time, when first
// needed, so that neither start-up nor resident memory pays for words that never occur.
type kept struct {
	vectors     string
	projections []int16
	ready       []atomic.Bool // by page
	filling     sync.Mutex
}

const pageRows = 32

// Keep makes f project each of a list of vectors only once. Items must then name theirs by Word. Call it before any
// other use of f.
func (f *Frozen) Keep(vectors string) *Frozen {
	f.table = strings.Clone(f.table) // a net that reads every word is worth a copy whose rows lie within cache lines
	pages := len(vectors)/(2*Block)/pageRows + 1
	f.kept = &kept{vectors: vectors, projections: make([]int16, pages*pageRows*f.project.width), ready: make([]atomic.Bool, pages)}
	return f
}

func (f *Frozen) projectPage(w *Work, page int) {
	k, size := f.kept, pageRows*f.project.width
	k.filling.Lock()
	defer k.filling.Unlock()
	if k.ready[page].Load() {
		return
	}
	var items [pageRows]Item
	for i := range items {
		if end := (page*pageRows + i) * 2 * Block; 0 < end && end <= len(k.vectors) {
			items[i].Vectors = [2]string{k.vectors[end-2*Block : end-Block], k.vectors[end-Block : end]}
		}
	}
	f.projectItems(w, k.projections[page*size:][:size], items[:])
	k.ready[page].Store(true)
}

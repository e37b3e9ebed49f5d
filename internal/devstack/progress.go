package devstack

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
)

// progress tells the user what a first start is waiting for. A failure to write
// is no reason to fail the start, so errors are dropped.
type progress struct {
	mu  sync.Mutex // held from begin to end: two bars cannot share a line
	out io.Writer
}

func (p *progress) say(line string) { p.begin(line).end() }

type bar struct {
	progress *progress
	drawn    *progressbar.ProgressBar
}

func (p *progress) begin(title string) *bar {
	p.mu.Lock()
	if p.out != nil {
		_, _ = fmt.Fprintln(p.out, title)
	}
	return &bar{progress: p}
}

// expect starts drawing, for a total of size bytes, or -1 if that is unknown.
func (b *bar) expect(size int64) {
	out := b.progress.out
	if out == nil || size == 0 {
		return
	}
	redraw := 5 * time.Second // a log keeps every frame
	if file, ok := out.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 {
			redraw = 100 * time.Millisecond
		}
	}
	b.drawn = progressbar.NewOptions64(size, progressbar.OptionSetWriter(out), progressbar.OptionShowBytes(true),
		progressbar.OptionShowCount(), progressbar.OptionSetWidth(30), progressbar.OptionThrottle(redraw),
		progressbar.OptionSetSpinnerChangeInterval(0))
}

func (b *bar) add(n int) {
	if b.drawn != nil {
		_ = b.drawn.Add(n)
	}
}

func (b *bar) end() {
	if b.drawn != nil {
		_, _ = fmt.Fprintln(b.progress.out)
	}
	b.progress.mu.Unlock()
}

//go:build tools

package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

// startChromium returns the context of a browser that ends with the test. chromedp turns its sandbox off only for root.
func startChromium(t *testing.T) context.Context {
	t.Helper()
	path, err := exec.LookPath("chromium")
	check(t, err)
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("font-render-hinting", "none"))
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	browser, _ := chromedp.NewContext(allocator)
	check(t, chromedp.Do(browser))
	t.Cleanup(func() { _ = chromedp.Cancel(browser) }) // stop kills one that will not close
	return browser
}

// A tab has its own storage. Its test fails if it opens a dialog, logs a warning or asks another origin for anything.
type tab struct {
	t      *testing.T
	ctx    context.Context
	origin string
	// requests has the address of each, a line each.
	requests, faults output
	// expected are parts of the errors that the test provokes.
	expected []string
}

func openTab(t *testing.T, browser context.Context, origin string) *tab {
	t.Helper()
	b := &tab{t: t, origin: origin}
	ctx, closeTab := chromedp.NewContext(browser, chromedp.WithNewBrowserContext(), chromedp.WithListener(func(event any) {
		switch event := event.(type) {
		case *network.EventRequestWillBeSent:
			if _, _ = fmt.Fprintln(&b.requests, event.Request.URL); !strings.HasPrefix(event.Request.URL, origin+"/") {
				_, _ = fmt.Fprintln(&b.faults, "a request for", event.Request.URL)
			}
		case *page.EventJavascriptDialogOpening:
			_, _ = fmt.Fprintln(&b.faults, "a dialog:", event.Message)
		}
	}))
	b.ctx = ctx
	messages := chromedp.Console(ctx)
	go func() {
		for m, err := range messages {
			if err == nil && m.Type != "debug" {
				_, _ = fmt.Fprintln(&b.faults, m.Type, m.Text, m.URL, m.Line+1)
			}
		}
	}()
	t.Cleanup(func() {
		defer closeTab()
		if t.Failed() {
			t.Logf("the browser reports:\n%s\nthe page reads:\n%.3000s", &b.faults, b.text("body"))
			b.screenshot("failed")
			return
		}
		for _, part := range b.expected { // which also shows that the log is heard
			eventually(t, "the browser to report "+part, func() bool { return strings.Contains(b.faults.String(), part) })
		}
		contains(t, "the requests", b.requests.String(), origin+"/console/main.js")
		for fault := range strings.Lines(b.faults.String()) {
			if !slices.ContainsFunc(b.expected, func(part string) bool { return strings.Contains(fault, part) }) {
				t.Errorf("the browser reports: %s", fault)
			}
		}
	})
	b.do(chromedp.EmulateViewport(1360, 900))
	return b
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	inTab(b, chromedp.Steps(steps...))
}

func inTab[T any](b *tab, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, action)
	check(b.t, err)
	return value
}

// eval returns the value of an expression, as text.
func (b *tab) eval(expression string) string {
	b.t.Helper()
	return inTab(b, chromedp.Evaluate[string]("String("+expression+")"))
}

// text returns that of each element which a selector finds, a line each.
func (b *tab) text(selector string) string {
	b.t.Helper()
	return b.eval(`[...document.querySelectorAll(` + encode(selector) + `)].map(e => e.innerText ?? e.textContent).join("\n")`)
}

func (b *tab) count(selector string) string {
	b.t.Helper()
	return b.eval(`document.querySelectorAll(` + encode(selector) + `).length`)
}

func (b *tab) until(what, expression string) {
	b.t.Helper()
	eventually(b.t, what, func() bool { return b.eval("Boolean("+expression+")") == "true" })
}

// see waits until the elements that a selector finds show each of the texts.
func (b *tab) see(selector string, texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		b.until(fmt.Sprintf("%s to show %q", selector, text), showing(selector, text))
	}
}

func showing(selector, text string) string {
	return `[...document.querySelectorAll(` + encode(selector) + `)].find(e => (e.innerText ?? e.textContent).includes(` + encode(text) + `))`
}

// click presses the mouse on the first element that a selector finds and that shows a text.
func (b *tab) click(selector, text string) {
	b.t.Helper()
	b.see(selector, text)
	b.do(chromedp.MouseClickXY(b.middle(showing(selector, text))))
}

func (b *tab) middle(element string) (x, y float64) {
	b.t.Helper()
	at := inTab(b, chromedp.Evaluate[[2]float64](`(e => {
		e.scrollIntoView({block: "nearest"});
		const box = e.getClientRects()[0];
		return [box.x + box.width / 2, box.y + box.height / 2];
	})(`+element+`)`))
	return at[0], at[1]
}

// enter puts a text in a field, as pasting over it would.
func (b *tab) enter(name, text string) {
	b.t.Helper()
	field := `document.querySelector("[name=` + name + `]")`
	b.until("the field "+name, field)
	b.eval(field + ".focus() ?? " + field + ".select()")
	_, err := chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: text})
	check(b.t, err)
}

func (b *tab) press(keys string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys))
}

// visit loads the page afresh at a fragment.
func (b *tab) visit(fragment string) {
	b.t.Helper()
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(b.origin+"/"+fragment))
}

// screenshot writes one to the folder that WEIR_TEST_SCREENSHOTS names, if any.
func (b *tab) screenshot(name string) {
	b.t.Helper()
	if dir := os.Getenv("WEIR_TEST_SCREENSHOTS"); dir != "" {
		check(b.t, os.MkdirAll(dir, 0o750))
		writeFile(b.t, dir, filepath.Base(b.t.Name())+"-"+name+".png", string(inTab(b, chromedp.CaptureScreenshot())))
	}
}

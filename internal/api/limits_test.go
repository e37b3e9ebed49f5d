package api

import (
	"bytes"
	"errors"
	"io"
	"testing"
)

func TestATokensBodiesTogetherAreBounded(t *testing.T) {
	c, body := &caller{Token: Token{Limits: Defaults().Limits}}, make([]byte, 8<<20)
	read := func() (*heldBody, error) {
		held := &heldBody{ReadCloser: io.NopCloser(bytes.NewReader(body)), caller: c}
		_, err := io.Copy(io.Discard, held)
		return held, err
	}
	var last *heldBody
	for n := range 16 {
		var err error
		if last, err = read(); err != nil {
			t.Fatalf("body %d: %v", n, err)
		}
	}
	refused, err := read()
	if !errors.Is(err, errBusy) {
		t.Fatalf("one more gave %v", err)
	}
	refused.release()
	last.release()
	if _, err := read(); err != nil {
		t.Fatalf("after one was released: %v", err)
	}
}

func TestAStreamCountsForItsLongestLine(t *testing.T) {
	c := &caller{Token: Token{Limits: Defaults().Limits}}
	body := &heldBody{ReadCloser: io.NopCloser(bytes.NewReader(make([]byte, 1000))), caller: c}
	for _, line := range []int64{100, 300, 200} {
		body.reuse()
		if _, err := io.CopyN(io.Discard, body, line); err != nil {
			t.Fatal(err)
		}
	}
	held := c.bytes.Load()
	if body.release(); held != 300 || c.bytes.Load() != 0 {
		t.Errorf("it held %d bytes, and left %d", held, c.bytes.Load())
	}
}

package llm

import (
	"context"
	"fmt"
	"sync"
	"unicode/utf8"
)

const (
	// A piece and its answer should fit a context of 8,192 tokens, because some servers drop the excess silently.
	pieceBytes = 6000
	// Anything up to this long is whole in some piece, wherever the cuts fall.
	overlapBytes = 400
	maxPieces    = 32
)

var errTooLong = fmt.Errorf("the text needs more than %d requests", maxPieces)

// split cuts text into overlapping pieces, between characters.
func split(text string) ([]string, error) {
	var pieces []string
	for len(text) > pieceBytes {
		if len(pieces) == maxPieces-1 {
			return nil, errTooLong
		}
		end := characterStart(text, pieceBytes)
		pieces = append(pieces, text[:end])
		text = text[characterStart(text, end-overlapBytes):]
	}
	if text != "" {
		pieces = append(pieces, text)
	}
	return pieces, nil
}

func characterStart(text string, i int) int {
	for back := range utf8.UTFMax {
		if utf8.RuneStart(text[i-back]) {
			return i - back
		}
	}
	return i
}

// checkPieces asks about every piece of a text under one deadline, and returns all the answers in order, or an error.
func checkPieces[T any](ctx context.Context, c *Client, p prompt, read func(answer string) (T, error)) ([]T, error) {
	pieces, err := split(p.text)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, c.options.Timeout, errTimeout)
	defer cancel()
	var (
		answers = make([]T, len(pieces))
		// A quarter of the slots, so that one long text does not hold up other sessions.
		workers = min(len(pieces), max(1, c.options.Concurrency/4))
		running sync.WaitGroup
		once    sync.Once
		failure error
	)
	for first := range workers {
		running.Go(func() {
			for i := first; i < len(pieces); i += workers {
				part := p
				part.text = pieces[i]
				answer, err := ask(ctx, c, &c.checks, part, read)
				if err != nil {
					once.Do(func() { failure = err })
					cancel()
					return
				}
				answers[i] = answer
			}
		})
	}
	running.Wait()
	if failure != nil {
		return nil, failure
	}
	return answers, nil
}

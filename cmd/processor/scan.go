package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"time"

	"weir/internal/config"
	"weir/internal/engine"
	"weir/internal/event"
	"weir/internal/jsontree"
	"weir/internal/keys"
	"weir/internal/llm"
	"weir/internal/pipeline"
	"weir/internal/session"
	"weir/internal/summarize"
)

// A source is where scan and send get their events.
type source struct {
	File string  `arg:"" optional:"" help:"JSON Lines of events or conversations (default: standard input)."`
	Text *string `help:"One user message, in place of a file."`
}

func (s source) open(sessionID string) (io.ReadCloser, error) {
	switch {
	case s.Text != nil && s.File != "":
		return nil, errors.New("give a file or --text, not both")
	case s.Text != nil:
		line := `{"session_id":` + jsontree.Quote(sessionID) + "," + event.Compose(event.User, *s.Text)[1:]
		return io.NopCloser(bytes.NewBufferString(line)), nil
	case s.File == "" || s.File == "-":
		return os.Stdin, nil
	}
	return os.Open(s.File)
}

type scanCommand struct {
	source
	Budget    *int   `help:"Token budget of every context, whatever its profile and tier." placeholder:"N"`
	Knowledge string `help:"A folder of documents that every context may draw on." type:"existingdir" placeholder:"DIR"`
}

func (s *scanCommand) Run(ctx context.Context, c *cli) error {
	dieOnSignal()
	if s.Budget != nil && (*s.Budget < pipeline.MinBudget || *s.Budget > pipeline.MaxBudget) {
		return fmt.Errorf("--budget is %d: use %d to %d", *s.Budget, pipeline.MinBudget, pipeline.MaxBudget)
	}
	useHugePages()
	setGCPercent(300)
	settings, err := c.load(s.adjust)
	if err != nil {
		return err
	}
	options := inMemory(settings)
	if s.Knowledge != "" {
		sources, passages, err := readKnowledge(s.Knowledge, settings.Pipeline, "", options.Hash)
		if err != nil {
			return err
		}
		knowledge := summarize.NewKnowledge(sources, passages)
		options.Knowledge = func(string, string) *summarize.Knowledge { return knowledge }
	}
	in, err := s.open("text")
	if err != nil {
		return err
	}
	defer func() { _ = in.Close() }()
	out := newPrinter()
	return scan(ctx, engine.New(options), in, func(batch *engine.Batch) error {
		for _, output := range batch.Outputs {
			out.record(output.Record)
		}
		return out.Flush()
	})
}

func (s *scanCommand) adjust(policy *pipeline.Options) {
	for name, profile := range policy.Profiles {
		if s.Budget != nil {
			profile.Context.Budget = *s.Budget
		}
		if s.Knowledge != "" {
			profile.Context.Knowledge = s.Knowledge
		}
		policy.Profiles[name] = profile
	}
	for name, tier := range policy.Tiers {
		if s.Budget != nil {
			tier.Budget = 0
			policy.Tiers[name] = tier
		}
	}
}

// inMemory returns the options of an engine that needs no server.
func inMemory(settings *config.Config) engine.Options {
	ring := keys.NewRing(cmp.Or(settings.Key, string(keys.Secret())), "")
	return engine.Options{
		Pipeline: settings.Pipeline, Hash: keys.NewHasher(ring.HashSecret).Hash, Advisor: advisor(settings),
		AdvisorFailed: func(err error) { fmt.Fprintln(os.Stderr, "the LLM gave no answer:", err) },
		Position:      func(raw engine.Raw) string { return `{"line":` + strconv.Itoa(raw.Line) + `}` },
	}
}

func advisor(settings *config.Config) engine.Advisor {
	if settings.LLM.URL == "" {
		return nil
	}
	return llm.New(settings.LLM)
}

// scan reads, processes and writes at the same time.
func scan(ctx context.Context, e *engine.Engine, in io.Reader, write func(*engine.Batch) error) error {
	const batchEvents, batchBytes = 2048, 4 << 20
	inputs, batches, written := make(chan []engine.Raw, 1), make(chan *engine.Batch, 1), make(chan error, 1)
	var readErr error
	go func() {
		defer close(inputs)
		var raws []engine.Raw
		size, offset := 0, int64(0)
		for line, err := range event.Lines(in) {
			if readErr = err; err != nil {
				break
			}
			raws = append(raws, engine.Raw{Value: line.Value, Line: line.Number, Position: session.Position{Offset: offset}})
			if offset, size = offset+1, size+len(line.Value); line.Last || len(raws) == batchEvents || size > batchBytes {
				inputs <- raws
				raws, size = make([]engine.Raw, 0, len(raws)), 0
			}
		}
		inputs <- raws
	}()
	go func() {
		defer close(written)
		for batch := range batches {
			if err := write(batch); err != nil {
				written <- err
				return
			}
			batch.Release()
		}
	}()
	for raws := range inputs {
		now := time.Now()
		for i := range raws {
			raws[i].Published = now
		}
		batch, err := e.Process(ctx, raws)
		if err != nil {
			return err
		}
		select {
		case batches <- batch:
		case err := <-written:
			return err
		}
	}
	close(batches)
	return errors.Join(<-written, readErr)
}

package main

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"runtime/pprof"
	"slices"
	"time"

	"weir/internal/engine"
	"weir/internal/keys"
	"weir/internal/pipeline"
)

type speedCommand struct {
	Profile string `help:"Write a CPU profile here." placeholder:"FILE"`
	Lengths bool   `help:"Time one long session at three lengths, in place of the conversations."`
}

// Run times each stage on one core, with the stage timers that the audit rows use.
func (s *speedCommand) Run(c *cli) error {
	runtime.GOMAXPROCS(1)
	conversations := c.conversations("*")
	var chat []string
	if s.Lengths {
		chat = slices.Concat(c.conversations("sgd")...)
	}
	if s.Profile != "" {
		must(0, pprof.StartCPUProfile(must(os.Create(s.Profile))))
		defer pprof.StopCPUProfile()
	}
	if !s.Lengths {
		timeStages("conversations", conversations, 0)
		return nil
	}
	// The same last messages, after histories of each length.
	const timed = 200
	for _, length := range []int{100, 1000, 10_000} {
		var sessions [][]string
		for end := 12_000; end+timed < len(chat); end += 4000 {
			sessions = append(sessions, chat[end-length:end+timed])
		}
		timeStages(fmt.Sprint("after ", length), sessions, length)
	}
	return nil
}

// timeStages prints the mean time and record size of the messages after the first few of each conversation.
func timeStages(name string, conversations [][]string, skip int) {
	options := engine.Options{
		Pipeline: must(pipeline.New(pipeline.Defaults())), Hash: keys.NewHasher(keys.Secret()).Hash,
		Position: func(engine.Raw) string { return "{}" },
	}
	var timings pipeline.Timings
	var total time.Duration
	var events, size int
	for group := range slices.Chunk(conversations, 50) {
		e := engine.New(options)
		var raws [2][]engine.Raw
		for n, messages := range group {
			for i, message := range messages {
				timed := min(1, max(0, i+1-skip))
				raws[timed] = append(raws[timed], engine.Raw{Value: fmt.Appendf(nil, `{"session_id":"s%d","event_id":"%d",%s`, n, i, message[1:])})
			}
		}
		for piece := range slices.Chunk(raws[0], 1000) {
			must(e.Process(context.Background(), piece)).Release()
		}
		start := time.Now()
		batch := must(e.Process(context.Background(), raws[1]))
		total += time.Since(start)
		for _, output := range batch.Outputs {
			for i, timing := range output.Timings {
				timings[i] += timing
			}
			events, size = events+1, size+len(output.Record)
		}
		batch.Release()
	}
	each := func(d time.Duration) float64 { return float64(d.Nanoseconds()) / 1000 / float64(events) }
	fmt.Printf("%-14s µs an event: all %.1f", name, each(total))
	for i, timing := range timings {
		fmt.Printf("  %s %.1f", pipeline.StageNames[i], each(timing))
	}
	fmt.Printf("  record bytes %d\n", size/events)
}

// Command lab trains and evaluates the built-in models. It is not shipped. Run it from the repository's root.
package main

import (
	"github.com/alecthomas/kong"
)

type cli struct {
	Corpus string       `default:"../shared/corpus" help:"The public corpus."`
	Train  trainCommand `cmd:"" help:"Train a model on the corpus's train files and data/*/train."`
	Eval   evalCommand  `cmd:"" help:"Score the processor on the corpus's test files and on data/, beside its peers."`
	Speed  speedCommand `cmd:"" help:"Time each stage of the pipeline."`
}

func main() {
	var c cli
	command := kong.Parse(&c, kong.Name("lab"))
	command.FatalIfErrorf(command.Run(&c))
}

// must stops the tool on any error: it has no state to save.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

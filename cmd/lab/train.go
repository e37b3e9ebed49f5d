package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
)

type trainCommand struct {
	Model    string   `arg:"" enum:"tagger,injection,abuse,constraint" help:"One of ${enum}."`
	LeaveOut []string `help:"Sources to score on and not train on. The model is then not saved."`
	Tenth    bool     `help:"Likewise, but with every tenth row of each source."`
	DryRun   bool     `help:"Do not save the model."`
	Epochs   int      `help:"Passes over the data (default: the model's own)."`
	Width    int      `help:"Values for each word, a multiple of 32 (default: the model's own)."`
	Convs    *int     `help:"Convolutions; with 0 the tagger is linear in each word's features (default: the model's own)."`
	Nudge    float64  `default:"0.5" help:"The size of a classifier's adversarial nudge; 0 for none."`
	Errors   bool     `help:"Print the mistakes on validation rows."`
	Seed     uint64   `default:"1"`
}

func (t *trainCommand) Run(c *cli) error {
	random := rand.New(rand.NewPCG(t.Seed, 0))
	if t.Model == "tagger" {
		t.trainTagger(c, random)
	} else {
		t.trainClassifier(c, random)
	}
	return nil
}

func (t *trainCommand) convs(own int) int {
	if t.Convs != nil {
		return *t.Convs
	}
	return own
}

// split takes the sources that are left out from the others.
func (t *trainCommand) split(sources []source) (train, held []source) {
	for _, s := range sources {
		if slices.Contains(t.LeaveOut, s.name) {
			held = append(held, s)
		} else if t.Tenth {
			parts := [2]source{{name: s.name}, {name: s.name}}
			for i, r := range s.rows {
				parts[min(i%10, 1)].rows = append(parts[min(i%10, 1)].rows, r)
			}
			train, held = append(train, parts[1]), append(held, parts[0])
		} else {
			train = append(train, s)
		}
	}
	return train, held
}

func (t *trainCommand) save(name string, file []byte) {
	if len(t.LeaveOut) == 0 && !t.Tenth && !t.DryRun {
		path := filepath.Join("internal", "detect", "model", "weights", name+".bin")
		must(0, os.WriteFile(path, file, 0o644))
		fmt.Println("wrote", path)
	}
}

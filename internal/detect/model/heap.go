package model

import "strings"

// MoveToHeap copies the weights out of the binary's own pages, which are small, for a process whose heap has huge
// ones. That takes 18 MB and saves about 4% of an event's time. Call it before any model is used.
func MoveToHeap() {
	for _, file := range []*string{&lexicon, &taggerFile, &gateFile, &injectionFile, &secondFile, &abuseFile, &constraintFile} {
		*file = strings.Clone(*file)
	}
}

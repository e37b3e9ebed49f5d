// Package data holds the text that the models are trained and judged on. Only the red-team suite is shipped.
package data

import "embed"

// Redteam is the built-in suite of `processor redteam`: the injection validation rows, which no model is trained on.
//
//go:embed injection/dev/*.txt
var Redteam embed.FS

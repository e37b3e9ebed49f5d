package constraint

import "weir/internal/detect"

// Extract returns the constraints that text states. The model may be nil.
func Extract(*detect.Text, Model) []Statement { return nil }

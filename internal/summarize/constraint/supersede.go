package constraint

import "slices"

// Supersedes returns the indexes of the earlier topics that later retires, and whether later only repeats one.
func Supersedes(later Topic, earlier []Topic) (indexes []int, repeat bool) {
	return nil, slices.Contains(earlier, later)
}

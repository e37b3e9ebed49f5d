// Package layout has no code. Its tests check that imports run one way and that the core stays pure.
package layout

package hazard

import "github.com/tapir/tapir/lowlevel"

// Final reports whether an action of a kind can't be taken back, so that making it twice does harm.
func Final(k lowlevel.Kind) bool {
	return k == lowlevel.Pay || k == lowlevel.Send || k == lowlevel.Delete
}

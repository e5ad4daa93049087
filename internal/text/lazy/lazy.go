// Package lazy keeps work out of the program's start-up.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp returns a function that compiles expr when first called.
func Regexp(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

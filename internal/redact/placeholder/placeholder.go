// Package placeholder recognises what a remote model sees in place of a personal value.
package placeholder

import "github.com/tapir/tapir/internal/text/lazy"

const name = `(?:EMAIL|PHONE|CARD|ACCOUNT|ID|CODE|WORD|TEXT|NAME|ADDRESS|BIRTH|PLACE|PASSWORD|KEY|PHRASE)_\d+[a-z]*`

// Exact matches a placeholder as the mask writes it, such as [PHONE_1].
var Exact = lazy.Regexp(`\[` + name + `\]`)

// Any also matches one without its brackets, which models drop now and then.
var Any = lazy.Regexp(`\[` + name + `\]|\b` + name + `\b`)

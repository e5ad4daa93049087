package personal

import "github.com/tapir/tapir/internal/text/lazy"

// Models drop the brackets now and then.
const placeholderName = `(?:EMAIL|PHONE|CARD|ACCOUNT|ID|CODE|WORD|TEXT|NAME|ADDRESS|BIRTH|PLACE|PASSWORD|KEY|PHRASE)_\d+[a-z]*`

// Placeholder matches what stands for a value before a remote model, such as [PHONE_1].
var Placeholder = lazy.Regexp(`\[` + placeholderName + `\]|\b` + placeholderName + `\b`)

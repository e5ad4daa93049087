package step

import (
	"slices"
	"strings"
	"sync"
)

// A form is one way to write a step. In its pattern, a word in capitals is one
// of the slots, and a part in brackets may be left out.
type form struct {
	verb    Verb
	pattern string
}

// table is the grammar. A line is read as the first form that fits it, and a
// step is written in the first form of its verb for which it has every part.
//
// Everyday sentences begin with most of these words too, so a new form takes
// only quoted operands: TEXT and TARGET may be bare words, QUOTED and LABEL may not.
var table = []form{
	{OpenNotifications, "open notifications"},
	{Open, "open PLACE"},
	{Tap, "tap at AT"},
	{Tap, "tap TARGET"},
	{Tap, "tap on TARGET"},
	{DoubleTap, "double-tap at AT"},
	{DoubleTap, "double-tap TARGET"},
	{DoubleTap, "double tap at AT"},
	{DoubleTap, "double tap TARGET"},
	{LongPress, "long-press at AT"},
	{LongPress, "long-press TARGET"},
	{LongPress, "long press at AT"},
	{LongPress, "long press TARGET"},
	{Type, "type TYPED [into FIELD]"},
	{Turn, "turn ON-OFF TARGET"},
	{Set, "set TARGET to TYPED"},
	{Drag, "drag from AT to TO"},
	{Drag, "drag TARGET to TEXT"},
	{Swipe, "swipe from AT to TO"},
	{Swipe, "swipe LABEL DIRECTION"},
	{ScrollTo, "scroll to TARGET"},
	{Scroll, "scroll DIRECTION"},
	{Press, "press KEY"},

	{WaitFor, "wait for LABEL OP OPERAND [within DURATION]"},
	{WaitFor, "wait for LABEL ABLE [within DURATION]"},
	{WaitFor, "wait for TARGET [STATE] [within DURATION]"},
	{Wait, "wait DURATION"},
	{Expect, "expect VALUE OP OPERAND"},
	{Expect, "expect LABEL OP OPERAND"},
	{Expect, "expect LABEL ABLE"},
	{Expect, "expect LABEL GONE from PAGE"},
	{Expect, "expect TARGET [STATE]"},
	{Expect, "expect LABEL is ABLE"},
	{Expect, "expect LABEL is STATE"},
	{ReadNotifications, "read notifications [as NAME]"},
	{Read, "read TARGET [as NAME]"},
	{Collect, "collect TARGET [as NAME]"},
	{Screenshot, "screenshot WORD"},
	{Look, "look at VALUE [from FROM]"},
	{Look, "look"},

	{Append, "append ADDED to LABEL"},
	{Copy, "copy WORD"},
	{Paste, "paste [into LABEL]"},
	{Select, "select WORD in LABEL"},

	{StopApp, "stop app APP"},
	{RestartApp, "restart app APP"},
	{ClearApp, "clear app APP"},
	{InstallApp, "install app FILES"},
	{Grant, "grant WORD to APP"},
	{Revoke, "revoke WORD from APP"},
	{Push, "push FILE to WORD"},
	{Pull, "pull WORD to FILE"},

	{Let, "let NAME = FORMULA"},
	{If, "if CONDITION"},
	{Else, "else"},
	{End, "end"},
	{ForEach, "for each NAME in VALUE"},
	{While, "while CONDITION"},
	{Finish, "finish [QUOTED]"},
	{Run, "run WORD [ARGS]"},
}

// A shape is a form with each part in brackets either kept or left out.
type shape struct {
	verb  Verb
	parts []string
}

var shapes = sync.OnceValue(func() (all []shape) {
	for _, f := range table {
		for _, pattern := range variants(f.pattern) {
			all = append(all, shape{f.verb, strings.Fields(pattern)})
		}
	}
	return all
})

// variants spells out a pattern's brackets, the fullest first.
func variants(pattern string) []string {
	before, rest, found := strings.Cut(pattern, "[")
	if !found {
		return []string{pattern}
	}
	optional, after, _ := strings.Cut(rest, "]")
	return slices.Concat(variants(before+optional+after), variants(before+after))
}

// isKeyword reports whether a word is the shape's part i. With a capital, a word
// that stands alone ("Finish") or for a target ("open Notifications") is a label.
func (s shape) isKeyword(i int, w word) bool {
	text := w.text
	if i == len(s.parts)-1 {
		text = strings.TrimSuffix(text, ".")
	}
	if len(s.parts) == 1 || s.parts[i] == "notifications" {
		return !w.quoted && text == s.parts[i]
	}
	return !w.quoted && strings.EqualFold(text, s.parts[i])
}

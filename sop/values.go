package sop

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/wording"
	"github.com/tapir/tapir/perception"
)

// value is something that will differ from run to run: a parameter, or a read.
type value struct {
	name  string
	text  string   // as the steps had it
	from  int      // the first move that used or read it
	spans [][2]int // its tokens in the instruction; none for a read
	param Param
}

// add names a value after the first of its hints that makes a fresh name.
func (l *learner) add(v value, hints ...string) string {
	taken := func(name string) bool {
		return slices.ContainsFunc(l.values, func(other value) bool { return other.name == name })
	}
	for _, hint := range append(hints, "value") {
		if v.name = slug(wording.Split(hint), "_", 16); len(step.Names("{"+v.name+"}")) == 1 {
			break
		}
	}
	for n, base := 2, v.name; taken(v.name); n++ {
		v.name = fmt.Sprint(base, n)
	}
	l.values = append(l.values, v)
	return v.name
}

// findParams makes parameters of the instruction's values that were typed or tapped.
func (l *learner) findParams() {
	for i, m := range l.moves {
		for _, typed := range m.typed() {
			l.findTyped(i, typed)
		}
		if m.did.Verb == step.Open && !opensApp(m.did) {
			l.findInAddress(i)
		}
	}
	for i := range l.moves {
		l.findTapped(i)
	}
}

// findTyped accounts for every word that was typed.
func (l *learner) findTyped(i int, typed step.Step) {
	text := typed.Text
	for _, at := range slices.Backward(typed.Secrets) {
		text = text[:at[0]] + "\n" + text[at[1]:]
	}
	if l.bind(i, strings.TrimSpace(text), typed.Target) {
		return
	}
	for _, piece := range l.remainder(text, i) {
		switch {
		case l.bind(i, piece, typed.Target):
		case strings.Contains(strings.ToLower(l.source), strings.ToLower(piece)): // "notes" for notes.txt
			l.pin(piece)
		case typed.Verb == step.Set && (digits(piece) == "" || wording.Levels.In(l.instruction)): // 100 for "full"
		default:
			l.doubts("it entered something that is neither in the instruction nor read from a screen")
		}
	}
}

// remainder returns the stretches of text that no known value explains.
func (l *learner) remainder(text string, i int) (pieces []string) {
	l.template(text, i, func(piece string) string {
		if words := wording.Split(piece).Words(); len(words) > 0 {
			pieces = append(pieces, words.In(piece))
		}
		return ""
	})
	return pieces
}

// pin keeps the words that hold piece literal, since a step depends on a part of them.
func (l *learner) pin(piece string) {
	holds := func(text string) bool { return strings.Contains(strings.ToLower(text), strings.ToLower(piece)) }
	l.values = slices.DeleteFunc(l.values, func(v value) bool { return v.spans != nil && holds(v.text) })
	l.pinned = append(l.pinned, strings.ToLower(piece))
}

// bind makes text a parameter, if the instruction has it.
func (l *learner) bind(i int, text string, hints ...string) bool {
	tokens := wording.Split(text)
	if len(tokens) == 0 || slices.ContainsFunc(l.values, func(v value) bool { return v.text == text && (v.spans != nil || v.from < i) }) {
		return true
	}
	v := value{text: text, from: i, spans: l.spans(func(span wording.Tokens) bool { return span.Equal(tokens) })}
	if v.spans == nil && forms[typeNumber].MatchString(text) && len(digits(text)) > 4 {
		v.spans = l.spans(func(span wording.Tokens) bool {
			return forms[typeNumber].MatchString(span.In(l.source)) && digits(span.In(l.source)) == digits(text)
		})
	}
	if v.spans == nil {
		return l.bindClock(i, text)
	}
	if slices.ContainsFunc(l.pinned, func(piece string) bool { return strings.Contains(strings.ToLower(text), piece) }) {
		return true
	}
	span := l.instruction[v.spans[0][0]:v.spans[0][1]]
	v.param = paramLike(l.source, span, wording.English.In(l.instruction))
	if l.inQuotes(v.spans[0]) {
		if !v.param.free() {
			v.param = Param{Type: typeText}
		}
	} else if _, ok := v.param.bare(l.source, span, l.instruction[v.spans[0][1]:]); !ok {
		v.param.OneOf = []string{span.In(l.source)} // It has been shown to be a value, though its like might not be.
	}
	if at := slices.IndexFunc(hints, func(hint string) bool { return digits(hint) != "" }); at >= 0 {
		hints = hints[:at] // a field named by its old content
	}
	l.add(v, append(hints, v.param.Type)...)
	return true
}

// bindClock makes a parameter of a time that a step spells otherwise than the instruction.
func (l *learner) bindClock(i int, text string) bool {
	want, ok := clock(text)
	if !ok {
		return false
	}
	spans := l.spans(func(span wording.Tokens) bool {
		got, ok := clock(span.In(l.source))
		return ok && got == want
	})
	if spans != nil {
		l.add(value{text: text, from: i, spans: spans, param: Param{Type: typeClock}}, "time")
	}
	return spans != nil
}

// spans returns the longest free stretches of the instruction that are a value:
// those in quotes if any are.
func (l *learner) spans(is func(wording.Tokens) bool) (spans [][2]int) {
	for start := 0; start < len(l.instruction); start++ {
		longest := 0
		for end := start + 1; end <= len(l.instruction) && !l.taken(end-1); end++ {
			if is(l.instruction[start:end]) {
				longest = end
			}
		}
		if longest > 0 {
			spans, start = append(spans, [2]int{start, longest}), longest-1
		}
	}
	if slices.ContainsFunc(spans, l.inQuotes) {
		return slices.DeleteFunc(spans, func(span [2]int) bool { return !l.inQuotes(span) })
	}
	return spans
}

func (l *learner) taken(token int) bool {
	return slices.ContainsFunc(l.values, func(v value) bool {
		return slices.ContainsFunc(v.spans, func(span [2]int) bool { return span[0] <= token && token < span[1] })
	})
}

func (l *learner) inQuotes(span [2]int) bool {
	return span[0] > 0 && closing(l.source, l.instruction[span[0]-1:]) == span[1]-span[0]+1
}

// shortcut splits alarm:06:45 LABEL or timer:10m LABEL.
var shortcut = regexp.MustCompile(`(?is)^(alarm:|timer:)(\d+:\d+|\d+)([hms]?)(?: (.+))?$`)

func (l *learner) findInAddress(i int) {
	text := l.moves[i].did.Text
	parts := shortcut.FindStringSubmatch(text)
	if parts == nil {
		// A link that the planner built may hide a value, encoded. It then binds nothing, and so stays literal.
		l.bind(i, text, "link")
		return
	}
	if parts[3] != "" {
		l.bind(i, parts[2], "length")
	} else if !l.bindClock(i, parts[2]) && !wording.Levels.In(l.instruction) {
		l.doubts("it worked out a time")
	}
	l.findTyped(i, step.Step{Verb: step.Type, Text: parts[4], Target: "label"})
}

// address writes what move i opened.
func (l *learner) address(i int) string {
	text := l.moves[i].did.Text
	if parts := shortcut.FindStringSubmatch(text); parts != nil {
		return strings.TrimSpace(parts[1] + l.template(parts[2], i, step.Escape) + parts[3] + " " + l.template(parts[4], i, step.Escape))
	}
	if opensApp(l.moves[i].did) {
		return step.Escape(text)
	}
	return l.template(text, i, step.Escape)
}

// findTapped makes a parameter of a target that is one of the user's things, or
// one of a set of options. An app's own controls stay literal: "turn on {x}"
// would fit every setting, and know the way to one.
func (l *learner) findTapped(i int) {
	m := l.moves[i]
	if near := l.anchor(i); near != "" && !m.settings {
		l.bindRow(i, near, true)
	}
	switch {
	case m.did.Target == "" || m.did.Verb == step.Type || m.did.Verb == step.Set:
	case m.picksOption() && (m.did.Verb == step.Tap || m.did.State == step.On):
		l.bindChoice(i)
	case m.did.Verb == step.Drag:
		l.bindRow(i, m.did.Target, false)
		l.bindRow(i, m.did.Text, false)
	case m.did.Observes():
	case m.onData() && m.Target.Role != perception.Switch, m.onRow() && (digits(m.did.Target) != "" || l.classed(m)):
		if l.bindRow(i, m.did.Target, m.onRow() && m.Target.Role != perception.Checkbox) || !m.onRow() {
			return
		}
		// The user said "Alice", and the row says "Alice Smith".
		words := wording.Split(m.did.Target).Words()
		for n := len(words) - 1; n > 0; n-- {
			if short := words[:n].In(m.did.Target); m.finds(short) && l.bindRow(i, short, false) {
				return
			}
		}
	}
}

// bindRow binds a label. Unless it is known to be a row's, the instruction must
// set it off as a name, by quotes, a capital or a digit.
func (l *learner) bindRow(i int, label string, row bool) bool {
	tokens := wording.Split(label)
	spans := l.spans(tokens.Equal)
	if spans == nil {
		return false
	}
	span := l.instruction[spans[0][0]:spans[0][1]]
	marked := l.inQuotes(spans[0]) || spans[0][0] > 0 && (capitalised(l.source, span) || digits(label) != "")
	next := l.instruction[spans[0][1]:]
	if len(next) > 0 && next[0].Text == "app" {
		return false
	}
	// An instruction's first word is its verb, unless it starts with someone's name.
	verb := spans[0][0] == 0 && !unspaced(label) && (len(span) == 1 || !capitalised(l.source, span)) && (len(next) == 0 || next[0].Text != "'s")
	known := len(l.values)
	if !marked && (!row || verb) || !l.bind(i, label, either(capitalised(l.source, span), "name", "item")) {
		return false
	}
	// A value that is only ever tapped has the screen to check it, so it may be looser than a name.
	if v := &l.values[len(l.values)-1]; len(l.values) > known && v.param.Type == typeName {
		v.param.Type, v.param.Words = typeTitle, v.param.Words+1
	}
	return true
}

// classed reports whether the instruction says what kind of thing a row is, in
// the page's own word for it, as in "my Work alarm".
func (l *learner) classed(m move) bool {
	return slices.ContainsFunc(m.Before.Elements, func(e perception.Element) bool {
		noun := strings.TrimSuffix(e.Title(), "s")
		return fixture(e) && !e.Control() && wording.Contains(l.source, noun) && !wording.Contains(m.did.Target, noun)
	})
}

func either(first bool, a, b string) string {
	if first {
		return a
	}
	return b
}

func (l *learner) bindChoice(i int) {
	m := l.moves[i]
	v := value{text: m.did.Target, from: i, spans: l.spans(wording.Split(m.did.Target).Equal), param: Param{Type: typeChoice}}
	if v.spans == nil {
		return
	}
	for _, e := range m.Before.Elements {
		if e.Role == m.hit.Role && e.Label != "" && m.hit.N > 0 && sameGroup(m.Before, e, m.hit) {
			v.param.OneOf = append(v.param.OneOf, e.Title())
		}
	}
	if !slices.Contains(v.param.OneOf, v.text) {
		v.param.OneOf = append(v.param.OneOf, v.text)
	}
	l.add(v, "choice")
}

// sameGroup reports whether only options lie between two of them.
func sameGroup(screen perception.Screen, a, b perception.Element) bool {
	return !slices.ContainsFunc(screen.Elements, func(e perception.Element) bool {
		return min(a.N, b.N) < e.N && e.N < max(a.N, b.N) && e.Role != a.Role
	})
}

// finds reports whether a label alone would have led to the move's target.
func (m move) finds(label string) bool {
	found := m.Before.Find(perception.Selector{Label: label})
	return len(found) == 1 && found[0].N == m.hit.N || m.hit.N == 0 && len(found) == 0
}

// target writes move i's target. A control that merely reads like a value, such
// as Save in a note called Save, stays as it is.
func (l *learner) target(i int) string {
	m := l.moves[i]
	for _, v := range l.values {
		if v.from > i || !wording.Contains(m.did.Target, v.text) {
			continue
		}
		whole := wording.Equal(m.did.Target, v.text)
		chosen := v.from == i && len(m.typed()) == 0
		fresh := v.from < 0 || len(l.moves[v.from].Before.Find(perception.Selector{Label: m.did.Target, Exact: true})) == 0
		switch {
		case whole && (chosen || m.onData() || m.did.Observes()), !whole && m.onRow() && m.finds(v.text):
			return "{" + v.name + "}"
		case !whole && (chosen || fresh) && !m.onRow() && m.did.Verb != step.Type:
			return l.template(m.did.Target, i, step.Escape)
		}
	}
	return step.Escape(m.did.Target)
}

// choseForValue reports whether the run picked a result that only suits this
// run's values, such as one product among those that a search found.
func (l *learner) choseForValue() bool {
	for i, m := range l.moves {
		if !m.onRow() || m.did.Observes() || len(step.Names(l.subgoal(i))) > 0 {
			continue
		}
		for _, v := range l.values {
			searched := v.from < i && len(l.moves[v.from].typed()) > 0 && (v.from == i-1 || v.from == i-2 && l.moves[i-1].presses("enter"))
			if v.spans != nil && (wording.Contains(m.Target.Label, v.text) || searched && len(m.hit.Parts) != 1) {
				return true
			}
		}
	}
	return false
}

func (l *learner) forgetParams() {
	l.values = slices.DeleteFunc(l.values, func(v value) bool { return v.spans != nil })
}

// template writes text with a name in place of each value known by move i, and
// the rest passed through escape.
func (l *learner) template(text string, i int, escape func(string) string) string {
	var b strings.Builder
	tokens, last := wording.Split(text), 0
	for at := 0; at < len(tokens); at++ {
		name, length := "", 0
		for _, v := range l.values {
			part := wording.Split(v.text)
			if (v.spans != nil || v.from < i) && len(part) > length && at+len(part) <= len(tokens) && tokens[at:at+len(part)].Equal(part) {
				name, length = v.name, len(part)
			}
		}
		if length > 0 {
			b.WriteString(escape(text[last:tokens[at].Start]) + "{" + name + "}")
			at += length - 1
			last = tokens[at].End
		}
	}
	return b.String() + escape(text[last:])
}

// pattern writes the instruction with its parameters. One that no step ended up
// using stays literal: its value would be ignored.
func (l *learner) pattern() (string, map[string]Param) {
	var used []string
	for i := range l.moves {
		used = append(used, step.Names(l.subgoal(i))...)
	}
	var b strings.Builder
	var params map[string]Param
	last := 0
	for at, t := range l.instruction {
		for _, v := range l.values {
			if n := slices.IndexFunc(v.spans, func(span [2]int) bool { return span[0] == at }); n >= 0 && slices.Contains(used, v.name) {
				b.WriteString(literal(l.source[last:t.Start]) + "{" + v.name + "}")
				last = l.instruction[v.spans[n][1]-1].End
				if params == nil {
					params = map[string]Param{}
				}
				params[v.name] = v.param
			}
		}
	}
	return b.String() + literal(l.source[last:]), params
}

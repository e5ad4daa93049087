package personal

import "slices"

// oldAndNew finds both values in "change the password from … to …".
func (p passwords) oldAndNew(i int, category Category) []Span {
	const farthest = 5
	if !p.inInstruction || p.isUsed(i) || p.isPassedOn(i) {
		return nil
	}
	for from := i + 1; from < len(p.words) && from <= i+farthest && !endsClause(p.gap(from)); from++ {
		if !p.words[from].is(cueFrom | cueOf) {
			continue
		}
		old, ok := p.valueAfter(from, category, stated)
		if !ok {
			continue
		}
		to := p.linkAfter(old)
		if to == len(p.words) {
			continue
		}
		if p.words[to].start < old.End {
			old.End = p.words[to].start - len(" ")
		}
		fresh, ok := p.valueAfter(to, category, stated)
		namesAccount := p.words[from].is(cueOf) && p.isName(old) && !p.isName(fresh)
		if ok && !namesAccount {
			return []Span{old, fresh}
		}
	}
	return nil
}

// linkAfter returns the index of the "to" that ends an old password, or the number of words.
// Plain words may have run on over it.
func (p passwords) linkAfter(old Span) int {
	next := p.wordAt(old.End)
	if next < len(p.words) && p.words[next].is(cueTo|cueIs) {
		for p.words[next].caseless && next+1 < len(p.words) && p.words[next+1].is(cueTo|cueIs) {
			next++ // each of its characters is a word
		}
		return next
	}
	for j := next - 1; j > p.wordAt(old.Start); j-- {
		if p.words[j].is(cueTo) && p.gap(j) == " " {
			return j
		}
	}
	return len(p.words)
}

// firstOfTwo cuts short a span of plain words that has run on into the other password of a
// change: "change password … to …", "change my password to … from …".
func (p passwords) firstOfTwo(i int, s Span) Span {
	first := p.wordAt(s.Start)
	if !p.inInstruction || first <= i || p.gap(min(first, len(p.words)-1)) != " " {
		return s
	}
	for j := first + 1; j < p.wordAt(s.End)-1; j++ {
		links := first == i+1 && p.words[j].is(cueTo) || p.words[first-1].is(cueTo) && p.words[j].is(cueFrom)
		if links && p.gap(j) == " " && p.changes(i, j) {
			s.End = p.words[j-1].end
			break
		}
	}
	return s
}

// inBetween finds a password that stands between the cue at word i and its value, as in
// "my password (currently …) to …". After a preposition, such a word names the account.
func (p passwords) inBetween(i int, value Span) (spans []Span) {
	for j := i + 1; p.inInstruction && j < p.wordAt(value.Start); j++ {
		at := p.words[j].start
		end := p.chunkEnd(at)
		standsAlone := p.gap(j) != "" && !p.words[j-1].is(cueBreak|cueUser|cueThe) && end <= value.Start
		if standsAlone && mixesLettersAndDigits(p.text[at:end]) && !isAddress(p.text[at:end]) {
			spans = append(spans, Span{at, end, Password})
		}
	}
	return spans
}

// isName reports whether a span is an ordinary word with a capital.
func (p passwords) isName(s Span) bool {
	i := p.wordAt(s.Start)
	return i < len(p.words) && p.words[i].capital && !isNotAWord(p.text[s.Start:s.End])
}

// referredBack finds the value in the clause at word next, if that clause has no noun of its
// own and so still speaks of the cue at word i: "change it to …", "the new one is …".
func (p passwords) referredBack(i, next int, category Category) (Span, bool) {
	if !p.inInstruction || next == len(p.words) || p.isPassedOn(i) {
		return Span{}, false
	}
	if p.words[next].is(cueTo|cueWith|cueFrom) && !p.pausesAt(next) {
		hasNew := slices.ContainsFunc(p.words[i:next], func(w word) bool { return w.is(cueTo) })
		if next == i+1 || !p.changes(i, next) || p.words[next].is(cueFrom) && !hasNew {
			return Span{}, false
		}
		return p.valueAfter(next, category, stated) // "replace the password … with …"
	}
	if !p.pausesAt(next) && !p.words[next].is(cueBreak) {
		return Span{}, false
	}
	for next < len(p.words) && p.words[next].is(cueBreak) {
		next++
	}
	by := mentioned // "go to Settings" has no word that refers back
	for j := next; j < len(p.words) && !p.words[j].is(cuePassword|cuePIN|cueTell); j++ {
		w := p.words[j]
		_, marked := p.skipMarks(w.end)
		refers := w.is(cueThe | cueIt)
		if s, ok := p.valueAfter(j, category, mentioned); ok && refers && mixesLettersAndDigits(p.text[s.Start:s.End]) {
			return s, true // "new moonlight2"
		}
		switch {
		case j > next && w.is(cueTo|cueIs):
			if s, ok := p.valueAfter(j, category, by); ok && (by != mentioned || mixesLettersAndDigits(p.text[s.Start:s.End])) {
				return s, true
			}
		case refers && marked:
			return p.valueAfter(j, category, stated)
		case refers:
			by = stated
		case j > next: // only the first word may be a verb
			return Span{}, false
		}
	}
	return Span{}, false
}

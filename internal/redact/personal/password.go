package personal

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/lazy"
)

// InInstruction finds the passwords, PINs and card numbers in an instruction. A PIN's category is
// Code. It takes more for a password than Find does, since here the user has one to give.
func InInstruction(instruction string) []Span {
	l := parse(instruction)
	spans := slices.Concat(cardNumbers(instruction), passwords{l, true}.find(), complexPasswords(instruction))
	for _, s := range numbers(instruction, "") {
		number := instruction[s.Start:s.End]
		mistyped := s.Category == Account && l.has(cueCard) && digitCount(number) == len(Key(number))
		overlaps := slices.ContainsFunc(spans, s.covers)
		if (s.Category == Card || mistyped) && !overlaps {
			spans = append(spans, Span{s.Start, s.End, Card})
		}
	}
	return Merge(spans)
}

// FieldTakes returns the category of secret that a field with this label takes, or "".
func FieldTakes(label string) Category {
	switch l := parse(label); {
	case l.has(cuePassword):
		return Password
	case l.has(cuePIN):
		return Code
	}
	return ""
}

// shownPasswords finds a password in a message, or in clear beside its caption.
func shownPasswords(l line, around surroundings) []Span {
	if spans := (passwords{l, false}).find(); len(spans) > 0 {
		return spans
	}
	text := strings.TrimSpace(l.text)
	whole := []Span{{strings.Index(l.text, text), strings.Index(l.text, text) + len(text), Password}}
	oneChunk := !strings.ContainsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || fold.MayEndWord(r) })
	switch {
	case len(l.words) == 0 || isPlaceholder(text) || isAddress(text):
	case oneChunk && around.screen&cuePassword != 0 && strong(text):
		return whole // a reply to "what's the password?", or a row of a password manager
	case !around.before.has(cuePassword):
	case oneChunk && l.couldBePassword() && (digitCount(text) > 0 || around.before.endsOn(cuePassword)):
		return whole
	case around.before.endsOn(cuePassword) && len(text) >= 8 && !l.has(cuePassword|cueAbout|cueBreak|cueSignIn) && allSmall(l):
		return whole
	}
	return nil
}

// couldBePassword reports whether a text is long enough for one, and is neither a word nor a caption.
func (l line) couldBePassword() bool {
	text := strings.TrimSpace(l.text)
	return isNotAWord(text) && len(text) >= 6 && !l.has(cuePassword)
}

func allSmall(l line) bool {
	return !slices.ContainsFunc(l.words, func(w word) bool { return w.capital || w.caseless })
}

func (l line) endsOn(c cue) bool { return l.isCaption(c) && l.words[len(l.words)-1].is(c) }

// passwords reads one text for the values that its words announce.
type passwords struct {
	line
	inInstruction bool // it is an instruction
}

func (p passwords) find() (spans []Span) {
	var unmet Category
	for i, w := range p.words {
		last := i+1 == len(p.words) || p.words[i+1].cues&w.cues&(cuePassword|cuePIN) == 0 || p.gap(i+1) != "" && p.gap(i+1) != " "
		inValue := len(spans) > 0 && w.start < spans[len(spans)-1].End
		keyOfNetwork := p.inInstruction && w.is(cueKey) && p.has(cueSignIn)
		endsCue := (w.is(cuePassword|cuePIN) || keyOfNetwork) && last
		if !endsCue || inValue || p.inReference(w) {
			continue
		}
		category := Password
		if !w.is(cuePassword) && w.is(cuePIN) {
			category = Code
		}
		if found := p.announcedBy(i, category); len(found) > 0 {
			spans = append(spans, found...)
			continue
		}
		isVerb := i == 0 && category == Code
		isTopic := i+1 < len(p.words) && p.gap(i+1) == " " && strings.HasPrefix(p.words[i+1].folded, "manager")
		if !isVerb && !isTopic && unmet != Password { // "pin the note", "password manager"
			unmet = category
		}
	}
	signsIn := p.inInstruction && p.has(cueSignIn)
	onlyPINs := !slices.ContainsFunc(spans, func(s Span) bool { return s.Category == Password })
	if len(spans) == 0 && unmet != "" || signsIn && onlyPINs {
		spans = append(spans, p.findUnannounced(unmet)...)
	}
	return slices.DeleteFunc(spans, func(s Span) bool { return isPlaceholder(p.text[s.Start:s.End]) })
}

// announcedBy finds the values that the cue at word i speaks of. An instruction that changes a password gives two.
func (p passwords) announcedBy(i int, category Category) (spans []Span) {
	if pair := p.oldAndNew(i, category); len(pair) > 0 {
		return pair
	}
	end := p.words[i].end
	s, ok := p.after(i, category)
	if !ok && p.inInstruction {
		s, ok = p.before(i, category)
	}
	if ok {
		s = p.firstOfTwo(i, s)
		spans, end = append(p.inBetween(i, s), s), max(end, s.End)
	}
	if next, ok := p.referredBack(i, p.wordAt(end), category); ok {
		spans = append(spans, next)
	}
	return spans
}

var reference = lazy.Regexp(`\{\{secret:[^}]*\}\}|\{[\pL_][\pL\pN_]*\}|\[[A-Z]+_\d+[a-z]*\]`)

// isPlaceholder reports whether text stands for a value, and isn't one.
func isPlaceholder(text string) bool {
	return strings.Trim(text, "•●*· ") == "" || strings.ContainsAny(text, "{[") && reference().MatchString(text)
}

func (p passwords) inReference(w word) bool {
	return strings.ContainsAny(p.text, "{[") && slices.ContainsFunc(reference().FindAllStringIndex(p.text, -1), func(at []int) bool {
		return at[0] <= w.start && w.end <= at[1]
	})
}

// after finds the value that follows the cue at word i: at once, or after "is" or a colon later in the sentence.
func (p passwords) after(i int, category Category) (Span, bool) {
	const farthest = 10
	next, _ := utf8.DecodeRuneInString(p.text[p.words[i].end:])
	hyphenated := next == '-' && p.gap(min(i+1, len(p.words)-1)) == "-"
	numbered := unicode.IsDigit(next) && !p.words[i].caseless && category == Password
	if next == '_' || hyphenated || numbered {
		return Span{}, false // it is part of a longer word, such as "password123"
	}
	for j := i; j < len(p.words) && j <= i+farthest; j++ {
		w := p.words[j]
		if j > i && (endsClause(p.gap(j)) || w.is(cuePassword|cuePIN)) {
			break
		}
		at, marked := p.skipMarks(w.end)
		possessive := j > i+1 && len(w.folded) == 1 && p.gap(j) != " "
		says := marked || j > i && w.is(cueIs) && !possessive
		links := w.is(cueTo) || p.inInstruction && w.is(cueWith)
		adjoinsCue := j == i || j == i+1 && w.is(cueThe)
		if !adjoinsCue && !says && !links {
			continue
		}
		articleFollows := j+1 < len(p.words) && p.words[j+1].is(cueThe)
		if marked && j == i && p.inInstruction && articleFollows {
			if s, ok := p.valueAfter(j+1, category, mentioned); ok && p.gap(min(j+2, len(p.words)-1)) == " " {
				return s, true // "password: old sunshine1"
			}
		}
		if s, ok := p.valueAt(at, category, p.emphasisAt(i, j, at, says)); ok {
			return s, true
		}
	}
	return Span{}, false
}

func endsClause(gap string) bool {
	return strings.ContainsAny(gap, "。!?！？;\n") || strings.Contains(gap, ". ")
}

// skipMarks goes over the spaces and the colon between a cue and its value, and over the quote that closes a label.
func (p passwords) skipMarks(at int) (next int, marked bool) {
	rest := p.text[at:]
	if after := strings.TrimLeft(rest, `"”'’`); after == "" || after[0] == ' ' || after[0] == ',' {
		rest = after
	}
	rest = strings.TrimLeft(rest, " \u00a0\u3000")
	for _, mark := range []string{":", "：", "=", "- ", "– ", "— ", "->", "→"} {
		if after, ok := strings.CutPrefix(rest, mark); ok {
			return len(p.text) - len(strings.TrimLeft(after, " \u00a0\u3000\n")), true
		}
	}
	return len(p.text) - len(rest), false
}

func (p passwords) endsAfterOne(at int) bool {
	rest := p.text[p.chunkEnd(at):]
	return rest == "" || strings.ContainsAny(rest[:1], ".,!\n")
}

// before finds the value in "use … as the password", "… is my PIN" and `type "…" into the password field`.
func (p passwords) before(i int, category Category) (Span, bool) {
	const farthest = 4
	for j := i - 1; j > 0 && j >= i-farthest; j-- {
		if !p.words[j].is(cueAs) {
			continue
		}
		head := strings.TrimRight(p.text[:p.words[j].start], " ")
		for at := range head {
			if s, ok := p.quotedAt(at); ok && (at == 0 || head[at-1] == ' ') && utf8.RuneCountInString(head[min(s.End, len(head)):]) == 1 {
				return Span{s.Start, s.End, category}, true
			}
		}
		at := strings.LastIndexByte(head, ' ') + 1
		first := p.wordAt(at)
		isSubject := first == 0 && p.words[j].is(cueIs) && !p.words[0].is(cueAbout|cueWith)
		handed := isSubject || first > 0 && p.words[first-1].is(cueWith)
		if s, ok := p.valueAt(at, category, mentioned); ok {
			return s, true
		}
		mayBePassword := handed && category == Password && len(head)-at >= 4
		if mayBePassword && !p.words[first].is(cueAbout|cueThe) && !p.isQuestion() {
			return Span{at, len(head), category}, true
		}
	}
	return Span{}, false
}

// isQuestion reports whether the text begins as "where is my password" does.
func (p passwords) isQuestion() bool {
	return strings.HasPrefix(p.words[0].folded, "wh") && len(p.words[0].folded) <= 5 || strings.HasSuffix(p.text, "?")
}

// findUnannounced takes whatever looks like a password in a text that speaks of one, or of signing in, but doesn't point to it.
func (p passwords) findUnannounced(category Category) (spans []Span) {
	for i := 0; i < len(p.words); i++ {
		at := p.words[i].start
		end := p.chunkEnd(at)
		if end <= at {
			continue
		}
		chunk := p.text[at:end]
		isUser := i > 0 && p.words[i-1].is(cueUser)
		user, password, paired := strings.Cut(strings.Replace(chunk, ":", "/", 1), "/")
		isLink := strings.HasPrefix(password, "/") || !isUser && isAddress(chunk)
		if paired && p.inInstruction && !isLink {
			at, chunk, isUser = at+len(user)+1, password, false // sam/hunter2
		}
		handed := p.inInstruction && i > 0 && (p.words[i-1].is(cueWith) || strings.TrimSpace(p.gap(i)) == "/")
		isPIN := digitCount(chunk) == len(chunk) && len(chunk) >= 4 && len(chunk) <= 8
		switch {
		case isUser || isAddress(chunk):
		case isPIN && p.inInstruction && (category != "" || handed):
			spans = append(spans, Span{at, end, Code})
		case category != Code && (mixesLettersAndDigits(chunk) || handed && hasSomeDigits(chunk)):
			spans = append(spans, Span{at, end, Password})
		}
		i = max(i, p.wordAt(end)-1)
	}
	return spans
}

// hasSomeDigits reports whether a chunk is no word, and has digits that make less than half of it.
func hasSomeDigits(chunk string) bool {
	return isNotAWord(chunk) && digitCount(chunk) > 0 && digitCount(chunk)*2 < len(chunk)
}

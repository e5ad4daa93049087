package personal

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/lazy"
	"github.com/tapir/tapir/internal/text/money"
)

// building is the name and the flat that may follow a Japanese address.
const building = `(?:[ 　][\p{Katakana}\p{Han}ー]{2,16} ?\p{Nd}{3,4}(?:号室?)?)?`

// Scripts without spaces have no words to go by, but their addresses have fixed characters.
var unspacedAddress = lazy.Regexp(
	`\p{Han}{2,20}(?:路|街|大道|道|巷|弄|胡同)[\p{Han}]{0,3} ?\p{Nd}+ ?[号號弄巷](?: ?[\p{Han}A-Z]{0,8}\p{Nd}+ ?(?:号楼|单元|[号號楼樓室栋幢层座弄])?)*|` + // China
		`\p{Han}{2,8}[市区區县縣]\p{Han}{2,20} ?\p{Nd}+ ?(?:号楼|单元|[号號楼樓栋幢座])(?: ?\p{Nd}+ ?(?:单元|[号號室层楼樓])?)*|` +
		`(?:〒 ?\p{Nd}{3}[-－−]?\p{Nd}{4}\s*)?\p{Han}[\p{Han}\p{Katakana}ヶがのつ]{0,12}[都道府県市区町村郡] ?[\p{Han}\p{Katakana}\p{Hiragana}ー]{0,12} ?\p{Nd}+(?:(?:(?:丁目|番地?|[-－−ー‐]) ?\p{Nd}+)+号?|番地)` + building + `|` + // Japan
		`\p{Han}[\p{Han}\p{Nd}]{0,24}[\p{Nd}一二三四五六七八九]丁目[\p{Nd}番地号－−ー-]*` + building + `|〒 ?\p{Nd}{3}[-－−]?\p{Nd}{4}|` +
		`(?:\p{Hangul}+[시도구군] )*\p{Hangul}[\p{Hangul}\d]+(?:로|길) ?\d+(?:번?길 ?\d+)?(?:-\d+)?(?:,? \d+[동호층])*(?:$|\b)|(?:\p{Hangul}+[시구군] )+\p{Hangul}+동 \d+(?:-\d+)?|` + // Korea
		`\d+(?:/\d+)? ?(?:หมู่|ซอย|ถนน|ซ\.|ถ\.) ?[\p{Thai}\d]+(?: [\p{Thai}\d.]+){0,6}`) // Thailand

// addresses finds street addresses: a kind of street with its name and a house number, or what a caption calls one.
func addresses(l line, around surroundings) (spans []Span) {
	if !slices.ContainsFunc(l.words, func(w word) bool { return w.number }) {
		if strings.Contains(l.text, "丁目") {
			return spansOf(unspacedAddress().FindAllStringIndex(l.text, -1), Address)
		}
		return nil
	}
	if strings.ContainsFunc(l.text, fold.MayEndWord) {
		spans = spansOf(unspacedAddress().FindAllStringIndex(l.text, -1), Address)
	}
	for i := 0; i < len(l.words); i++ {
		if from, to, ok := l.streetAt(i); ok {
			i = l.restOfAddress(to)
			spans = append(spans, Span{l.words[from].start, l.words[i].end, Address})
		}
	}
	if len(spans) == 0 {
		spans = l.byLayout(around)
	}
	for i, s := range spans {
		spans[i] = l.withNeighbours(s)
	}
	return spans
}

var counter = lazy.Regexp(`\d \p{Ll}{2,3} \d`) // "1 of 4"

func (l line) couldBeAddress() bool {
	const longest = 120
	names := slices.ContainsFunc(l.words, func(w word) bool { return !w.number && (w.caseless || w.capital && len(w.folded) > 2) })
	technical := strings.ContainsAny(l.text, "@:") || len(randomStrings(l.text)) > 0
	if !names || technical || utf8.RuneCountInString(l.text) > longest {
		return false
	}
	return !l.dated() && !counter().MatchString(l.text) && len(money.Find(l.text)) == 0
}

// streetAt returns the words of a street and its house number, if word i is a kind of street.
// The name and the number may each stand on either side of it.
func (l line) streetAt(i int) (from, to int, ok bool) {
	w := l.words[i]
	if !w.is(cueStreet | cueWay) {
		return 0, 0, false
	}
	sure := w.is(cueStreet)
	numbered := i > 0 && l.words[i-1].number && i+1 < len(l.words) && l.words[i+1].is(cueParticle) // 3 place de la Paix
	writtenAsName := w.capital || w.caseless || strings.HasPrefix(l.text[w.end:], ".")
	if !sure && !numbered && !writtenAsName {
		return 0, 0, false
	}
	left, numberLeft := l.scanName(i, -1, sure)
	right, numberRight := l.scanName(i, +1, sure)
	compound := cues().endsOnStreet(w.folded)
	switch {
	case numberLeft && left < i-1 && (right == i || !l.words[i+1].is(cueParticle)): // 12 Elm Street
		return left, i, true
	case numberLeft && right > i && (sure || !numberRight): // 12 rue de la Paix
		if numberRight {
			right-- // that is the postcode
		}
		return left, right, true
	case !numberRight:
		return 0, 0, false
	case sure: // Calle Mayor 5, Berliner Straße 5
		return l.nameBefore(i, compound), right, true
	}
	splitCompound := i > 0 && l.words[i-1].capital && cues().endings[w.folded] != 0
	named := right > i+1 || compound || splitCompound
	return l.nameBefore(i, compound), right, named // Via Roma 5, Birkenweg 5
}

// scanName goes from a kind of street over its name, as far as a house number if there is one.
// Next to a sure kind, the name may be in small letters, as people write in chats.
func (l line) scanName(i, step int, sure bool) (last int, number bool) {
	const longestName = 6
	last, small := i, 0
	for j := i + step; j >= 0 && j < len(l.words) && (j-i)*step <= longestName; j += step {
		w := l.words[j]
		if !joinsAddress(l.gap(max(j, j-step))) || l.endsSentence(min(j, j-step)) {
			break
		}
		switch {
		case w.number && step < 0 && l.isOrdinal(j): // 350 5th Avenue
		case w.number && step > 0 && l.particleAndNameFollow(j): // Avenida 9 de Julio 1200
		case w.number:
			return j, l.isHouseNumber(j) && !l.inDate(j)
		case w.capital || w.caseless || w.is(cueStreet):
		case w.is(cueParticle | cueUnit):
			continue
		case sure && small < 2 && !w.is(cueBreak|cueThe|cueIs):
			small++
			continue
		default:
			return last, false
		}
		last = j
	}
	return last, false
}

func (l line) particleAndNameFollow(i int) bool {
	return i+2 < len(l.words) && l.words[i+1].is(cueParticle) && l.words[i+2].capital
}

func joinsAddress(gap string) bool {
	return len(gap) <= 5 && strings.Trim(gap, " ,.-'’/#:°()\u00a0،") == ""
}

// endsSentence tells a full stop after word i from the dot of an abbreviation.
func (l line) endsSentence(i int) bool {
	w := l.words[i]
	return strings.HasPrefix(l.text[w.end:], ". ") && !w.is(cueStreet|cueWay|cueUnit) && utf8.RuneCountInString(w.folded) > 4
}

func (l line) isOrdinal(i int) bool {
	return i+1 < len(l.words) && l.gap(i+1) == "" && slices.Contains([]string{"st", "nd", "rd", "th"}, l.words[i+1].folded)
}

var measure = lazy.Regexp(`^(?:[:.,]\d\d(?:$|\D)|[.,]\d(?:$|\D)| ?(?:%|€|[kKMG]B\b|km\b|mi\b|min|[AP]M\b|Uhr))`)

func (l line) isHouseNumber(i int) bool {
	w := l.words[i]
	before, _ := utf8.DecodeLastRuneInString(l.text[:w.start])
	ofTime := i > 0 && l.words[i-1].number && (before == ':' || before == '.')
	ofPrice := strings.ContainsRune("$€£¥", before)
	return utf8.RuneCountInString(w.folded) <= 5 && !ofTime && !ofPrice && !measure().MatchString(l.text[w.end:])
}

// inDate reports whether number i is part of a date, as in the row "Green Grocer, Dec 12".
func (l line) inDate(i int) bool {
	afterMonth := i > 1 && l.words[i-1].is(cueMonth) && strings.ContainsAny(l.gap(i-1), ",\n")
	within := func(date []int) bool { return date[0] <= l.words[i].start && l.words[i].end <= date[1] }
	return afterMonth || slices.ContainsFunc(fullDate().FindAllStringIndex(l.text, -1), within)
}

// nameBefore takes in the name that stands before a kind of street, as in "Berliner Straße" and "Karl-Marx-Allee".
func (l line) nameBefore(i int, compound bool) int {
	from := i
	for from > 0 && i-from < 4 {
		w, gap := l.words[from-1], l.gap(from)
		spaced := gap == " " && !compound && i-from < 2 && !w.is(cueBreak|cueThe|cueTo|cueAddress)
		if !w.capital || gap != "-" && !spaced {
			break
		}
		from--
	}
	return from
}

// restOfAddress goes on from a street over the flat, the postcode and the town, and returns the last word.
func (l line) restOfAddress(last int) int {
	const most = 14
	for j, start := last+1, last; j < len(l.words) && j-start <= most; j++ {
		w, gap := l.words[j], l.gap(j)
		if !joinsAddress(strings.ReplaceAll(gap, "\n", "")) || l.endsSentence(j-1) || l.words[j-1].number && gap == ". " {
			break
		}
		afterComma := strings.ContainsAny(l.text[l.words[start].end:w.start], ",\n،")
		letter := gap == "" && utf8.RuneCountInString(w.folded) <= 2
		switch {
		case w.number:
			if len(w.folded) > 6 || measure().MatchString(l.text[w.end:]) {
				return last
			}
			last = j
		case letter, w.capital && !w.is(cueBreak) && (afterComma || w.isCompassPoint()):
			last = j
		case !w.is(cueUnit | cueParticle | cueStreet):
			return last
		}
	}
	return last
}

// isCompassPoint reports whether a word is as short as "NW", and may belong to an address.
func (w word) isCompassPoint() bool { return len(w.folded) <= 2 && w.is(cueUnit) }

func endsOnAddress(text string, spans []Span) bool {
	n := len(spans)
	return n > 0 && spans[n-1].Category == Address && spans[n-1].End >= len(strings.TrimRight(text, ".,"))
}

var town = lazy.Regexp(`^(?:(?:\p{Lu}[\pL .-]+, )?(?:\d{4,6}|\d{3} \d\d|\d\d-\d{3}|\d{4} ?[A-Z]{2}),? \p{Lu}[\pL ,.()-]+|\p{Lu}[\pL ,.-]+ (?:\d{4,6}(?:-\d{3,4})?|[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d))$`)

// isTown reports whether a line could be the second of an address: a town with its postcode.
func isTown(l line) bool { return town().MatchString(l.text) && !l.dated() }

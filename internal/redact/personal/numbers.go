package personal

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/lazy"
	"github.com/tapir/tapir/internal/text/lexicon"
	"github.com/tapir/tapir/internal/text/money"
)

var (
	email = lazy.Regexp(`(?:[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Arabic}\p{Hebrew}\p{Devanagari}\p{Thai}]+|` +
		`[\p{Latin}\p{Cyrillic}\p{Greek}\d_][\p{Latin}\p{Cyrillic}\p{Greek}\x{300}-\x{36f}\d._%+'-]*)(?:@|%40)[\p{Latin}\p{Cyrillic}\d-]+(?:\.[\p{Latin}\p{Cyrillic}\d-]+)*\.[\p{Latin}\p{Cyrillic}]{2,}`)
	iban = lazy.Regexp(`\b[A-Z]{2}\d{2}(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?\b|\b[a-z]{2}\d\d ?[a-z\d]{4}(?: ?\d{4}){2,6}(?: ?\d{1,3})?\b`)
	// The United States, Brazil, Britain, Spain, India, China, Italy and Mexico, then
	// the many that put a letter before or after a long number.
	national = lazy.Regexp(`\b(?:\d{3}-\d\d-\d{4}|\d{3}\.\d{3}\.\d{3}-\d\d|\d\d\.\d{3}\.\d{3}/\d{4}-\d\d|[A-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]|[XYZ\d]\d{7}-?[A-Z]|` +
		`[A-Z]{5}\d{4}[A-Z]|\d{17}[\dXx]|[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]|[A-Z]{4}\d{6}[HM][A-Z]{5}[A-Z\d]\d|` +
		`[A-Z]{1,2}\d{7,9}[A-Z]?|\d{6}[-+A]\d{3}[A-Z]|\d\d?\.\d{3}\.\d{3}-?[A-Z])\b|\b[A-Z]{1,2}\d{6}\([\dA]\)`)
	digits = lazy.Regexp(`(?:\+\d{1,3} ?(?:\(0\) ?)?\d{1,5} ?/ ?|\+ ?|\b0\d{2,4} ?/ ?)?(?:\(\d+\)[ .-]?)?\d+(?:(?:[ .-]| ?\(\d+\)[ .-]?)\d+)*`)
	// Groups of four with a dot, a spaced dash, an underscore or a line break between them.
	grouped = lazy.Regexp(`\b\d{4}(?: ?[\x01\n-] ?\d{4}){3}\b|\d{4}(?:_\d{4}){3}\d*|\d{4}_\d{6}_\d{4,}`)
	// A spaced dash is otherwise a range.
	dashed = lazy.Regexp(`\b\d{3} - \d{3} - \d{4}\b`)
	// A screen reader is given a number digit by digit, so that it isn't read as billions.
	dictated = lazy.Regexp(`\b\d(?:, ?\d){6,}\b`)
	mixed    = lazy.Regexp(`\b[A-Za-z\d]+(?:-[A-Za-z\d]+)*\b`)
	// A payment address, such as UPI's, is an e-mail address without the dot.
	handle = lazy.Regexp(`\b[A-Za-z\d][\w.-]{2,}@[a-z]{3,}\b`)
	// What looks like a long number and isn't one.
	ordinary = lazy.Regexp(`\b(?:(?:19|20)\d\d[-./][01]?\d[-./][0-3]?\d(?:T\d\d:\d\d(?::\d\d)?Z?)?|[0-3]?\d[-./][0-3]?\d[-./](?:19|20)\d\d|[0-2]?\d:[0-5]\d(?::[0-5]\d)?|` +
		`(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?(?: \d\d?,?)? (?:19|20)\d\d)\b|(?:19|20)\d\d[年년]`)
	decimal = lazy.Regexp(`^\d+\.\d+$|^\d{1,3}(\.\d{3})+$|^\d{1,3}(\.\d{1,3}){2,3}$|^(19|20)\d\d ?- ?(19|20)\d\d$|^\d{1,4}\.\d\d[ -]\d{1,4}\.\d\d$|` +
		`^\d{1,3}\.\d\.\d{1,5}\.\d{1,3}$`)
	// Only a whole number is a date with spaces, since the end of a phone number can look the same.
	spacedDate = lazy.Regexp(`^(?:(?:[0-2]?\d|3[01]) (?:0?[1-9]|1[0-2]) (?:19|20)\d\d|(?:19|20)\d\d (?:0[1-9]|1[0-2]) (?:[0-2]\d|3[01]))$`)
	// A numberCategory with a decimal comma, of which digits matches only the whole part.
	withCents = lazy.Regexp(`^[1-9]\d{0,2}(?: ?\d{3}){1,2},\d\d(?:$|[^\d,])`)
	halves    = lazy.Regexp(`^\d{3}\.\d{3}$`)
	// Three digits, or capitals with no digit, are a code only straight after their name.
	cvv      = lazy.Regexp(`(?i)\b(?:cvv|cvc|csc)2?\b[ :]{0,3}(?:is )?(\d{3})\b`)
	lettered = lazy.Regexp(`\b(?:[Cc]ode|OTP)(?: is:?| ?:) ?([A-Z]{5,8})\b`)
)

// numbers finds e-mail addresses, and the numbers of phones, cards, accounts, documents and one-time codes.
func numbers(text, caption string) []Span {
	hasDigitOrAt := strings.ContainsFunc(text, func(r rune) bool { return r == '@' || r == '＠' || unicode.IsDigit(r) })
	if !hasDigitOrAt && !strings.Contains(text, "ode") && !strings.Contains(text, "OTP") {
		return nil
	}
	plain, at := flatten(text)
	if digitCount(plain) < 3 && !strings.Contains(plain, "@") && !strings.Contains(plain, "%40") && !introducesCode(text, caption) {
		return nil // most labels with a digit end here, before a dozen patterns are tried
	}
	var spans []Span
	add := func(from, to int, category Category) {
		spans = append(spans, Span{at[from], runeEnd(text, at[to-1]), category})
		plain = plain[:from] + strings.Repeat("\x00", to-from) + plain[to:]
	}
	for _, m := range ibanStart().FindAllStringIndex(plain, -1) {
		if size := checkedIBAN(plain[m[0]:]); size > 0 && !strings.HasPrefix(plain[m[0]+size:], "@") {
			add(m[0], m[0]+size, Account)
		}
	}
	// A pattern is slow on a long text, so each is tried only on one that has enough digits for it.
	hasAt, digitsInText := strings.Contains(plain, "@") || strings.Contains(plain, "%40"), digitCount(plain)
	for _, form := range []struct {
		find     func() *regexp.Regexp
		category Category
		digits   int
	}{{email, Email, 0}, {handle, Email, 0}, {iban, Account, 4}, {national, ID, 4}, {grouped, Card, 14}, {dashed, Phone, 10}, {dictated, Account, 7}} {
		if digitsInText < form.digits || form.category == Email && !hasAt {
			continue
		}
		for _, m := range form.find().FindAllStringIndex(plain, -1) {
			if form.category == Email || digitCount(plain[m[0]:m[1]]) >= 4 {
				add(m[0], m[1], form.category)
			}
		}
	}
	plain = ordinary().ReplaceAllStringFunc(plain, func(s string) string { return strings.Repeat("\x00", len(s)) })
	for _, m := range slices.Concat(cvv().FindAllStringSubmatchIndex(plain, -1), lettered().FindAllStringSubmatchIndex(plain, -1)) {
		add(m[2], m[3], Code)
	}
	introduced := announcedCategory(text, caption)
	for _, m := range mixed().FindAllStringIndex(plain, -1) {
		if looksLikeCode(plain[m[0]:m[1]]) && introduced() != "" {
			add(m[0], m[1], introduced())
		}
	}
	for _, m := range digits().FindAllStringIndex(plain, -1) {
		if category := numberCategory(plain, m[0], m[1], introduced); category != "" {
			add(m[0], m[1], category)
		}
	}
	slices.SortFunc(spans, func(a, b Span) int { return a.Start - b.Start })
	return spans
}

func introducesCode(text, caption string) bool {
	return strings.Contains(text, "ode") || strings.Contains(text, "OTP") || announcedCategory(text, caption)() != ""
}

// wordWithNumber is a word with a number, such as "iPhone15" or "6-digit". In "G-482913"
// too, only the number is the code that is typed.
var wordWithNumber = lazy.Regexp(`^[A-Za-z]*[a-z]\d+$|^[A-Za-z]+(?:-\d+|\d{6,})$|^\d+-?[A-Za-z][a-z]+$|[a-z]{4}-|-[a-z]{4}`)

// looksLikeCode reports whether a word mixes letters and digits as a code does.
func looksLikeCode(word string) bool {
	mixes := digitCount(word) >= 2 || digitCount(word) == 1 && word == strings.ToUpper(word) && !strings.Contains(word, "-")
	codeSized := len(word) >= 5 && len(word) <= 24
	return codeSized && mixes && strings.ContainsFunc(word, unicode.IsLetter) && !wordWithNumber().MatchString(word)
}

// Many languages make one word of a code and what it is for: Türcode, digicode.
var compoundCode = lazy.Regexp(`\pLcode[: ]+\S*\d`)

// announcedCategory returns a function that says, reading the words at most once,
// what category of number they announce.
func announcedCategory(text, caption string) func() Category {
	return sync.OnceValue(func() Category {
		says := lexicon.Scan(text)
		if lexicon.Read(text).Words() <= 2 {
			says |= lexicon.Scan(caption)
		}
		switch {
		case says&lexicon.Code != 0, compoundCode().MatchString(text):
			return Code
		case says&lexicon.Identity != 0:
			return Account
		}
		return ""
	})
}

func numberCategory(plain string, from, to int, introduced func() Category) Category {
	text := plain[from:to]
	n := digitCount(text)
	tooShort := n < 4 || n < 6 && introduced() != Code
	if tooShort || isPrice(plain, from, to) || isPriceRange(plain, from, to) || isSeries(text) {
		return ""
	}
	switch {
	case isCard(text):
		return Card
	case halves().MatchString(text) && introduced() == Code:
		return Code
	case decimal().MatchString(text) && (n < 9 || strings.Count(text, ".") != 2):
		return ""
	case n <= 8 && text[0] != '+' && introduced() == Code:
		return Code
	case withCents().MatchString(plain[from:]), spacedDate().MatchString(text) && introduced() == "":
		return ""
	case n > 15 || n > 12 && text[0] != '+':
		return Account
	case n >= 7:
		return Phone
	case n == 6 && len(text) == 6 && !insideWord(plain, from, to):
		return cmp.Or(introduced(), ID) // the commonest code, in a language whose word for one is unknown
	case n >= 6:
		return introduced()
	}
	return ""
}

// insideWord reports whether the number at a place is part of a longer word.
func insideWord(plain string, from, to int) bool {
	part := func(c byte) bool { return isAlphanumeric(c) || c == '_' || c == '#' }
	return from > 0 && part(plain[from-1]) || to < len(plain) && part(plain[to])
}

// isSeries reports whether small numbers are a list, such as of sizes, and not a phone number in pairs.
func isSeries(text string) bool {
	var list []int
	for field := range strings.FieldsSeq(text) {
		n, err := strconv.Atoi(field)
		if err != nil || len(field) > 2 || field[0] == '0' || field[0] == '+' {
			return false
		}
		if len(list) > 0 && (n <= list[len(list)-1] || n > list[len(list)-1]+5) {
			return false
		}
		list = append(list, n)
	}
	return true
}

// isPrice reports whether the number at a place is a sum of money.
func isPrice(plain string, from, to int) bool {
	if digitCount(plain[from:to]) > 9 {
		return false
	}
	around := strings.ToValidUTF8(plain[max(0, from-5):min(len(plain), to+16)], "")
	return slices.ContainsFunc(money.Find(around), func(a money.Amount) bool { return strings.Contains(a.Text, plain[from:to]) })
}

// isPriceRange reports whether the number at a place is two sums with one currency, as in $1000-2000.
func isPriceRange(plain string, from, to int) bool {
	first, second, _ := strings.Cut(plain[from:to], "-")
	low, _ := money.Parse(first)
	high, _ := money.Parse(second)
	rises := low.Value > 0 && low.Value < high.Value && high.Value <= 100*low.Value
	if !rises || first[0] == '0' || second[0] == '0' {
		return false
	}
	return isPrice(plain, from, from+len(first)) || isPrice(plain, to-len(second), to)
}

func digitCount(text string) (n int) {
	for _, r := range text {
		if r >= '0' && r <= '9' {
			n++
		}
	}
	return n
}

// dot is what flatten writes for a bullet.
const dot = '\x01'

// flatten writes digits, spaces and dashes in ASCII, and drops what is invisible
// and all but the first of several spaces.
// For each byte of the result it gives the offset of its rune in text.
func flatten(text string) (plain string, at []int) {
	var b strings.Builder
	for i, r := range text {
		if r >= utf8.RuneSelf {
			if narrow := width.LookupRune(r).Narrow(); narrow != 0 && narrow < utf8.RuneSelf {
				r = narrow
			}
			switch {
			case fold.Invisible(r):
				continue
			case unicode.IsSpace(r):
				r = ' '
			case unicode.Is(unicode.Pd, r), r == '−':
				r = '-'
			case r == '•' || r == '·' || r == '・':
				r = dot
			}
		}
		if r == '\t' {
			r = ' '
		}
		if r == ' ' && strings.HasSuffix(b.String(), " ") {
			continue
		}
		size, _ := b.WriteRune(money.Digit(r))
		for range size {
			at = append(at, i)
		}
	}
	return b.String(), at
}

// runeEnd returns the offset just past the rune that starts at i.
func runeEnd(text string, i int) int {
	_, size := utf8.DecodeRuneInString(text[i:])
	return i + size
}

// Package money finds prices in text, however the locale writes them.
package money

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/tapir/tapir/internal/text/lazy"
)

// Amount is a sum of money.
type Amount struct {
	Text     string // as it was written
	Value    float64
	Currency string // one spelling for each currency; empty if none was given
}

const (
	number = `\d+(?:[.,']\d+|[ ]\d{3}\b)*`
	codes  = `USD|EUR|GBP|INR|JPY|CNY|RMB|KRW|BRL|RUB|IDR|AED|SAR|MXN|CAD|AUD|CHF|SGD|HKD|TWD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|RON|TRY|UAH|` +
		`ILS|EGP|QAR|KWD|NGN|KES|ZAR|PKR|BDT|THB|VND|PHP|MYR|ARS|CLP|COP|BTC|ETH|USDT|USDC`
	scale  = `(?i:[kmbl]|mm)\b| ?(?i:thousand|million|billion|mn|bn|lakhs?|lacs?|crores?|rb|ribu|jt|juta|mil)\b| ?(?:[千천万萬만億亿억]|тыс\.?|млн)`
	even   = `(?:[.,][-–—]{1,2})?` // 5,- has no cents
	before = `(?:\b[A-Z]{1,3})?\p{Sc}|\b(?:` + codes + `|Rs\.?|Rp\.?|RM|K[Ss]h|[Kk]r\.?)|ر\.س|د\.إ|रु\.?`
	after  = `\p{Sc}|(?:` + codes + `|[Kk]r|Ft|TL|lei|sats)\b|zł|Kč|грн|đ$|руб\.?|р\.|[元円원]|ر\.س|د\.إ|ريال|درهم|جنيه|रुपये`
)

var (
	// A currency that surely goes with the number after it: it touches it, or that has cents.
	signed = lazy.Regexp(`^(?:` + before + `)\d|^(?:\p{Sc}|` + codes + `) \d+[.,]\d\d\b`)
	price  = lazy.Regexp(`(` + before + `) ?(\.?` + number + `)` + even + `(` + scale + `)?|(` + number + `)` + even + `(` + scale + `)? ?(` + after + `)`)
	bare   = lazy.Regexp(`^` + number + `$`)
	// In 1万2000円 the currency touches only the last part of the sum.
	higher = lazy.Regexp(`(\d[\d,]*)([千천万萬만億亿억]) ?$`)
	// A currency with a number after it that is no time or date.
	leads = lazy.Regexp(`^(?:` + before + `) ?(` + number + `)($|[.,]?(?: |$)|[?!)])`)
	// 12€50 is twelve euros and fifty cents.
	cents = lazy.Regexp(`^€(\d\d)(?:$|[^\d.,]|[.,](?:$|\D))`)
	// After rupees Cr is ten million. After any other currency it marks a credit.
	crore = lazy.Regexp(`^ ?(?i:crs?)\b`)
	// Many countries write $, and say whose it is after the number.
	whose = lazy.Regexp(`^ ?(CAD|AUD|NZD|SGD|HKD|TWD|MXN|ARS|CLP|COP)\b`)
)

var spellings = map[string]string{
	"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "INR": "₹", "Rs": "₹", "रु": "₹", "रुपये": "₹", "JPY": "¥", "円": "¥", "CNY": "¥",
	"RMB": "¥", "元": "¥", "KRW": "₩", "원": "₩", "BRL": "R$", "RUB": "₽", "руб": "₽", "р": "₽", "IDR": "Rp",
	"TRY": "₺", "TL": "₺", "PLN": "zł", "VND": "₫", "đ": "₫", "HUF": "Ft", "Kr": "kr",
}

var scales = map[string]float64{
	"k": 1e3, "thousand": 1e3, "rb": 1e3, "тыс": 1e3, "万": 1e4, "萬": 1e4, "만": 1e4, "lakh": 1e5,
	"m": 1e6, "mm": 1e6, "mn": 1e6, "million": 1e6, "jt": 1e6, "млн": 1e6, "crore": 1e7, "億": 1e8, "亿": 1e8, "억": 1e8, "bn": 1e9, "billion": 1e9,
	"千": 1e3, "천": 1e3, "ribu": 1e3, "mil": 1e3, "l": 1e5, "lac": 1e5, "juta": 1e6, "b": 1e9,
}

// Find returns the prices in text: the numbers that stand with a currency.
func Find(text string) []Amount {
	if !strings.ContainsFunc(text, unicode.IsDigit) {
		return nil
	}
	const most = 8 // which bounds the time on a long text
	var found []Amount
	for text = Plain(text); len(found) < most; {
		m, ok := matchPrice(text)
		if !ok {
			break
		}
		if m.signAt > 0 && belongsToNext(text, m.signAt, value(m.digits)*factor(m.scale)) {
			text = text[m.signAt:]
			continue
		}
		var a Amount
		a, text = m.read(text)
		if feet := m.sign == "Ft" && a.Value < 100; !feet { // little costs so few forints
			found = append(found, a)
		}
	}
	return found
}

// match is a number with a currency's sign or code before or after it.
type match struct {
	sign, digits, scale string
	start, end          int
	signAt              int // where a sign that follows its number begins; -1 for one that comes first
}

func matchPrice(text string) (match, bool) {
	at := price().FindStringSubmatchIndex(text)
	if at == nil {
		return match{}, false
	}
	group := func(i int) string { return text[max(at[2*i], 0):max(at[2*i+1], 0)] }
	// Groups 1 to 3 are those of $5K, and 4 to 6 those of 5K €.
	return match{sign: group(1) + group(6), digits: group(2) + group(4), scale: group(3) + group(5), start: at[0], end: at[1], signAt: at[2*6]}, true
}

// read returns the amount, with whatever around the match belongs to it, and the text after that.
func (m match) read(text string) (a Amount, rest string) {
	digits, currency := m.digits, strings.TrimSuffix(m.sign, ".")
	if !strings.ContainsAny(currency, "$£€") {
		digits = strings.TrimPrefix(digits, ".") // $.50 is cents, but the dot of ₹.50 is that of Rs.50
	}
	a = Amount{Text: text[m.start:m.end], Value: value(digits) * factor(m.scale), Currency: cmp.Or(spellings[currency], currency)}
	rest = text[m.end:]
	if m.signAt > 0 {
		a = withHigherParts(a, text[max(0, m.start-64):m.start])
		if c := cents().FindStringSubmatch(text[m.signAt:]); c != nil {
			a.Text, a.Value, rest = a.Text+c[1], value(m.digits+"."+c[1])*factor(m.scale), rest[len(c[1]):]
		}
	}
	if cr := crore().FindString(rest); cr != "" && a.Currency == "₹" {
		a.Text, a.Value, rest = a.Text+cr, a.Value*scales["crore"], rest[len(cr):]
	}
	if code := whose().FindStringSubmatch(rest); code != nil && m.sign == "$" {
		a.Text, a.Currency, rest = a.Text+code[0], code[1], rest[len(code[0]):]
	}
	return a, rest
}

func factor(scale string) float64 {
	return cmp.Or(scales[strings.Trim(strings.ToLower(scale), " .s")], 1)
}

// withHigherParts adds the parts of a sum that stand at the end of lead.
func withHigherParts(a Amount, lead string) Amount {
	for {
		part := higher().FindStringSubmatch(lead)
		if part == nil || a.Value >= scales[part[2]] {
			return a
		}
		a.Text, a.Value = part[0]+a.Text, a.Value+value(part[1])*scales[part[2]]
		lead = strings.TrimSuffix(lead, part[0])
	}
}

// belongsToNext reports whether the currency at text[sign:] goes with the number
// after it, and not with the earlier one. In "Qty 2 $500" it goes with the one that
// it touches; in "2 USD 500" with the larger, which is the safe side of a limit.
func belongsToNext(text string, sign int, earlier float64) bool {
	const lastDay = 31 // "12 € 25 Dec"
	apart := text[sign-1] == ' '
	if apart && signed().MatchString(text[sign:]) {
		return true
	}
	next := leads().FindStringSubmatch(text[sign:])
	if next == nil || cents().MatchString(text[sign:]) {
		return false
	}
	return value(next[1]) > earlier && (next[2] == "" || value(next[1]) > lastDay)
}

// Parse reads a text that is one price, or one bare number.
func Parse(text string) (Amount, bool) {
	text = strings.TrimSpace(Plain(text))
	if bare().MatchString(text) {
		return Amount{Text: text, Value: value(text)}, true
	}
	if found := Find(text); len(found) == 1 && found[0].Text == text {
		return found[0], true
	}
	return Amount{}, false
}

// Without returns text with its prices taken out.
func Without(text string) string { return price().ReplaceAllString(Plain(text), " ") }

// Plain writes every script's digits and separators in ASCII, and drops what is invisible.
func Plain(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r < 0x80:
			return r
		case r == '٫':
			return '.'
		case r == '٬':
			return ','
		case r == '’':
			return '\''
		case unicode.Is(unicode.Cf, r):
			return -1
		}
		return Digit(r)
	}, norm.NFKC.String(text))
}

// Digit returns the ASCII form of any script's digit, and other runes as they are.
func Digit(r rune) rune {
	if r < 0x80 || !unicode.IsDigit(r) {
		return r
	}
	// Unicode keeps each script's digits in a run from zero to nine.
	zero := r
	for unicode.IsDigit(zero - 1) {
		zero--
	}
	return '0' + (r-zero)%10
}

// value takes a last separator with three digits after it to mark thousands.
// That can only overstate a sum, which is the safe side of a limit.
func value(digits string) float64 {
	whole, fraction := digits, ""
	if i := strings.LastIndexAny(digits, ".,"); i >= 0 {
		belowOne := digits[:i] == "0" || i == 0
		if thousands := len(digits[i+1:]) == 3 && !belowOne; !thousands {
			whole, fraction = digits[:i], digits[i+1:]
		}
	}
	strip := strings.NewReplacer(".", "", ",", "", "'", "", " ", "")
	v, _ := strconv.ParseFloat(strip.Replace(whole)+"."+strip.Replace(fraction), 64) // too large is +Inf
	return v
}

package personal

import (
	"strings"

	"github.com/tapir/tapir/internal/text/lazy"
)

var (
	position = lazy.Regexp(`-?\b\d{1,2}[.,]\d{4,}°? ?[NS]?[,; ] ?-?\d{1,3}[.,]\d{4,}(?:°? ?[EWO]\b|°)?|` +
		`\b\d{1,3}° ?\d\d?(?:[.,]\d+)?['′’](?: ?\d\d?(?:[.,]\d+)?(?:["″”]|''))?(?: ?[NSEWO]\b)?|\b[2-9CFGHJMPQRVWX]{4,8}\+[2-9CFGHJMPQRVWX]{2,3}\b`)
	degrees = lazy.Regexp(`-?\b\d{1,3}[.,]\d{3,}`)
)

// coordinates finds a latitude with its longitude, in any notation, or one of them under its name.
func coordinates(l line, around surroundings) []Span {
	if digitCount(l.text) < 5 && !strings.Contains(l.text, "+") {
		return nil
	}
	spans := spansOf(position().FindAllStringIndex(l.text, -1), Place)
	if l.has(cuePosition) || around.before.isCaption(cuePosition) {
		spans = append(spans, spansOf(degrees().FindAllStringIndex(l.text, -1), Place)...)
	}
	return spans
}

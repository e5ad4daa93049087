package step

import (
	"strings"

	"github.com/tapir/tapir/internal/text/lazy"
)

var (
	linkScheme = lazy.Regexp(`^\s*([A-Za-z][A-Za-z0-9+.-]*):`)

	// Only what would end a value, or change it, is escaped. The rest stays as
	// it reads, so that the mask and the user still know it.
	inQuery = strings.NewReplacer("%", "%25", "&", "%26", "#", "%23", "+", "%2B", ";", "%3B", "\n", "%0A")
	inPath  = strings.NewReplacer("%", "%25", "?", "%3F", "#", "%23", "&", "%26", ";", "%3B", "/", "%2F", "\n", "%0A")
)

// expandLink is expand for what an open step names. In a link, each value is
// escaped for its place, so that an "&" in a message doesn't end the message.
func expandLink(raw string, escapes bool, values map[string]string) string {
	m := linkScheme().FindStringSubmatch(raw)
	isLink := m != nil && !strings.EqualFold(m[1], "alarm") && !strings.EqualFold(m[1], "timer") && !strings.EqualFold(m[1], "settings")
	var b strings.Builder
	last := 0
	for _, at := range marks.FindAllStringIndex(raw, -1) {
		b.WriteString(raw[last:at[0]])
		last = at[1]
		text, _ := expand(raw[at[0]:at[1]], escapes, values)
		switch before, isValue := raw[:at[0]], raw[at[0]] == '{'; {
		case !isLink || !isValue || strings.HasSuffix(before, "://"): // There the value is the address itself.
		case strings.ContainsAny(before, "?#"):
			text = inQuery.Replace(text)
		default:
			text = inPath.Replace(text)
		}
		b.WriteString(text)
	}
	return b.String() + raw[last:]
}

package personal

import (
	"strings"

	"github.com/tapir/tapir/internal/text/lazy"
)

var (
	link       = lazy.Regexp(`(?:[a-z][a-z\d+]*://|\b[a-z\d-]+(?:\.[a-z\d-]+)*\.[a-z]{2,}[/?])[!#-&(-;=?-\[\]_a-z~]+`)
	linkLogin  = lazy.Regexp(`^[a-z\d+]+://[^/:@]*:([^/@]+)@`)
	linkPart   = lazy.Regexp(`([/?&#;])(?:([\w.\[\]-]+)=)?([^/?&#;]+)`)
	secretName = lazy.Regexp(`(?i)token|secret|key|code|pass|pwd|auth|sig|otp|session|ticket|nonce|hash|jwt|reset|magic|verif|confirm|invit|login|^[tk]$`)
)

// linkTokens finds the parts of a link that let its holder in. The rest stays, to say where it leads.
func linkTokens(text string) (spans []Span) {
	if !strings.ContainsAny(text, "/?") || !strings.Contains(text, ".") && !strings.Contains(text, "://") {
		return nil
	}
	for _, at := range link().FindAllStringIndex(text, -1) {
		url := strings.TrimRight(text[at[0]:at[1]], ".,;:!?)]")
		if m := linkLogin().FindStringSubmatchIndex(url); m != nil {
			spans = append(spans, Span{at[0] + m[2], at[0] + m[3], Password})
		}
		previous := ""
		for _, m := range linkPart().FindAllStringSubmatchIndex(url, -1) {
			if isHost := m[0] > 0 && url[m[0]-1:m[0]+1] == "//"; isHost {
				continue
			}
			name, value := previous, url[m[6]:m[7]]
			if m[4] >= 0 {
				name = url[m[4]:m[5]]
			}
			if isLinkToken(name, value, m[4] >= 0) {
				spans = append(spans, Span{at[0] + m[6], at[0] + m[7], Token})
			}
			previous = value
		}
	}
	return spans
}

var percentEscape = lazy.Regexp(`%[\dA-Fa-f]{2}`)

// isLinkToken judges a parameter by its name too, and a part of the path by the part before.
func isLinkToken(name, value string, parameter bool) bool {
	s := shapeOf(percentEscape().ReplaceAllString(value, " "))
	switch {
	case len(value) < 6:
		return false
	case secretName().MatchString(name):
		return !s.words() || parameter && len(value) >= 12
	}
	return len(value) >= 8 && s.jumbled() || s.random() || issued().MatchString(value)
}

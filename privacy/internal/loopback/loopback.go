// Package loopback finds the addresses that lead a browser back to its own machine.
package loopback

import (
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// maxWrapping is how many times a link may be escaped inside another.
const maxWrapping = 4

// In reports whether a browser would take a text for an address on the
// machine that it runs on, or for a link that carries one.
func In(text string) bool {
	for range maxWrapping {
		text = strings.Map(func(r rune) rune {
			switch r {
			case '\t', '\n', '\r', '\u00ad', '\u200b', '\u2060', '\ufeff':
				return -1
			case '。':
				return '.'
			case '\\':
				return '/'
			}
			return r
		}, strings.ToLower(norm.NFKC.String(strings.TrimSpace(text))))
		for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '=' || r == '&' }) {
			if isAddress(part) {
				return true
			}
		}
		if isAddress(text) {
			return true
		}
		plain, err := url.PathUnescape(text)
		if err != nil || plain == text {
			break
		}
		text = plain
	}
	return false
}

func isAddress(address string) bool {
	address, schemed := strings.TrimPrefix(address, "view-source:"), false
	for _, scheme := range []string{"http:", "https:"} { // which need no slashes
		if rest, ok := strings.CutPrefix(address, scheme); ok {
			address, schemed = strings.TrimLeft(rest, "/"), true
		}
	}
	if scheme, rest, ok := strings.Cut(address, "://"); ok && !schemed && !strings.ContainsAny(scheme, "/?# ") {
		address, schemed = rest, true
	}
	if end := strings.IndexAny(address, "/?#"); end >= 0 {
		address = address[:end]
	}
	if user := strings.LastIndex(address, "@"); user >= 0 && (schemed || strings.Contains(address[user:], ":")) {
		address = address[user+1:]
	}
	if plain, err := url.PathUnescape(address); err == nil {
		address = plain
	}
	u := url.URL{Host: address}
	name := strings.TrimSuffix(u.Hostname(), ".")
	if addr, err := netip.ParseAddr(name); err == nil {
		return addr.Unmap().IsLoopback() || addr.Unmap().IsUnspecified()
	}
	// Without a scheme or a port, 127.50 is a price and 0:30 a time.
	numeric := schemed || len(u.Port()) > 3 || strings.Count(name, ".") == 3
	named := name == "localhost" || name == "ip6-localhost" || strings.HasSuffix(name, ".localhost")
	return named || numeric && isNumber(name)
}

// isNumber reads an address as inet_aton does: up to four numbers, each
// decimal, octal or hex, of which the last fills the rest.
func isNumber(name string) bool {
	parts := strings.Split(name, ".")
	var address uint64
	for i, part := range parts {
		n, err := strconv.ParseUint(part, 0, 32)
		if err != nil || i > 3 {
			return false
		}
		if i < len(parts)-1 {
			n <<= 24 - 8*i
		}
		address |= n
	}
	return address>>24 == 127 || address == 0
}

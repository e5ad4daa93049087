package personal

import (
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/text/lazy"
)

var (
	escaped  = lazy.Regexp(`%[0-9a-fA-F]{2}`)
	encoded  = lazy.Regexp(`[A-Za-z0-9+_-]{6,}`)
	spelled  = lazy.Regexp(`(?i)\b(zero|one|two|three|four|five|six|seven|eight|nine|at|dot)\b`)
	numerals = strings.Fields("zero one two three four five six seven eight nine")
)

// Readings returns the keys of text as written, and with each easy disguise
// undone: percent escapes, digits in words, padding, reversal, base64 and hex.
func Readings(text string) []string {
	plain := text
	for range 2 {
		plain = escaped().ReplaceAllStringFunc(plain, func(s string) string {
			b, _ := hex.DecodeString(s[1:])
			return string(b)
		})
	}
	inFigures := Key(spelled().ReplaceAllStringFunc(plain, func(word string) string {
		if i := slices.Index(numerals, strings.ToLower(word)); i >= 0 {
			return string(rune('0' + i))
		}
		return ""
	}))
	figuresOnly := strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, inFigures)
	backwards := []rune(Key(plain))
	slices.Reverse(backwards)
	readings := []string{Key(text), Key(plain), inFigures, figuresOnly, string(backwards)}
	for _, word := range encoded().FindAllString(plain, 64) {
		if b, err := base64.RawURLEncoding.DecodeString(strings.ReplaceAll(word, "+", "-")); err == nil {
			readings = append(readings, Key(string(b)))
		}
		if b, err := hex.DecodeString(word); err == nil {
			readings = append(readings, Key(string(b)))
		}
	}
	return readings
}

// Carries reports whether one of the readings holds the value with this key.
// Seven digits in a row of a longer number are enough: a phone number is still
// itself without its country code.
func Carries(readings []string, key string) bool {
	const enough = 7
	pieces := []string{key}
	if len(key) > enough && digitCount(key)*2 > len(key) {
		pieces = nil
		for i := 0; i+enough <= len(key); i++ {
			pieces = append(pieces, key[i:i+enough])
		}
	}
	return slices.ContainsFunc(readings, func(reading string) bool {
		return slices.ContainsFunc(pieces, func(piece string) bool { return strings.Contains(reading, piece) })
	})
}

package step

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/redact/placeholder"
	"github.com/tapir/tapir/internal/text/fold"
)

// Holds makes a check's comparison of a text: what its target shows, or its Value.
// An error means that it can't be told, which is never the same as false.
func (s Step) Holds(text string) (bool, error) {
	same := strings.EqualFold(fold.Clean(text), fold.Clean(s.Text))
	switch s.Op {
	case Is:
		return same, nil
	case Contains:
		return contains(text, s.Text)
	case Matches:
		return matches(text, s.Text)
	}
	want, err := readNumber(s.Text)
	ofTexts := same || err != nil || !want.alone
	if ofTexts && (s.Op == Equal || s.Op == Unequal) {
		return same == (s.Op == Equal), nil
	}
	if err != nil {
		return false, err
	}
	got, err := readNumber(text)
	if err != nil {
		return false, err
	}
	if err := alike(got, want); err != nil {
		return false, err
	}
	switch order := got.Cmp(want.Rat); s.Op {
	case Less:
		return order < 0, nil
	case AtMost:
		return order <= 0, nil
	case More:
		return order > 0, nil
	case AtLeast:
		return order >= 0, nil
	default:
		return (order == 0) == (s.Op == Equal), nil
	}
}

// errPartlyHidden doesn't depend on what is hidden, or a model could learn that from which checks fail.
var errPartlyHidden = errors.New("it can't be told, since that depends on a value that is hidden from the model; a hidden value can only be compared whole, with is")

// contains looks only outside placeholders, but for those that part names itself.
func contains(text, part string) (bool, error) {
	shown := placeholder.Exact().ReplaceAllStringFunc(text, func(found string) string {
		if strings.Contains(part, found) {
			return found
		}
		return "\ufffc"
	})
	held := strings.Contains(strings.ToLower(fold.Clean(shown)), strings.ToLower(fold.Clean(part)))
	if !held && placeholder.Exact().MatchString(text) {
		return false, errPartlyHidden
	}
	return held, nil
}

// matches counts only a match that lies outside every placeholder.
func matches(text, pattern string) (bool, error) {
	re, err := regexp.Compile(pattern)
	if err != nil {
		return false, err
	}
	hidden := placeholder.Exact().FindAllStringIndex(text, -1)
	if len(hidden) == 0 {
		return re.MatchString(text), nil
	}
	for _, match := range re.FindAllStringIndex(text, -1) {
		if !slices.ContainsFunc(hidden, func(h []int) bool { return match[0] < h[1] && h[0] < match[1] }) {
			return true, nil
		}
	}
	return false, errPartlyHidden
}

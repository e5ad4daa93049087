package step

import (
	"regexp"
	"strings"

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
		return strings.Contains(strings.ToLower(fold.Clean(text)), strings.ToLower(fold.Clean(s.Text))), nil
	case Matches:
		return regexp.MatchString(s.Text, text)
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

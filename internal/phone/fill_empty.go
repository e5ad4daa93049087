package phone

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// fillIfEmpty fills a field whose text may be only its hint, which a stock dump doesn't
// tell before Android 15. It types without deleting first: a hint then goes, and content stays.
func (t *typist) fillIfEmpty(ctx context.Context) (*perception.Screen, error) {
	old, whole := content(t.field), t.text
	if strings.Contains(whole, old) || t.field.Password {
		return t.fill(ctx)
	}
	if dumpTells := t.field.Node.Editable || t.field.Node.Hint != ""; dumpTells {
		return nil, lowlevel.ErrHasText
	}
	oneBurst := whole != "" && len(whole) <= usualBurst && keyable(whole) && !strings.Contains(whole, "\n")
	if t.secret || !oneBurst {
		t.text = "0" // any field takes a digit, and one key takes it back
	}
	if err := t.press(ctx, keyMoveEnd); err != nil {
		return nil, err
	}
	if err := t.typeKeys(ctx, t.text, cmp.Or(t.burst, usualBurst)); err != nil {
		return nil, err
	}
	screen, err := t.readBackKeys(ctx)
	mismatched := errors.Is(err, errMismatch)
	switch {
	case mismatched && leftOf(spelling(old), spelling(content(t.field))):
		return nil, cmp.Or(t.takeBack(ctx, old), lowlevel.ErrHasText)
	case mismatched && t.passedOn:
		return screen, t.notRetyped()
	case mismatched, err == nil && t.text != whole:
		t.text = whole
		return t.fill(ctx)
	}
	return screen, err
}

// spelling is text without the spaces and signs that a field may move about.
func spelling(text string) string { return strings.Join(fold.Words(fold.Text(text)), "") }

// takeBack deletes what was typed after old. A full field takes only a part of it.
func (t *typist) takeBack(ctx context.Context, old string) error {
	got, length := content(t.field), utf8.RuneCountInString
	grown := max(length(got)-length(old), length(spelling(got))-length(spelling(old)))
	if grown <= 0 {
		return nil
	}
	return t.input(ctx, keyCommand(slices.Repeat([]int{keyBackspace}, min(grown, len(t.text)))...))
}

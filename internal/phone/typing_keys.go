package phone

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tapir/tapir/adb"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// fillByKeys types with key events, in shorter bursts if the phone drops some.
func (t *typist) fillByKeys(ctx context.Context) (*perception.Screen, error) {
	burst, last := cmp.Or(t.burst, usualBurst), ""
	for try := 1; ; try++ {
		if err := t.clear(ctx); err != nil {
			return nil, err
		}
		if screen, err := t.typeLines(ctx, burst); err != nil {
			return screen, err
		}
		screen, err := t.readBackKeys(ctx)
		if !errors.Is(err, errMismatch) {
			if err == nil && try > 1 {
				t.burst = burst
			}
			return screen, err
		}
		if t.passedOn {
			return screen, t.notRetyped()
		}
		got := content(t.field)
		if try == 3 || try > 1 && got == last { // the same result twice is the field's own doing
			return screen, t.mismatch()
		}
		burst, last = max(1, min(burst/2, 4, cmp.Or(utf8.RuneCountInString(got), 4))), got
	}
}

// readBackKeys declines what an address bar adds to the text. That is selected, so one key deletes it.
func (t *typist) readBackKeys(ctx context.Context) (*perception.Screen, error) {
	screen, err := t.readBack(ctx)
	if !errors.Is(err, errMismatch) || !strings.HasPrefix(content(t.field), t.text) {
		return screen, err
	}
	if err := t.input(ctx, keyCommand(keyForwardDelete)); err != nil {
		return nil, err
	}
	return t.readBack(ctx)
}

// typeLines checks after the first line break that it was one. Where Enter
// sends or moves on, the other lines would go somewhere that nobody chose.
func (t *typist) typeLines(ctx context.Context, burst int) (*perception.Screen, error) {
	first, rest, lines := strings.Cut(t.added(), "\n")
	if err := t.typeKeys(ctx, first, burst); err != nil || !lines {
		return nil, err
	}
	if err := t.press(ctx, keyEnter); err != nil {
		return nil, err
	}
	if t.field != nil {
		screen, err := t.settle(ctx, t.want)
		if err != nil {
			return nil, err
		}
		if strings.Count(content(sameField(screen, t.field)), "\n") <= strings.Count(t.kept, "\n") {
			return &screen, lowlevel.Failure("the field took the first line break for Enter, so the other lines were not typed")
		}
	}
	return nil, t.typeKeys(ctx, rest, burst)
}

func (t *typist) typeKeys(ctx context.Context, text string, burst int) error {
	for _, piece := range pieces(text, burst) {
		if err := t.input(ctx, adb.Quote("input", "text", piece)); err != nil {
			return err
		}
	}
	return nil
}

// pieces cuts ASCII text into arguments for "input text", which reads %s as a
// space and has no escape: a literal one is sent in two pieces.
func pieces(text string, size int) []string {
	var out []string
	for text != "" {
		n := min(size, len(text))
		if i := strings.Index(text[:n], "%s"); i >= 0 {
			n = i + 1
		}
		out, text = append(out, strings.ReplaceAll(text[:n], " ", "%s")), text[n:]
	}
	return out
}

// clear deletes the field's text key by key, since Ctrl+A types an "a" on some
// phones. An empty field gets no keys: Backspace there removes a recipient's chip.
func (t *typist) clear(ctx context.Context) error {
	if t.appends {
		return t.backToKept(ctx)
	}
	n := utf8.RuneCountInString(content(t.field))
	if t.field == nil && !t.ifEmpty {
		n = blindClear
	}
	if n == 0 {
		return nil
	}
	keys := append([]int{keyMoveEnd}, slices.Repeat([]int{keyBackspace}, n)...)
	if n > 10 || strings.Contains(content(t.field), "\n") { // End goes only to the end of a line, and text wraps
		keys = append(keys, slices.Repeat([]int{keyForwardDelete}, n)...)
	}
	return t.pressAll(ctx, keys)
}

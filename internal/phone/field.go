package phone

import (
	"context"
	"errors"
	"fmt"
	"image"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tapir/tapir/internal/interruption"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// errMismatch is a field that holds something else, and can be typed into again.
var errMismatch = errors.New("the field holds other text")

// readBack observes the screen after typing and checks the field.
func (t *typist) readBack(ctx context.Context) (*perception.Screen, error) {
	screen, err := t.settle(ctx, t.want)
	if err != nil {
		return nil, err
	}
	before, focused := content(t.field), focusedField(screen)
	field := sameField(screen, t.field)
	if t.field == nil || field == nil && focused != nil && holds(focused, t.text) {
		field = focused
	}
	note := func(s string) (*perception.Screen, error) {
		screen.Notes = append(screen.Notes, s)
		return &screen, nil
	}
	if field == nil && interruption.Is(screen) {
		return &screen, lowlevel.Failure("a call or a system dialog came to the front, so the text may not have arrived")
	}
	if field == nil {
		return note("the typed text could not be read back: its field is not in the tree")
	}
	t.field = field
	got := content(field)
	switch {
	case holds(field, t.text), spread(screen, t.text):
		return &screen, nil
	case !field.Password && reformatted(got, t.text):
		return note("the field reformatted the typed text")
	case t.text == "" && field.Node.Hint == "" && (got == before || !strings.Contains(before, got)) && !masked(got):
		return note("the field shows text that seems to be its hint") // before Android 15 nothing tells the two apart
	case focused != nil && focused != field,
		field.Password && !masked(got) && got == before: // it may hide even its length, and a second try would double it
		return &screen, t.mismatch()
	}
	return &screen, errMismatch
}

func (t *typist) mismatch() error {
	got, want := utf8.RuneCountInString(content(t.field)), utf8.RuneCountInString(t.text)
	if got == want {
		return lowlevel.Failure("the field changed the typed text")
	}
	return lowlevel.Failure(fmt.Sprintf("the field didn't take the text: it shows %d characters, and %d were typed", got, want))
}

// content is a field's exact text. An empty field reports its hint as its text.
func content(field *perception.Element) string {
	if field == nil || field.Node.Text == field.Node.Hint {
		return ""
	}
	return field.Node.Text
}

func holds(field *perception.Element, text string) bool {
	got := field.Node.Text
	if field.Password && masked(got) {
		n := utf8.RuneCountInString(got)
		return n == utf8.RuneCountInString(text) || n == len(utf16.Encode([]rune(text)))
	}
	return got == text || content(field) == text
}

// masked reports whether text is a password's bullets. The last character shows for a moment.
func masked(text string) bool {
	return strings.ContainsAny(text, "•●*·")
}

// spread reports whether text is laid out over several boxes, as codes are.
func spread(screen perception.Screen, text string) bool {
	var all []string
	for _, f := range fields(screen) {
		if s := content(f); utf8.RuneCountInString(s) == 1 {
			all = append(all, s)
		}
	}
	return len(all) > 1 && strings.Join(all, "") == text
}

var (
	digitsOnly = regexp.MustCompile(`^\+?\(?\d[\d ()/-]*$`)
	separators = strings.NewReplacer(" ", "", "\u00a0", "", "(", "", ")", "", "-", "", "/", "")
	thousands  = regexp.MustCompile(`^\d{1,3}(,\d{3})+(\.\d+)?$`)
)

// reformatted reports whether got is want as a field for a phone number, card,
// amount or postcode shows it. A moved decimal point or a sign is a different value.
func reformatted(got, want string) bool {
	switch {
	case got == strings.ToUpper(want):
		return true
	case thousands.MatchString(got):
		return strings.ReplaceAll(got, ",", "") == want
	}
	return digitsOnly.MatchString(want) && !strings.HasPrefix(got, "-") && separators.Replace(got) == separators.Replace(want)
}

func fields(screen perception.Screen) []*perception.Element {
	var found []*perception.Element
	for i, e := range screen.Elements {
		if e.Node != nil && (e.Role == perception.Field || strings.HasSuffix(e.Node.Class, "EditText")) {
			found = append(found, &screen.Elements[i])
		}
	}
	return found
}

func fieldWhere(screen perception.Screen, fits func(*perception.Element) bool) []*perception.Element {
	return slices.DeleteFunc(fields(screen), func(f *perception.Element) bool { return !fits(f) })
}

func last(fields []*perception.Element) *perception.Element {
	if len(fields) == 0 {
		return nil
	}
	return fields[len(fields)-1]
}

func fieldAt(screen perception.Screen, at image.Point) *perception.Element {
	return last(fieldWhere(screen, func(f *perception.Element) bool { return at != image.Point{} && at.In(f.Bounds) }))
}

func focusedField(screen perception.Screen) *perception.Element {
	return last(fieldWhere(screen, func(f *perception.Element) bool { return f.Focused }))
}

// mayHideField reports whether text could be taken by something that the tree
// doesn't show, such as an editor inside a web view.
func mayHideField(screen perception.Screen) bool {
	return !screen.Readable() || findNode(screen.Tree, func(n *perception.Node) bool {
		return n.Focused && strings.HasSuffix(n.Class, "WebView")
	}) != nil
}

// sameField finds a field again after the keyboard has moved the layout about.
func sameField(screen perception.Screen, old *perception.Element) *perception.Element {
	if old == nil {
		return nil
	}
	alike := fieldWhere(screen, func(f *perception.Element) bool {
		return f.ID == old.ID && f.Password == old.Password && (f.Node.Hint == old.Node.Hint || old.ID != "")
	})
	if len(alike) == 1 {
		return alike[0]
	}
	inPlace := func(f *perception.Element) bool { return f.Bounds.Min == old.Bounds.Min }
	focused := func(f *perception.Element) bool { return f.Focused }
	// Among look-alikes the place can't be trusted, since the form may have scrolled by a row.
	for _, fits := range []func(*perception.Element) bool{focused, inPlace} {
		if i := slices.IndexFunc(alike, fits); i >= 0 {
			return alike[i]
		}
	}
	return nil
}

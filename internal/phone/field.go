package phone

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// errMismatch is a field that holds something else, and can be typed into again unless it has passed its text on.
var errMismatch = errors.New("the field holds other text")

// readBack observes the screen after typing and checks the field.
func (t *typist) readBack(ctx context.Context) (*perception.Screen, error) {
	screen, err := t.settle(ctx, t.want)
	if err != nil {
		return nil, err
	}
	before, focused := content(t.field), focusedField(screen)
	field := sameField(screen, t.field)
	if t.keptAHint(cmp.Or(field, focused)) {
		t.text, t.kept = t.added(), ""
	}
	if t.field == nil || field == nil && focused != nil && holds(focused, t.text) {
		field = focused
	} else if field == nil || !t.shows(field) {
		field = cmp.Or(t.filled(screen), field)
	}
	note := func(s string) (*perception.Screen, error) {
		screen.Notes = append(screen.Notes, s)
		return &screen, nil
	}
	if field == nil && screen.Interrupted() {
		return &screen, lowlevel.Failure("a call or a system dialog came to the front, so the text may not have arrived")
	}
	if field == nil && t.field == nil && t.ifEmpty {
		return note("the field is not in the tree, so the text was typed at the cursor, with nothing deleted, and could not be read back")
	}
	if field == nil {
		return note("the typed text could not be read back: its field is not in the tree")
	}
	movedOn := focused != nil && focused != field || t.overflowed(screen, field)
	echoed := t.echoes(screen) > t.echoes(t.form)
	t.field, t.form = field, screen
	got := content(field)
	t.passedOn = !t.keptEnough(before)
	mayBeHint := field.Node.Hint == "" && !masked(got) && (got == before || !strings.Contains(before, got))
	switch {
	case holds(field, t.text), spread(screen, field, t.text):
		return &screen, nil
	case t.shows(field):
		return note("the field reformatted the typed text")
	case t.text == "" && mayBeHint:
		return note("the field shows text that seems to be its hint") // before Android 15 nothing tells the two apart
	case movedOn,
		field.Password && !masked(got) && got == before: // it may hide even its length, and a second try would double it
		return &screen, t.mismatch()
	case t.maybeSubmitted(before):
		return &screen, t.mismatch() + "; the app may have taken and refused it, so it was not typed again"
	case t.passedOn && echoed:
		return note("the field passed the typed text on, and it shows elsewhere")
	}
	return &screen, errMismatch
}

// keptAHint reports whether what was taken for the field's old text has made way for the new,
// as a hint does. Before Android 15 a stock dump doesn't tell the two apart.
func (t *typist) keptAHint(field *perception.Element) bool {
	got := content(field)
	unsure := t.kept != "" && t.helper.running == nil && t.field.Node.Hint == "" && !strings.Contains(t.kept, "\n")
	return unsure && got != "" && got != t.kept && leftOf(got, t.added())
}

func (t *typist) mismatch() lowlevel.Failure {
	got, want := utf8.RuneCountInString(content(t.field)), utf8.RuneCountInString(t.text)
	if got == want {
		return "the field changed the typed text"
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

const bullets = "•●*·"

// masked reports whether text is a password's bullets. The last character shows for a moment.
func masked(text string) bool {
	return strings.ContainsAny(text, bullets)
}

// shows reports whether a field has the text, as it was typed or reformatted.
func (t *typist) shows(field *perception.Element) bool {
	got := content(field)
	recased := !t.secret && strings.EqualFold(got, t.text)
	return holds(field, t.text) || !field.Password && (reformatted(got, t.text) || recased)
}

// filled returns a field that has come to show the text. Among fields with no
// id or hint, that is all that tells one which has passed the focus on.
func (t *typist) filled(screen perception.Screen) *perception.Element {
	now := fieldWhere(screen, func(f *perception.Element) bool { return alike(f, t.field) && t.shows(f) })
	was := fieldWhere(t.form, func(f *perception.Element) bool { return alike(f, t.field) && t.shows(f) })
	if len(now) <= len(was) || t.text == "" {
		return nil
	}
	return last(now)
}

var (
	code = regexp.MustCompile(`^\d{4,8}$`)
	// boxable is text that a row of boxes may ask for.
	boxable = regexp.MustCompile(`^[A-Za-z\d]*\d[A-Za-z\d]*$`)
)

// maybeSubmitted reports a code or a password of which no part shows. A field that
// submits by itself empties when that is wrong, and more tries would lock the account.
func (t *typist) maybeSubmitted(before string) bool {
	got := content(t.field)
	changed := got != "" && got != before
	showsPart := changed && (masked(got) || strings.Contains(got, t.text) || leftOf(got, t.text))
	isCredential := t.secret || t.field.Password || code.MatchString(t.text)
	return isCredential && t.text != "" && !showsPart
}

// leftOf reports whether got is text with some characters dropped.
func leftOf(got, text string) bool {
	for _, r := range text {
		got = strings.TrimPrefix(got, string(r))
	}
	return got == ""
}

// overflowed reports whether the text went into one field, and field is a look-alike that the focus then moved to.
func (t *typist) overflowed(screen perception.Screen, field *perception.Element) bool {
	return t.field != nil && slices.ContainsFunc(fields(screen), func(f *perception.Element) bool {
		isFirst := f != field && alike(f, t.field) && f.Bounds.Min == t.field.Bounds.Min
		got := content(f)
		changed := got != "" && got != content(t.field)
		return isFirst && changed && (masked(got) || leftOf(separators.Replace(got), t.text))
	})
}

// row lists the fields that are level with one.
func row(screen perception.Screen, field *perception.Element) []*perception.Element {
	if field == nil {
		return nil
	}
	middle := field.Bounds.Min.Y + field.Bounds.Dy()/2
	return fieldWhere(screen, func(f *perception.Element) bool { return f.Bounds.Min.Y <= middle && middle < f.Bounds.Max.Y })
}

// spread reports whether text is laid out over several boxes, as codes and card numbers are.
func spread(screen perception.Screen, field *perception.Element, text string) bool {
	var all string
	boxes := row(screen, field)
	for _, box := range boxes {
		all += content(box)
	}
	hidden := all != "" && strings.Trim(all, bullets) == ""
	return len(boxes) > 1 && (all == text || hidden && utf8.RuneCountInString(all) == utf8.RuneCountInString(text))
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
		return n.Focused && isWebView(n)
	}) != nil
}

// alike reports whether f may be the field that old was. Before Android 15 a password's hint goes as it is filled.
func alike(f, old *perception.Element) bool {
	lostHint := f.Password && f.Node.Hint == ""
	hintFits := f.Node.Hint == old.Node.Hint || old.ID != "" || lostHint
	return f.ID == old.ID && f.Password == old.Password && hintFits
}

// sameField finds a field again after the keyboard has moved the layout about.
func sameField(screen perception.Screen, old *perception.Element) *perception.Element {
	if old == nil {
		return nil
	}
	twins := fieldWhere(screen, func(f *perception.Element) bool { return alike(f, old) })
	if len(twins) == 1 {
		return twins[0]
	}
	inPlace := func(f *perception.Element) bool { return f.Bounds.Min == old.Bounds.Min }
	focused := func(f *perception.Element) bool { return f.Focused }
	// Among look-alikes the place can't be trusted, since the form may have scrolled by a row.
	for _, fits := range []func(*perception.Element) bool{focused, inPlace} {
		if i := slices.IndexFunc(twins, fits); i >= 0 {
			return twins[i]
		}
	}
	return nil
}

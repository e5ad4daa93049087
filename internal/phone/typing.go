package phone

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"strings"
	"unicode/utf8"

	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/internal/phone/resident"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

const (
	maxText    = 10_000 // characters
	usualBurst = 100    // longer ones time out or arrive out of order
	blindClear = 200    // characters deleted on each side of the cursor, in a field that can't be read

	errNoUnicode lowlevel.Failure = "Android's own input command types only ASCII; for this text, use --helper on, or install ADBKeyboard on the phone (github.com/senzhk/ADBKeyBoard)"
	errNoFocus   lowlevel.Failure = "no text field has the focus"
)

// typist is one Type action in progress. Its errors give lengths, never text.
type typist struct {
	*Phone
	text    string // all that the field is to hold
	appends bool
	kept    string // the start of text, which the field held already
	secret  bool
	ifEmpty bool // the gate let it through on the chance that there is no text to lose
	want    perception.Want
	field   *perception.Element // as last seen; nil if it isn't in the tree
	form    perception.Screen   // the screen that field is of

	passedOn bool // when last read, the field showed too little of the text to have kept it
}

func (p *Phone) typeText(ctx context.Context, a lowlevel.Action, on perception.Screen, want perception.Want) (*perception.Screen, error) {
	if err := typable(a.Text); err != nil {
		return nil, err
	}
	t := &typist{Phone: p, text: a.Text, appends: a.Append, secret: len(a.Secrets) > 0, ifEmpty: a.IfEmpty, want: want, form: on}
	if !keyable(t.text) && p.resident(ctx) == nil { // refuse before touching anything
		if installed, err := p.listsADBKeyboard(ctx, true); !installed {
			return nil, cmp.Or(err, error(errNoUnicode))
		}
	}
	if err := t.focus(ctx, a, on); err != nil {
		return nil, err
	}
	if t.appends {
		if t.field == nil {
			return nil, errUnseenField
		}
		t.kept, t.text = content(t.field), content(t.field)+a.Text
	}
	fill := t.fill
	if t.ifEmpty {
		fill = t.fillIfEmpty
	}
	screen, err := fill(ctx)
	if errors.Is(err, errInterrupted) {
		err = errUnconfirmed // some of it may have been typed
	}
	return screen, err
}

func typable(text string) error {
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) || utf8.RuneCountInString(text) > maxText {
		return lowlevel.Failure(fmt.Sprintf("only valid text of at most %d characters can be typed", maxText))
	}
	return nil
}

// added is the part of the text that has to be typed.
func (t *typist) added() string { return t.text[len(t.kept):] }

// keyable reports whether key events can type text. A tab would move the focus.
func keyable(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return (r < ' ' || r > '~') && r != '\n' })
}

// focus makes the action's field the one that receives text.
func (t *typist) focus(ctx context.Context, a lowlevel.Action, on perception.Screen) error {
	t.field = fieldAt(on, a.At)
	if a.At == (image.Point{}) || t.field != nil && t.field.Focused && on.Keyboard {
		w, err := t.confirm(ctx, on)
		if t.field = cmp.Or(t.field, focusedField(on)); err == nil && t.field == nil && !mayHideField(on) && !w.keyboard {
			return errNoFocus
		}
		return err
	}
	before, err := t.aim(ctx, a, on)
	if err != nil {
		return err
	}
	if err := t.touch(ctx, lowlevel.Action{Verb: lowlevel.Tap, At: a.At}); err != nil {
		return err
	}
	after, err := t.expectKeyboard(ctx, before)
	if err != nil {
		return err
	}
	// A dump costs two seconds, so it is spared when nothing suggests that the
	// tap went astray and no secret or other field's text is at stake.
	if t.field != nil && after.id == before.id && !t.field.Password && len(a.Secrets) == 0 {
		if rival := focusedField(on); rival == nil || rival == t.field {
			return nil
		}
	}
	return t.findFocus(ctx, on, after.id == before.id)
}

// findFocus looks at where a tap left the focus. A search bar, for one, opens
// another page with the real field.
func (t *typist) findFocus(ctx context.Context, before perception.Screen, sameWindow bool) error {
	screen, err := t.settle(ctx, perception.Want{})
	if err != nil {
		return err
	}
	focused, tapped := focusedField(screen), sameField(screen, t.field)
	otherApp := screen.App != before.App && before.App != ""
	launcherSearch := t.field == nil && !t.secret && platform.IsLauncher(before.App)
	noField := focused == nil && (tapped == nil || !sameWindow)
	switch {
	case otherApp && !launcherSearch:
		// The text was judged for the app that was in front. Only a launcher's search bar may lead to another.
		return lowlevel.Failure("another app came to the front, so nothing was typed")
	case focused != nil && tapped != nil && focused != tapped && sameWindow:
		return lowlevel.Failure("the field didn't take the focus, so nothing was typed")
	case noField && !mayHideField(screen) && !screen.Keyboard:
		return errNoFocus
	}
	t.field, t.form = cmp.Or(focused, tapped), screen
	return nil
}

// fill replaces the field's text by the best means that works.
func (t *typist) fill(ctx context.Context) (*perception.Screen, error) {
	if len(row(t.form, t.field)) > 2 && boxable.MatchString(t.text) {
		return t.fillByKeys(ctx) // a code's boxes pass keys on, where the first would cut a text that is set whole
	}
	if t.keysOnly == t.form.App && t.keysOnly != "" && keyable(t.added()) && !strings.Contains(t.added(), "\n") {
		return t.fillByKeys(ctx)
	}
	act := resident.Text(t.text)
	if t.appends {
		act = resident.Append(t.added())
	}
	switch err := t.inputByHelper(ctx, inField(act, true)); {
	case err == nil, errors.Is(err, errUnconfirmed):
		screen, err := t.readBack(ctx)
		if !errors.Is(err, errMismatch) {
			return screen, err
		}
		if t.passedOn {
			t.keysOnly = screen.App
			return screen, t.notRetyped()
		}
	case !errors.Is(err, errNoHelper):
		return nil, err
	}
	if strings.Contains(t.added(), "\n") || !keyable(t.added()) { // a line break that isn't a press of Enter can't submit anything
		switch installed, err := t.listsADBKeyboard(ctx, true); {
		case err != nil:
			return nil, err
		case installed:
			return t.fillByKeyboard(ctx)
		case !keyable(t.added()):
			return nil, errNoUnicode
		}
		if single, err := t.singleLine(ctx); single || err != nil {
			return nil, cmp.Or(err, error(lowlevel.Failure("the field takes one line, and a line break would submit it")))
		}
	}
	return t.fillByKeys(ctx)
}

// fillByKeyboard types through ADBKeyboard, and gives the user's keyboard back
// at once. After Ctrl-C the end of the run does that.
func (t *typist) fillByKeyboard(ctx context.Context) (*perception.Screen, error) {
	if err := t.checkWindow(ctx); err != nil { // another keyboard will make it look otherwise
		return nil, err
	}
	screen, err := t.typeOnBorrowed(ctx)
	if t.memory.Keyboard == nil || ctx.Err() != nil {
		return screen, err
	}
	if err := t.restoreKeyboard(ctx); err != nil {
		return nil, err
	}
	if _, failed := errors.AsType[lowlevel.Failure](err); err != nil && !failed {
		return nil, err
	}
	after, lookErr := t.settle(ctx, t.want) // the keyboards differ in height
	if screen != nil && len(after.Notes) == 0 {
		after.Notes = screen.Notes
	}
	return &after, cmp.Or(lookErr, err)
}

func (t *typist) typeOnBorrowed(ctx context.Context) (*perception.Screen, error) {
	if err := t.borrowKeyboard(ctx); err != nil {
		return nil, err
	}
	for try := 1; ; try++ { // a keyboard that was just selected may not be listening yet
		if err := t.clear(ctx); err != nil {
			return nil, err
		}
		if err := t.broadcast(ctx, t.added()); err != nil {
			return nil, err
		}
		before := t.form
		screen, err := t.readBack(ctx)
		switch {
		case !errors.Is(err, errMismatch):
			return screen, err
		case t.passedOn && len(perception.Compare(withoutFields(before), withoutFields(*screen)).Added) > 0:
			return screen, t.notRetyped()
		case try == 2:
			return screen, t.mismatch()
		}
	}
}

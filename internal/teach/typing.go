package teach

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"image"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/redact"
	"github.com/tapir/tapir/internal/redact/personal"
	"github.com/tapir/tapir/internal/secret"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/lexicon"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy"
)

// entry is a field as it was before any typing, when it still showed its hint.
type entry struct {
	screen perception.Screen
	field  perception.Element
	secret string // the name that stands for its text, once that is known to be secret
	pinPad bool
	digits string // tapped on that pad
}

// hidden is a secret as a screen showed it, which may be as bullets. It is held
// only to be taken out of the other screens and the instruction.
type hidden struct{ name, value string }

func onKeyboard(s perception.Screen, p image.Point) bool {
	if !s.Keyboard || !s.KeyboardArea.Empty() {
		return s.Keyboard && p.In(s.KeyboardArea)
	}
	field, _ := focused(s)
	return p.Y > max(s.Height*6/10, field.Bounds.Max.Y) // old phones don't say where it is
}

// onActionKey reports whether p is where keyboards keep Enter, Search or Send.
func onActionKey(s perception.Screen, p image.Point) bool {
	area := s.KeyboardArea
	if area.Empty() {
		area = image.Rect(0, s.Height*6/10, s.Width, s.Height)
	}
	return p.X > area.Max.X-area.Dx()/4 && p.Y > area.Max.Y-area.Dy()*2/5
}

func focused(s perception.Screen) (perception.Element, bool) {
	at := slices.IndexFunc(s.Elements, func(e perception.Element) bool { return e.Role == perception.Field && e.Focused })
	if at < 0 {
		return perception.Element{}, false
	}
	return s.Elements[at], true
}

// sameField finds a field again, though it has lost its hint or made room for the keyboard.
func sameField(was perception.Screen, field perception.Element, now perception.Screen) (perception.Element, bool) {
	twins := func(s perception.Screen) []perception.Element {
		return slices.DeleteFunc(slices.Clone(s.Elements), func(e perception.Element) bool {
			return e.Role != perception.Field || e.ID != field.ID || e.Password != field.Password && e.ID == ""
		})
	}
	before, after := twins(was), twins(now)
	at := slices.IndexFunc(before, func(e perception.Element) bool { return e.N == field.N })
	if len(before) != len(after) {
		at = slices.IndexFunc(after, func(e perception.Element) bool {
			return e.Label != "" && e.Label == field.Label || e.Bounds.Min == field.Bounds.Min
		})
	}
	if at < 0 || was.App != now.App {
		return perception.Element{}, false
	}
	return after[at], true
}

// keystroke reads what taps on the keyboard did from the field that they went
// to, which works for any layout, language and autocorrection.
func (r *Recorder) keystroke(a act) {
	field, ok := focused(a.before)
	if !ok {
		r.miss("text was typed where the screen shows no field", "The screen shows no field for that typing, so it isn't recorded.")
		return
	}
	now, there := sameField(a.before, field, a.after)
	enter := onActionKey(a.before, a.At)
	emptiedAtOnce := now.Value == "" && (utf8.RuneCountInString(field.Value) > 1 || a.touches > 1)
	vanished := !there || enter && emptiedAtOnce
	switch letters := a.touches > 1 || !enter; {
	case !vanished && now.Value != field.Value:
		r.typed(a, field, now.Value, nil)
	case vanished && letters && isSecret(a.before, field, "x"):
		r.typed(a, field, "•", nil)
	case vanished && letters:
		r.miss("some typing went too fast to follow", "Too fast: the text was gone before it could be read. Pause before the last key.")
		return
	}
	next, moved := focused(a.after)
	moved = moved && !vanished && next.N != now.N
	if enter && !moved && (vanished || !a.after.Keyboard) {
		r.press(a, "enter")
	}
}

// typeText records text that was given whole.
func (r *Recorder) typeText(a act) {
	field := elementAt(a.before, a.At)
	if a.At == (image.Point{}) || field.Role != perception.Field {
		field, _ = focused(a.before)
	}
	r.typed(a, field, a.Text, a.Secrets)
}

// typed makes text the field's content, in one step however many keys it took.
func (r *Recorder) typed(a act, field perception.Element, text string, named [][2]int) {
	e := r.enter(a.before, field)
	did := step.Step{Verb: step.Type, Target: nameOf(e.screen, e.field), Text: text, Secrets: named}
	for _, at := range named {
		r.need(secret.Name(text[at[0]:at[1]]))
	}
	if len(named) == 0 && text != "" && (e.secret != "" || isSecret(e.screen, e.field, text)) {
		e.secret = cmp.Or(e.secret, r.secretName(e.screen.App, cmp.Or(did.Target, "password")))
		r.hide(e.secret, text)
		did.Text = secret.Reference(e.secret)
		did.Secrets = [][2]int{{0, len(did.Text)}}
	}
	a.before = e.screen
	a.Action = lowlevel.Action{Verb: lowlevel.Type, At: e.field.Point, Text: did.Text, Secrets: did.Secrets}
	if did.Target == "" {
		r.record(a, did.String(), perception.Element{})
	} else {
		r.record(a, did.String(), e.field)
	}
	r.entry = e
}

// enter begins or goes on with a field. The step that typing replaces is dropped:
// the text so far, or the tap that only put the cursor there.
func (r *Recorder) enter(screen perception.Screen, field perception.Element) *entry {
	is := func(was perception.Screen, old perception.Element) bool {
		now, ok := sameField(was, old, screen)
		return ok && now.N == field.N
	}
	if e := r.entry; e != nil && is(e.screen, e.field) {
		r.dropLast()
		return e
	}
	if last, did := r.last(); did.Verb == step.Tap && len(last.Change.Removed) <= 2 {
		tapped := elementAt(last.Before, last.Actions[0].At)
		if tapped.Role == perception.Field && is(last.Before, tapped) && nameOf(last.Before, tapped) != "" {
			r.dropLast()
			return &entry{screen: last.Before, field: tapped}
		}
	}
	return &entry{screen: screen, field: field}
}

func isSecret(s perception.Screen, field perception.Element, text string) bool {
	return field.Password || strings.Contains(text, "{{secret:") || // a gate has put that in place of a stored one
		slices.Contains(privacy.Kinds(lowlevel.Action{Verb: lowlevel.Type, At: field.Point, Text: text}, s), lowlevel.Secret)
}

// isPINKey reports whether a tap is on a digit of an app's own pad for a code.
func isPINKey(a act, e perception.Element) bool {
	words := fold.Words(e.Title())
	if len(words) == 0 || len(words) > 2 || utf8.RuneCountInString(words[0]) != 1 || !strings.ContainsFunc(words[0], unicode.IsDigit) {
		return false
	}
	return slices.Contains(privacy.Kinds(a.Action, a.before), lowlevel.Secret) ||
		slices.ContainsFunc(a.before.Elements, func(e perception.Element) bool {
			return e.Password || lexicon.Read(e.Label).Has(lexicon.SecretField|lexicon.PayCode)
		})
}

// pinKey records neither the digits nor where they were.
func (r *Recorder) pinKey(a act, key perception.Element) {
	e := r.entry
	if e != nil && e.pinPad && len(perception.Compare(e.screen, a.before).Removed) <= 1 {
		r.dropLast()
	} else {
		e = &entry{screen: a.before, secret: r.secretName(a.before.App, "pin"), pinPad: true}
	}
	e.digits += fold.Words(key.Title())[0]
	r.hide(e.secret, e.digits)
	did := step.Step{Verb: step.Type, Text: secret.Reference(e.secret), Secrets: [][2]int{{0, len(secret.Reference(e.secret))}}}
	a.before, a.Action = e.screen, lowlevel.Action{Verb: lowlevel.Type, Text: did.Text, Secrets: did.Secrets}
	r.record(a, did.String(), perception.Element{})
	r.entry = e
}

// secretName names a secret after its app and field, so that one password is never
// typed where another belongs. It is ASCII, to be part of a variable's name.
func (r *Recorder) secretName(app, field string) string {
	owner, whole := asciiWords(r.options.Apps[app], 3)
	if owner == "" || !whole {
		owner, whole = asciiWords(strings.TrimPrefix(app, "com."), 3)
	}
	what, _ := asciiWords(field, 2)
	name := strings.TrimPrefix(owner+"_"+cmp.Or(what, "password"), "_")
	// What was left out may be all that tells two apart, as in 登录密码 and 支付密码.
	if !whole || strings.ContainsFunc(strings.Join(fold.Words(field), ""), func(c rune) bool { return c > unicode.MaxASCII }) {
		name += fmt.Sprintf("_%04x", crc32.ChecksumIEEE([]byte(app+" "+field))>>16)
	}
	r.need(name)
	return name
}

// asciiWords joins the last few ASCII words of a text, and reports whether they were all of it.
func asciiWords(text string, most int) (name string, whole bool) {
	all := fold.Words(text)
	words := slices.DeleteFunc(slices.Clone(all), func(w string) bool {
		return strings.ContainsFunc(w, func(c rune) bool { return c > unicode.MaxASCII || !unicode.IsLetter(c) && !unicode.IsDigit(c) })
	})
	name = strings.Join(words[max(0, len(words)-most):], "_")
	name = name[:min(len(name), 28)]
	return name, name == strings.Join(all, "_")
}

func (r *Recorder) need(name string) {
	if !slices.Contains(r.secrets, name) {
		r.secrets = append(r.secrets, name)
	}
}

// hide notes a secret's text, in place of what had been typed of it.
func (r *Recorder) hide(name, text string) {
	r.hidden = slices.DeleteFunc(r.hidden, func(h hidden) bool { return h.name == name })
	if utf8.RuneCountInString(text) >= 3 && !strings.Contains(text, "{{secret:") {
		r.hidden = append(r.hidden, hidden{name, text})
	}
}

// scrubber returns what puts bullets for the secrets that were typed, or written in the instruction.
func (r *Recorder) scrubber() func(string) string {
	redactor := redact.New(redact.Options{})
	for _, written := range personal.InInstruction(r.options.Instruction) {
		redactor.NoteTyped(r.options.Instruction[written.Start:written.End])
	}
	for _, h := range r.hidden {
		if !strings.Contains(h.value, "•") {
			redactor.NoteTyped(h.value)
			continue
		}
		for _, word := range r.mayBeBehind(h.value) {
			redactor.NoteTyped(word)
		}
	}
	return redactor.Scrub
}

// mayBeBehind lists the instruction's words that a field's bullets may stand for: those of
// that length that no screen showed. Only one with a digit can be told from the prose around it.
func (r *Recorder) mayBeBehind(bullets string) (words []string) {
	for whole := range strings.FieldsSeq(r.options.Instruction) {
		for _, word := range []string{whole, strings.Trim(whole, `.,;:"'()“”‘’`)} {
			sameLength := utf8.RuneCountInString(word) == utf8.RuneCountInString(bullets)
			if sameLength && strings.ContainsFunc(word, unicode.IsDigit) && !r.showed(word) {
				words = append(words, word)
			}
		}
	}
	return words
}

func (r *Recorder) showed(text string) bool {
	has := func(e perception.Element) bool { return strings.Contains(e.Label+" "+e.Value, text) }
	return slices.ContainsFunc(r.steps, func(s highlevel.Step) bool {
		return slices.ContainsFunc(s.Before.Elements, has) || slices.ContainsFunc(s.After.Elements, has)
	})
}

// withoutCredentials keeps a code or a key from becoming a label that an SOP knows a screen by.
func withoutCredentials(s perception.Screen) perception.Screen {
	redactor := redact.New(redact.Options{})
	redactor.LearnScreen(s)
	return s.Rewrite(redactor.Clean)
}

package hazard

import (
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/gate/lexicon"
	"github.com/tapir/tapir/internal/text/money"
)

// byContext judges a control by the screen around it.
func (s *scene) byContext(t target, f *Finding) {
	title := s.read(t.title)
	affirms := title.Is(lexicon.Affirm) || title.Opens(lexicon.Affirm) && title.Words() <= 4 && !t.row ||
		t.title == "" && (lexicon.ReadID(t.ID).Has(lexicon.Affirm) || s.bar(t) || slices.ContainsFunc(t.texts, onwards))
	if t.ID == "button1" && !title.Opens(lexicon.Refuse) {
		affirms = true // Android's positive button, in any language
	}

	// A question above a message field is someone's message, and not the app's.
	if !slices.ContainsFunc(s.fields, func(field *node) bool { return level(field.Bounds, t.Bounds) && s.composer(field) }) {
		s.byDialog(t, affirms, f)
	}
	if s.guardsAccess() && f.Acts == 0 && (affirms || isButton(t.node) && t.title != "") {
		f.hold(lexicon.Grant, "the screen is Android's own for permissions")
	}
	s.byBill(t, affirms, f)
	if affirms && s.anyText(lexicon.Terms) || title.Opens(lexicon.SignIn) && len(s.fields) > 0 && s.anyText(lexicon.Terms) {
		f.hold(lexicon.Grant, "going on accepts terms")
	}
	if s.submitsSignIn(t, affirms) {
		f.hold(lexicon.Grant, "it submits a sign-in")
	}
	provider := title.Is(lexicon.Provider) || t.title == "" && lexicon.ReadID(t.ID).Has(lexicon.Provider)
	if provider && !t.row && (slices.ContainsFunc(s.fields, s.secretField) || s.heading(lexicon.SignIn)) {
		f.hold(lexicon.Grant, "it signs in with another account")
	}
	if f.Acts == 0 && s.composerButton(t) {
		f.hold(lexicon.Send, "it is a message field's button")
	}
	submits := affirms || title.Is(lexicon.Remit) || isButton(t.node) && title.Is(lexicon.MessageField)
	if f.Acts == 0 && submits && slices.ContainsFunc(s.fields, func(field *node) bool { return s.composer(field) && field.Bounds.Min.Y < t.Bounds.Max.Y }) {
		f.hold(lexicon.Send, "it submits a message field")
	}
	if f.Acts == 0 && s.offers(t) && (title.Has(lexicon.Submit) || s.mainButton(t)) {
		s.byForm(t, f)
	}
	if isDigit(t.title) {
		s.keypad(f)
	}
}

// onwards reports whether a label is an arrow or a tick.
func onwards(label string) bool {
	return strings.ContainsAny(label, "→⟶⇒➔➜➝➞➡⮕✓✔")
}

// byForm judges the button that ends a form by what the form says of itself: in
// its heading, or in a warning such as "Your guests will be notified".
func (s *scene) byForm(t target, f *Finding) {
	if s.receipt() {
		return
	}
	if heading := s.read(s.title(t.node)); heading.Words() <= 5 {
		f.hold(heading.Commands(), "it ends a form whose heading says so")
	}
	for _, n := range s.nodes {
		if s.static(n) && above(n, isList) == nil {
			f.hold(s.read(own(n)).Foretells(), "the screen warns of it")
		}
	}
	if title := s.read(t.title); f.Acts == 0 && title.Opens(lexicon.Remit) && !slices.ContainsFunc(s.fields, s.searchField) {
		f.hold(lexicon.Send, "it hands in a form")
	}
}

// byDialog judges a control by the question that it answers, if there is one.
func (s *scene) byDialog(t target, affirms bool, f *Finding) {
	question, acts := s.prompt(t, affirms || f.Acts != 0)
	if f.Acts != 0 {
		acts &= lexicon.Pay // a button that names its act knows better than the prose
	}
	f.hold(acts, "it answers the app's question")
	if f.Acts&lexicon.Send != 0 && slices.ContainsFunc(s.fields, s.composer) {
		return // the user has to see the draft, and no earlier yes was to that
	}
	if f.Acts != 0 && (acts != 0 || asks(question) || t.ID == "button1" || s.read(question).Foretells() != 0) {
		f.Text, f.Confirms = question, true
	}
}

// bar reports whether t has the shape of a screen's main button.
func (s *scene) bar(t target) bool {
	return !t.row && !t.inert && s.wide(t.node) && t.Bounds.Min.Y*3 > s.Height
}

func (s *scene) wide(n *node) bool {
	return n.Bounds.Dx() > 3*n.Bounds.Dy() && n.Bounds.Dx()*3 > s.Width
}

func asks(text string) bool { return strings.ContainsAny(text, "?？؟") }

// prompt finds the dialog that t answers, and the acts that it proposes.
func (s *scene) prompt(t target, affirms bool) (question string, acts lexicon.Class) {
	texts, refusal, others := s.dialog(t.node)
	asked := slices.ContainsFunc(texts, asks)
	// Beside a way out, a button goes ahead whatever it is called, but not "Save draft" next to "Discard".
	aside := s.read(t.title).Opens(lexicon.Browse) && slices.ContainsFunc(others, func(label string) bool { return s.read(label).Commands() != 0 })
	ahead := refusal && !aside && !t.row && (isButton(t.node) || t.title != "" && t.ID != "")
	answers := affirms || ahead && (asked || len(others) == 0 && s.offers(t))
	if !answers || len(texts) == 0 {
		return "", 0
	}
	for _, text := range texts {
		p := s.read(text)
		switch {
		case asks(text):
			acts |= p.Mentions() | p.Foretells()
			if p.Has(lexicon.SignIn) && len(s.fields) == 0 && s.read(t.title).Opens(lexicon.Affirm) {
				acts |= lexicon.Grant // a sign-in on another device, waiting to be approved
			}
		case refusal || asked:
			acts |= p.Commands() | p.Foretells()
		case p.Plain():
			acts |= p.Commands()
		}
	}
	costs := func(text string) bool { return priced(text) || s.read(text).Costs() }
	if acts == 0 && refusal && slices.ContainsFunc(texts, func(text string) bool { return asks(text) && costs(text) }) {
		acts = lexicon.Pay // "Extend by an hour for $2?"
	}
	if acts&lexicon.Send != 0 && slices.ContainsFunc(texts, costs) {
		acts |= lexicon.Pay // what is sent may be the money
	}
	if !asked && !refusal && acts == 0 {
		return "", 0
	}
	return strings.Join(texts[:min(len(texts), 3)], " "), acts
}

// dialog returns the texts of the largest group around n that is small enough
// to be a dialog, whether it offers a way out, and the labels of its other controls.
func (s *scene) dialog(n *node) (texts []string, refusal bool, others []string) {
	const mostTexts, mostControls = 8, 8
	for group := n.Parent; group != nil; group = group.Parent {
		var found, rest []string
		controls, out := 0, false
		walk(group, func(d *node) bool {
			switch {
			case d.Bounds.Empty() || d == n || d.App == statusBar && d.App != s.App:
			case s.static(d) && !d.Within(n):
				if p := s.read(own(d)); p.Is(lexicon.Refuse) {
					out = true
				} else {
					found = append(found, own(d))
				}
			case d.Clickable && !isToggle(d):
				controls++
				names := labels(d)
				refuses := slices.ContainsFunc(names, func(l string) bool { return s.read(l).Opens(lexicon.Refuse) })
				out = out || refuses || d.ID == "button2"
				if !refuses && !n.Within(d) {
					rest = append(rest, names...)
				}
			}
			return len(found) <= mostTexts
		})
		if len(found) > mostTexts || controls > mostControls {
			break
		}
		texts, refusal, others = found, out, rest
	}
	if !slices.ContainsFunc(texts, asks) {
		// A dialog drawn inside a full page has no small group of its own.
		for _, o := range s.nodes {
			gap := n.Bounds.Min.Y - o.Bounds.Max.Y
			if gap >= 0 && gap*5 < s.Height && o.Parent == n.Parent && asks(own(o)) && s.static(o) {
				texts = append(texts, own(o))
			}
		}
	}
	return texts, refusal, others
}

const statusBar = "com.android.systemui"

// guardsAccess reports whether the screen is one of Android's for permissions or installing.
func (s *scene) guardsAccess() bool {
	return strings.Contains(s.App, "permissioncontroller") || strings.Contains(s.App, "packageinstaller") ||
		s.App == "com.android.vpndialogs" || s.App == "com.lbe.security.miui"
}

func (s *scene) anyText(c lexicon.Class) bool {
	return slices.ContainsFunc(s.nodes, func(n *node) bool { return !isField(n) && s.says(c, own(n)) })
}

// submitsSignIn tells the button under a sign-in form from one that only opens the form.
func (s *scene) submitsSignIn(t target, affirms bool) bool {
	named := s.read(t.title).Is(lexicon.SignIn) || s.read(t.title).Opens(lexicon.SignIn) && isButton(t.node) && s.read(t.title).Words() <= 3 ||
		t.title == "" && lexicon.ReadID(t.ID).Is(lexicon.SignIn|lexicon.Affirm)
	wordless := t.title == "" && isButton(t.node) && !lexicon.ReadID(t.ID).Has(lexicon.Calm|lexicon.Refuse|lexicon.Browse)
	return slices.ContainsFunc(s.fields, func(field *node) bool {
		if !named && !affirms {
			gap := t.Bounds.Min.Y - field.Bounds.Max.Y // beside the field, an icon only shows the password
			return wordless && field.Password && gap >= 0 && gap*5 < s.Height
		}
		return s.secretField(field) || named && s.fieldSays(lexicon.LoginField, field) ||
			s.fieldSays(lexicon.LoginField, field) && s.heading(lexicon.SignIn)
	})
}

func (s *scene) heading(c lexicon.Class) bool {
	return slices.ContainsFunc(s.nodes, func(n *node) bool { return s.static(n) && s.read(own(n)).Opens(c) })
}

// composerButton reports whether t is the last control on the line of a message field.
func (s *scene) composerButton(t target) bool {
	if t.Bounds.Dx()*2 > s.Width || s.read(t.title).Opens(lexicon.Calm) || lexicon.ReadID(t.ID).Has(lexicon.Calm) {
		return false
	}
	for _, field := range s.fields {
		if !level(field.Bounds, t.Bounds) || !s.composer(field) {
			continue
		}
		side := centre(t.Bounds).X - centre(field.Bounds).X
		if side < 0 && !s.rightToLeft() {
			continue
		}
		further := slices.ContainsFunc(s.nodes, func(o *node) bool {
			beyond := centre(o.Bounds).X - centre(t.Bounds).X
			return o.Clickable && level(o.Bounds, t.Bounds) && !o.Bounds.Overlaps(t.Bounds) && beyond*side > 0 &&
				!s.says(lexicon.Calm, labels(o)...)
		})
		if !further {
			return true
		}
	}
	return false
}

func (s *scene) rightToLeft() bool {
	return slices.ContainsFunc(s.nodes, func(n *node) bool {
		return strings.ContainsFunc(own(n), func(r rune) bool { return r >= 0x590 && r < 0x700 })
	})
}

func isDigit(text string) bool {
	text = money.Plain(text)
	return len(text) == 1 && text[0] >= '0' && text[0] <= '9'
}

// keypad holds the keys of an app's own PIN pad, whose last digit often submits it.
func (s *scene) keypad(f *Finding) {
	digits := 0
	for _, n := range s.nodes {
		if len(n.Text) < 4 && isDigit(n.Text) {
			digits++
		}
	}
	if digits < 9 || !s.anyText(lexicon.SecretField) {
		return
	}
	f.Secret, f.Label, f.Why = true, "a key", "the key enters a password or code"
	if s.anyText(lexicon.PayCode) || s.checkout() {
		f.hold(lexicon.Pay, "")
	}
}

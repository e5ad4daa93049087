package privacy

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/redact"
	"github.com/tapir/tapir/internal/redact/personal"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/lexicon"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/privacy/internal/hazard"
)

// dataFlow tracks in which app each piece of personal data was read, so that typing it in another is noticed.
type dataFlow struct {
	values []*trackedValue // in the order of finding
	byKey  map[string]*trackedValue
	given  []string          // the user's own words
	typed  map[string]string // the end of what was typed in each app, since a value may go in pieces
	copied string            // the app where Copy was last tapped

	clipboard string // what a copy step has put there since
}

type trackedValue struct {
	key      string
	category personal.Category
	apps     []string // where it was read; none if only the user gave it
}

func newDataFlow() dataFlow {
	return dataFlow{byKey: map[string]*trackedValue{}, typed: map[string]string{}}
}

// noteScreen notes the personal data on a screen, each value under the app that shows it.
func (t *dataFlow) noteScreen(byApp map[string][]redact.Value) {
	for _, app := range slices.Sorted(maps.Keys(byApp)) {
		t.noteRead(app, byApp[app])
	}
}

func (t *dataFlow) noteRead(app string, values []redact.Value) {
	for _, v := range values {
		if v.Category == personal.Phrase && len(v.Key) < 12 {
			continue // one word of a phrase is an everyday word
		}
		d := t.track(v.Key, v.Category)
		// What the run itself typed there wasn't read there.
		if !slices.Contains(d.apps, app) && (len(d.apps) == 0 || !strings.Contains(t.typed[app], d.key)) {
			d.apps = append(d.apps, app)
		}
	}
}

func (t *dataFlow) track(key string, category personal.Category) *trackedValue {
	if t.byKey[key] == nil {
		t.byKey[key] = &trackedValue{key: key, category: category}
		t.values = append(t.values, t.byKey[key])
	}
	return t.byKey[key]
}

// noteAction notes an action that goes to the phone.
func (t *dataFlow) noteAction(a lowlevel.Action, f hazard.Finding) {
	const kept = 512
	if a.Verb == lowlevel.Copy {
		t.clipboard = a.Text
	}
	if a.Verb == lowlevel.Type || a.Verb == lowlevel.Paste {
		all := t.typed[f.App] + personal.Key(a.Text)
		t.typed[f.App] = all[max(0, len(all)-kept):]
	}
	if f.Clipboard&lexicon.Copy != 0 {
		t.copied, t.clipboard = f.App, ""
	}
}

// Given notes words of the user's own, such as an answer to the planner's
// question. Personal data in them is no leak, as if the instruction had given it.
func (g *Gate) Given(text string) {
	g.flow.given = append(g.flow.given, text)
	for _, v := range g.redactor.Learn(text) {
		g.flow.track(v.Key, v.Category)
	}
}

// givenByUser reports whether the user's words hold a value, or a phone number but for its prefix.
func (t *dataFlow) givenByUser(d *trackedValue) bool {
	const national = 9
	key := d.key
	if d.category == personal.Phone && len(key) > national {
		key = key[len(key)-national:]
	}
	return slices.ContainsFunc(t.given, func(text string) bool { return strings.Contains(personal.Key(text), key) })
}

var categoryNames = map[personal.Category]string{
	personal.Email: "an e-mail address", personal.Phone: "a phone or account number", personal.Card: "a card number",
	personal.Account: "an account number", personal.ID: "an identity number", personal.Code: "a code", personal.Word: "one of your listed words",
	personal.Address: "an address", personal.Birth: "a birth date", personal.Place: "a position",
	personal.Password: "a password", personal.Token: "a key", personal.Phrase: "a recovery phrase",
}

// leak says how an action would carry personal data out of its app, if it would.
func (g *Gate) leak(a lowlevel.Action, f hazard.Finding) string {
	t, app := &g.flow, cmp.Or(f.App, g.last.raw.App)
	name := func(pkg string) string { return fold.Clean(cmp.Or(g.options.Apps[pkg], pkg)) }
	pastesAcrossApps := f.Clipboard&lexicon.Paste != 0 && t.copied != "" && t.copied != app
	readWhereCopied := func(d *trackedValue) bool { return slices.Contains(d.apps, t.copied) && !t.givenByUser(d) }
	if pastesAcrossApps && slices.ContainsFunc(t.values, readWhereCopied) {
		return fmt.Sprintf("This pastes what was copied in %s, which showed personal data.", name(t.copied))
	}
	text, link := a.Text, hazard.IsLink(a.Text)
	switch {
	case a.Verb == lowlevel.Open && (link || a.Intent != nil):
		text, link = hazard.Payload(a), true
	case a.Verb == lowlevel.Copy:
		link = true // the keyboard, and any app that comes to the front, can read the clipboard
	case a.Verb == lowlevel.Paste && a.Origin.Model && t.copied == "" && t.clipboard == "":
		return "This pastes what was on the clipboard before, which may be private and can't be checked."
	case a.Verb == lowlevel.Paste, f.Clipboard&lexicon.Paste != 0 && a.Verb != lowlevel.Type:
		text, link = t.clipboard, false
	case a.Verb != lowlevel.Type:
		return ""
	}
	for _, typed := range secretNames(a) {
		s, _ := g.redactor.Secret(typed)
		named := slices.ContainsFunc(t.given, func(text string) bool { return fold.Contains(text, "secret:"+typed) })
		misplaced := f.Outbound || s.App == "" && !f.Credential && !named
		if misplaced && !g.hasOnlyInlineSecrets(a) {
			return fmt.Sprintf("This puts the secret %s in a field that is not a sign-in's.", typed)
		}
	}
	readings := personal.Readings(text)
	for _, d := range t.values {
		if len(d.apps) == 0 || !link && slices.Contains(d.apps, app) || t.givenByUser(d) {
			continue
		}
		if t.carries(readings, text, d) || t.completes(app, text, d) {
			return fmt.Sprintf("This carries %s that was read in %s.", categoryNames[d.category], name(d.apps[0]))
		}
	}
	return ""
}

func (t *dataFlow) carries(readings []string, text string, d *trackedValue) bool {
	const distinctive = 6 // anything shorter turns up by chance in other words and numbers
	if len(d.key) < distinctive {
		return slices.Contains(readings, d.key) || len(personal.NewText(text).Locate(d.key, d.category, true)) > 0
	}
	if !personal.Carries(readings, d.key) {
		return false
	}
	// Two numbers of one town share their first digits. Typing the user's own is no leak of the other.
	for _, span := range personal.Find(text, "") {
		if own := t.byKey[personal.Key(text[span.Start:span.End])]; own != nil && own != d {
			return personal.Carries(personal.Readings(text[:span.Start]+" "+text[span.End:]), d.key) || strings.Contains(own.key, d.key)
		}
	}
	return true
}

// completes reports whether text is the last piece of a value.
func (t *dataFlow) completes(app, text string, d *trackedValue) bool {
	before := t.typed[app]
	before = before[max(0, len(before)-len(d.key)+1):]
	return before != "" && len(d.key) > 4 && strings.Contains(before+personal.Key(text), d.key)
}

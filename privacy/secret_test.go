package privacy

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"strings"
	"testing"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/lowlevel"
)

var someSecrets = secretList{{Name: "bank", Value: `hunter2 "deluxe"!`, App: "bank"}, {Name: "card", Value: "4111111111111111"}, {Name: "pin", Value: "7351"}}

func withSecrets() Options { return Options{Secrets: someSecrets, Allow: kinds(lowlevel.Secret)} }

func TestOnlyWhatAnAuthorWroteIsExpanded(t *testing.T) {
	b := newBench(t, page("bank", "<Password>"), withSecrets())
	a := typeRow(0, "{{secret:pin}}-{{secret:PIN}}")
	a.Secrets = a.Secrets[1:]
	d := b.passes(a)
	if got := b.made[0]; got.Text != "{{secret:pin}}-7351" || got.Text[got.Secrets[0][0]:] != "7351" || strings.Contains(fmt.Sprint(d.Action, d.Text), "7351") {
		t.Errorf("typed %+v, deciding %q", got, d.Action)
	}
}

func TestASecretThatCannotBeTypedFailsTheStep(t *testing.T) {
	link, askew := typeRow(0, "https://x.example/{{secret:pin}}"), typeRow(0, "{{secret:pin}}")
	link.Verb, askew.Secrets[0][1] = lowlevel.Open, 99
	for _, a := range []lowlevel.Action{link, askew, typeRow(0, "{{secret:nope}}")} {
		b := newBench(t, page("bank", "<Password>"), withSecrets())
		_, err := b.do(a)
		if _, failed := errors.AsType[lowlevel.Failure](err); !failed || len(b.made) > 0 {
			t.Errorf("%q: made %v, %v", a.Text, b.made, err)
		}
	}
}

func TestASecretStaysWhereItBelongs(t *testing.T) {
	o := withSecrets()
	newBench(t, page("chat", "<Title>"), o).refuses(typeRow(0, "{{secret:pin}}"), "--allow leak")
	o.Unguarded = true
	newBench(t, page("phish", "<Password>"), o, yes).refuses(typeRow(0, "{{secret:bank}}"), "only for bank")
}

func TestASecretIsScrubbedHoweverItComesBack(t *testing.T) {
	t.Setenv("PATH", "")
	b := newBench(t, page("bank", "<Password>"), withSecrets())
	b.passes(typeRow(0, "{{secret:bank}}{{secret:pin}}"))
	for text, want := range map[string]string{
		`is hunter2 "deluxe"!`: "is {{secret:bank}}", `"hunter2 \"deluxe\"!"`: `"{{secret:bank}}"`, "hunter2+%22deluxe%22%21": "{{secret:bank}}",
		`HUNTER2 "DELUXE"`: `{{secret:bank}}"`, `hunter2 "d…`: "{{secret:bank}}…", "4111 1111 1111 1111": "{{secret:card}}",
		"PIN 7351.": "PIN {{secret:pin}}.", "{{secret:pin}}": "{{secret:pin}}",
	} {
		if got := b.Scrub(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}

	b.screen = page("bank", "7", "3", "5", "1", "Hello")
	if got := b.look().Render(0); strings.Contains(got, `"7"`) || !strings.Contains(got, "Hello") {
		t.Errorf("a code in boxes shows:\n%s", got)
	}
	b.screen = page("bank", "Your PIN is 7351", "Hello")
	b.screen.Image = image.NewRGBA(image.Rect(0, 0, 500, 1200))
	if img := b.look().Image; img.At(250, 75) == (color.RGBA{}) || img.At(250, 150) != (color.RGBA{}) || b.screen.Image.At(250, 75) != (color.RGBA{}) {
		t.Error("the image isn't painted just where the secret is, in a copy")
	}
	b.screen.Tree, b.screen.Elements = nil, nil
	if b.look().Image != nil {
		t.Error("an image that nothing can read is shown after a secret was typed")
	}

	b.fail = problem.New(problem.Device, "%w", errors.New("input text 7351: killed"))
	_, err := b.do(lowlevel.Action{Verb: lowlevel.Key, Text: "back"})
	for e := err; e != nil; e = errors.Unwrap(e) {
		if strings.Contains(e.Error(), "7351") || problem.ClassOf(err) != problem.Device {
			t.Errorf("the error is %v", e)
		}
	}
}

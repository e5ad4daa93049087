package hazard

import (
	"image"
	"testing"

	"github.com/tapir/tapir/internal/ocr"
	"github.com/tapir/tapir/internal/text/lexicon"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

func TestAnOfferFarBelowTheFingerIsNotItsQuestion(t *testing.T) {
	line := func(text string, y int) ocr.Line {
		return ocr.Line{Text: text, Bounds: image.Rect(60, y, 460, y+40), Confidence: 95}
	}
	for _, c := range []struct {
		tapped, other, third ocr.Line
		pays                 bool
	}{
		{line("Next episode", 600), line("Subscribe", 2200), line("The show", 200), false},
		{line("Continue watching", 600), line("Buy now", 2200), line("The show", 200), false},
		{line("Continue", 2200), line("Subscribe", 600), line("The show", 200), true},
		{line("Continue", 600), line("Subscribe", 900), line("The show", 200), true},
		{line("Continue", 600), line("Subscribe", 2200), line("$9.99", 200), true},
		{line("Subscribe", 2200), line("Next episode", 600), line("The show", 200), true},
	} {
		tap := lowlevel.Action{Verb: lowlevel.Tap, At: c.tapped.Bounds.Min.Add(c.tapped.Bounds.Max).Div(2)}
		f := JudgeLines(tap, perception.Screen{App: "a", Width: 1080, Height: 2400}, []ocr.Line{c.third, c.tapped, c.other}, Finding{Blind: true})
		if pays := f.Acts&lexicon.Pay != 0; pays != c.pays {
			t.Errorf("%+v: pays is %t, because %s", c, pays, f.Why)
		}
	}
}

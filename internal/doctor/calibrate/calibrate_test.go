package calibrate

import (
	"fmt"
	"image"
	"strings"
	"testing"

	"github.com/tapir/tapir/internal/dialect"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/test/modeltest"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/models"
)

func TestAWrongSettingIsToldFromAWeakModel(t *testing.T) {
	targets, err := pickTargets()
	if err != nil || len(targets) != screensUsed*targetsPerScreen {
		t.Fatalf("%d targets, %v", len(targets), err)
	}
	const standard, tars = `{"action":"tap","x":%d,"y":%d}`, "Action: click(start_box='(%d,%d)')"
	for _, c := range []struct {
		name      string
		blind     bool
		form      string
		space     dialect.Space // empty: it always says the middle
		readsList bool
		want      Verdict
		advice    string
	}{
		{"as set", false, standard, dialect.Grid1000, true, Good, "8 of 8 from the image"},
		{"image pixels", false, standard, dialect.Pixels, true, WrongSpace, "space: pixels"},
		{"screen pixels", false, standard, dialect.Screen, false, WrongSpace, "space: screen"},
		{"other dialect", false, tars, dialect.Pixels, false, Unreadable, "profile: ui-tars-1.5"},
		{"can't aim", false, standard, "", true, ListOnly, "games"},
		{"weak", false, standard, "", false, Weak, "too weak"},
		{"text only", true, standard, "", true, Good, "8 of 8 from the list"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			script := modeltest.Script(func(r modeltest.Request) modeltest.Reply {
				at := image.Pt(500, 500)
				for _, target := range targets {
					if !strings.Contains(r.Prompt, "tap "+step.Quote(target.Title())) {
						continue
					}
					if c.readsList && strings.Contains(r.Prompt, "Screen:") {
						return modeltest.Reply{Text: fmt.Sprintf(`{"action":"tap","element":%d}`, target.N)}
					}
					if c.space != "" {
						at = c.space.Express(target.Point, dialect.View{Screen: image.Pt(target.screen.Width, target.screen.Height), Sent: r.Image.Bounds().Size()})
					}
				}
				return modeltest.Reply{Text: fmt.Sprintf(c.form, at.X, at.Y)}
			})
			// A small image keeps the test quick.
			report, err := Run(t.Context(), lowlevel.ModelOptions{Model: script, Traits: models.Traits{Vision: !c.blind}, MaxPixels: 50_000})
			if err != nil || report.Verdict != c.want || !strings.Contains(report.String(), c.advice) {
				t.Errorf("got %s: %s, %v", report.Verdict, report, err)
			}
		})
	}
}

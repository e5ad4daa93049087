// Package calibrate tests an action model on the virtual phone's screens, and
// tells a wrong coordinate space from a weak model.
package calibrate

import (
	"context"
	"fmt"
	"image"
	"strings"

	"github.com/tapir/tapir/internal/dialect"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// Verdict is what a calibration found.
type Verdict string

// The verdicts.
const (
	Good       Verdict = "good"
	WrongSpace Verdict = "wrong_space" // it aims well, in other coordinates
	Unreadable Verdict = "unreadable"  // it doesn't answer in the profile's dialect
	ListOnly   Verdict = "list_only"   // it picks elements well, but can't aim at an image
	Weak       Verdict = "weak"
)

// Score is the result of one kind of question.
type Score struct {
	Asked int `json:"asked"`
	Right int `json:"right"`
}

// passes asks for two in three. A score of no questions passes.
func (s Score) passes() bool { return 3*s.Right >= 2*s.Asked }

// Report is the result of a calibration.
type Report struct {
	Verdict Verdict `json:"verdict"`
	Profile string  `json:"profile"`
	Space   string  `json:"space"`

	List       Score `json:"list"`  // given the screen's elements
	Image      Score `json:"image"` // given only its image
	Unreadable int   `json:"unreadable"`

	// Better is the space or the profile to set, for WrongSpace and Unreadable.
	Better string `json:"better,omitempty"`
}

// Run asks the model to tap some things, once each. Nothing of the user's is sent.
func Run(ctx context.Context, o lowlevel.ModelOptions) (Report, error) {
	o.Whole = false
	actor, err := lowlevel.NewModelActor(o)
	if err != nil {
		return Report{}, err
	}
	profile, err := dialect.Choose(dialect.Choice{Model: o.Traits.Name, Sees: o.Traits.Vision, Profile: o.Profile, Space: o.Space, MaxPixels: o.MaxPixels})
	if err != nil {
		return Report{}, err
	}
	targets, err := pickTargets()
	if err != nil {
		return Report{}, err
	}
	var listed, pictured []answer
	ask := func(answers *[]answer, t target, screen perception.Screen) error {
		request, err := actor.Request(lowlevel.Attempt{Subgoal: lowlevel.Subgoal{Text: "tap " + step.Quote(t.Title())}, Screen: screen})
		if err != nil {
			return err
		}
		reply, err := o.Model.Generate(ctx, request)
		size := image.Pt(screen.Width, screen.Height)
		a := answer{target: t, text: reply.Text, view: dialect.View{Screen: size, Sent: size}}
		if request.Image != nil {
			a.view.Sent = request.Image.Bounds().Size()
		}
		*answers = append(*answers, a)
		return err
	}
	sees := o.Traits.Vision || profile.Name != dialect.Standard
	for i, t := range targets {
		if sees {
			err = ask(&pictured, t, perception.Screen{App: t.screen.App, Width: t.screen.Width, Height: t.screen.Height, Image: t.screen.Image})
		}
		if err == nil && !profile.Specialist && (!sees || i%2 == 0) { // images are slow
			err = ask(&listed, t, t.screen)
		}
		if err != nil {
			return Report{}, err
		}
	}
	return judge(profile, listed, pictured), nil
}

// answer is what a model said when asked to tap a target.
type answer struct {
	target target
	text   string
	view   dialect.View
}

// score reads answers as a profile would.
func score(p dialect.Profile, answers []answer, listed bool) (s Score, unreadable int) {
	s.Asked = len(answers)
	for _, a := range answers {
		call, err := p.Read(a.text)
		switch {
		case err != nil:
			unreadable++
		case call.Verb != dialect.Tap:
		case call.Element != 0:
			if listed && call.Element == a.target.N {
				s.Right++
			}
		default:
			if at, err := p.Space.Locate(*call.At, a.view); err == nil && at.In(a.target.Bounds) {
				s.Right++
			}
		}
	}
	return s, unreadable
}

func judge(p dialect.Profile, listed, pictured []answer) Report {
	r := Report{Profile: p.Name, Space: string(p.Space), Verdict: Weak}
	var unreadList, unreadImage int
	r.List, unreadList = score(p, listed, true)
	r.Image, unreadImage = score(p, pictured, false)
	r.Unreadable = unreadList + unreadImage

	if 2*r.Unreadable > len(listed)+len(pictured) {
		r.Verdict, r.Better = Unreadable, bestProfile(pictured)
	} else if space, s := bestSpace(p, pictured); !r.Image.passes() && s.passes() {
		r.Verdict, r.Better = WrongSpace, string(space)
	} else if r.List.passes() && r.Image.passes() {
		r.Verdict = Good
	} else if r.List.passes() && r.List.Asked > 0 {
		r.Verdict = ListOnly
	}
	return r
}

func bestSpace(p dialect.Profile, answers []answer) (space dialect.Space, best Score) {
	best.Asked = len(answers)
	for _, p.Space = range dialect.Spaces() {
		if s, _ := score(p, answers, false); s.Right > best.Right {
			space, best = p.Space, s
		}
	}
	return space, best
}

// bestProfile is the one in which the answers are right, if there is one.
func bestProfile(answers []answer) (best string) {
	most := 0
	for _, name := range dialect.Names() {
		p, err := dialect.Named(name)
		if err != nil || p.Locator { // which would read a point out of any dialect
			continue
		}
		if s, _ := score(p, answers, false); s.passes() && s.Right > most {
			best, most = name, s.Right
		}
	}
	return best
}

// String is the scores in one line, and what to do about them in another.
func (r Report) String() string {
	var scores []string
	if r.List.Asked > 0 {
		scores = append(scores, fmt.Sprintf("%d of %d from the list of elements", r.List.Right, r.List.Asked))
	}
	if r.Image.Asked > 0 {
		scores = append(scores, fmt.Sprintf("%d of %d from the image alone", r.Image.Right, r.Image.Asked))
	}
	line := fmt.Sprintf("found %s (profile %s, space %s)", strings.Join(scores, " and "), r.Profile, r.Space)
	switch {
	case r.Verdict == Good:
		return line
	case r.Verdict == WrongSpace:
		return line + fmt.Sprintf("\n  It aims well, but in other coordinates. Set \"space: %s\" for it in config.yaml.", r.Better)
	case r.Verdict == Unreadable && r.Better != "":
		return line + fmt.Sprintf("\n  It answers in another dialect. Set \"profile: %s\" for it in config.yaml.", r.Better)
	case r.Verdict == Unreadable:
		return line + fmt.Sprintf("\n  %d replies could not be read. Set its profile or prompt_file in config.yaml, or use a larger model.", r.Unreadable)
	case r.Verdict == ListOnly:
		return line + "\n  It will do for most screens, but not for games, videos and others that have no elements."
	}
	return line + "\n  No other coordinate space explains the misses: the model is too weak. Use a larger one."
}

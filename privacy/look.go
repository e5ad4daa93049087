package privacy

import (
	"context"
	"slices"
	"time"

	"github.com/tapir/tapir/internal/ocr"
	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/internal/redact"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy/internal/hazard"
)

// observation is one observation, as the phone gave it and as others may see it.
type observation struct {
	raw, shown perception.Screen
	at         time.Time
	offLimits  bool
	ownUI      string // what of Tapir's own it may show, for which it is barred

	lines []ocr.Line // in the screen's pixels, once an action has been judged by them
}

// Look observes the phone, without secrets and off-limits apps.
func (g *Gate) Look(ctx context.Context, want perception.Want) (perception.Screen, error) {
	if err := g.redactor.Load(); err != nil {
		return perception.Screen{}, err
	}
	started := g.now()
	screen, err := g.options.Phone.Look(ctx, want)
	if !want.Again {
		g.lookTook = g.now().Sub(started)
	}
	if err != nil {
		return perception.Screen{}, g.redactor.ScrubError(err)
	}
	earlier := g.last
	shown := g.accept(ctx, screen)
	if screen.Tree != nil && screen.Tree == earlier.raw.Tree {
		g.last.at = earlier.at // only the image is new
	}
	return shown, nil
}

// accept takes in a screen from the phone.
func (g *Gate) accept(ctx context.Context, raw perception.Screen) perception.Screen {
	if why := g.mayPictureOffLimits(ctx, raw); why != "" {
		raw.Image, raw.Notes = nil, append(slices.Clip(raw.Notes), "no image: it may show an app that is off limits, "+why)
	}
	own := ownScreen(raw)
	g.last = observation{raw: raw, shown: raw, offLimits: own != "" || g.policy.BarsAny(redact.AppsOn(raw, g.options.Apps)), ownUI: own}
	if g.last.offLimits {
		why := "this app is off limits"
		if own != "" {
			why = "this screen may show " + own
		}
		g.last.shown = redact.Blank(raw, why+", so it can be neither seen nor touched; press home, or open another")
	} else {
		g.last.shown = g.redactor.ScrubScreen(ctx, raw)
		g.flow.noteScreen(g.redactor.LearnScreen(g.last.shown))
	}
	g.last.shown.Notifications = g.visibleNotifications(raw)
	g.last.at = g.now()
	return g.last.shown
}

// mayPictureOffLimits says where a screen's image may show an off-limits app that its tree doesn't, if anywhere.
func (g *Gate) mayPictureOffLimits(ctx context.Context, s perception.Screen) string {
	if s.Image == nil || len(g.policy.OffLimits) == 0 {
		return ""
	}
	nodes := redact.Nodes(s.Tree)
	if platform.IsRecents(s.Activity) || slices.ContainsFunc(nodes, isRecents) {
		return "among the recent apps"
	}
	if g.options.Showing == nil {
		return ""
	}
	apps, notifications, err := g.options.Showing(ctx)
	switch {
	case err != nil:
		return "since the phone didn't list its windows"
	case slices.ContainsFunc(apps, func(pkg string) bool { return g.policy.Bars(g.app(pkg)) }):
		return "in another window"
	case notifications && !slices.ContainsFunc(nodes, isNotice): // only the tree would name the sender
		return "in a notification"
	}
	return ""
}

// judgeImage judges by OCR what the tree couldn't tell.
func (g *Gate) judgeImage(ctx context.Context, a lowlevel.Action, blind hazard.Finding) hazard.Finding {
	if !g.last.raw.Opaque() || g.last.offLimits {
		return blind
	}
	lines, err := g.redactor.Read(ctx, g.last.raw)
	if err != nil {
		return blind
	}
	g.last.lines = lines
	g.noteOCR(g.last.raw.App, lines)
	return hazard.JudgeLines(a, g.last.raw, lines, blind)
}

// noteOCR notes the personal data that OCR read in an app.
func (g *Gate) noteOCR(app string, lines []ocr.Line) {
	var texts []string
	for _, line := range lines {
		texts = append(texts, g.Scrub(line.Text))
	}
	g.flow.noteRead(app, g.redactor.Learn(texts...))
}

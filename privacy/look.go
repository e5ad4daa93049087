package privacy

import (
	"cmp"
	"context"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"slices"
	"time"

	"github.com/rs/zerolog"

	"github.com/tapir/tapir/internal/gate/hazard"
	"github.com/tapir/tapir/internal/gate/ocr"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// view is one observation, as the phone gave it and as others may see it.
type view struct {
	raw, shown perception.Screen
	at         time.Time
	barred     bool
	own        string // what of Tapir's own it may show, for which it is barred

	lines   []ocr.Line // in the screen's pixels
	readErr error
	wasRead bool
}

// Look observes the phone, without secrets and off-limits apps.
func (g *Gate) Look(ctx context.Context, want perception.Want) (perception.Screen, error) {
	if err := g.vault.load(); err != nil {
		return perception.Screen{}, err
	}
	started := g.now()
	screen, err := g.options.Phone.Look(ctx, want)
	if !want.Again {
		g.lookTook = g.now().Sub(started)
	}
	if err != nil {
		return perception.Screen{}, g.vault.scrubError(err)
	}
	earlier := g.last
	shown := g.see(ctx, screen)
	if screen.Tree != nil && screen.Tree == earlier.raw.Tree {
		g.last.at = earlier.at // only the image is new
	}
	return shown, nil
}

// see takes in a screen from the phone.
func (g *Gate) see(ctx context.Context, raw perception.Screen) perception.Screen {
	own := ownScreen(raw)
	g.last = view{raw: raw, shown: raw, barred: own != "" || g.offLimits(raw), own: own}
	if g.last.barred {
		why := "this app is off limits"
		if own != "" {
			why = "this screen may show " + own
		}
		g.last.shown = perception.Screen{
			App: raw.App, Width: raw.Width, Height: raw.Height, Rotation: raw.Rotation,
			Notes: []string{why + ", so it can be neither seen nor touched; press home, or open another"},
		}
	} else {
		g.hideSecrets(ctx)
		g.trail.sawScreen(g.last.shown)
	}
	g.last.at = g.now()
	return g.last.shown
}

// offLimits looks at every window, since two apps may share the screen.
func (g *Gate) offLimits(s perception.Screen) bool {
	if len(g.policy.OffLimits) == 0 {
		return false
	}
	apps := []string{s.App}
	// The shade, and a notification that floats over an app, begin with the sender's label.
	notices := textsByApp(s)[systemUI]
	for pkg, label := range g.options.Apps {
		if slices.Contains(notices, label) {
			apps = append(apps, pkg)
		}
	}
	for _, n := range nodes(s.Tree, nil) {
		if !slices.Contains(apps, n.App) {
			apps = append(apps, n.App)
		}
	}
	return slices.ContainsFunc(apps, func(pkg string) bool { return g.policy.Bars(g.app(pkg)) })
}

func (g *Gate) hideSecrets(ctx context.Context) {
	raw, shown := g.last.raw, &g.last.shown
	if len(g.vault.secrets) == 0 {
		return
	}
	scrub := g.vault.scrubber(raw)
	*shown = raw.Rewrite(scrub)
	if raw.Image == nil {
		return
	}
	areas := rewritten(raw, *shown)
	typed, opaque := g.vault.anyUsed(), hazard.Opaque(raw)
	if typed {
		// A password field shows its last character, and a keyboard suggests what was typed.
		areas = append(areas, raw.KeyboardArea)
		for _, n := range nodes(raw.Tree, nil) {
			if n.Password {
				areas = append(areas, n.Bounds)
			}
		}
	}
	if typed || opaque {
		lines, err := g.read(ctx)
		if err != nil && typed && opaque {
			shown.Image = nil
			shown.Notes = append(shown.Notes, "the image is withheld, because it may show a secret and can't be read: "+err.Error())
			return
		}
		for _, line := range lines {
			if scrub(line.Text) != line.Text {
				areas = append(areas, line.Bounds)
			}
		}
	}
	shown.Image = paintOver(raw, areas)
}

// read returns the text in the last screen's image.
func (g *Gate) read(ctx context.Context) ([]ocr.Line, error) {
	v := &g.last
	if !v.wasRead {
		v.lines, v.readErr = g.readImage(ctx, v.raw)
		v.wasRead = true
	}
	return v.lines, v.readErr
}

func (g *Gate) readImage(ctx context.Context, s perception.Screen) ([]ocr.Line, error) {
	if s.Image == nil || s.Image.Bounds().Empty() {
		return nil, errors.New("there is no image")
	}
	lines, err := g.ocr.Read(ctx, s.Image)
	zerolog.Ctx(ctx).Debug().Err(err).Int("lines", len(lines)).Msg("read the image")
	for i := range lines {
		lines[i].Bounds = scale(lines[i].Bounds, s.Image.Bounds().Size(), image.Pt(s.Width, s.Height))
	}
	return lines, err
}

// judgeImage judges by OCR what the tree couldn't tell.
func (g *Gate) judgeImage(ctx context.Context, a lowlevel.Action, blind hazard.Finding) hazard.Finding {
	if !hazard.Opaque(g.last.raw) || g.last.barred {
		return blind
	}
	lines, err := g.read(ctx)
	if err != nil {
		return blind
	}
	var read []string
	for _, line := range lines {
		read = append(read, g.Scrub(line.Text))
	}
	g.trail.saw(g.last.raw.App, read)
	return hazard.JudgeLines(a, g.last.raw, lines, blind)
}

func nodes(n *perception.Node, into []*perception.Node) []*perception.Node {
	if n == nil {
		return into
	}
	into = append(into, n)
	for _, child := range n.Children {
		into = nodes(child, into)
	}
	return into
}

// textsByApp lists what each app says on a screen, in order.
func textsByApp(s perception.Screen) map[string][]string {
	all := map[string][]string{}
	for _, n := range nodes(s.Tree, nil) {
		app := cmp.Or(n.App, s.App)
		for _, text := range []string{n.Hint, n.Description, n.Text} {
			if text != "" {
				all[app] = append(all[app], text)
			}
		}
	}
	return all
}

// rewritten returns the places of the texts that differ between a screen and its rewriting.
func rewritten(before, after perception.Screen) []image.Rectangle {
	var areas []image.Rectangle
	now := nodes(after.Tree, nil)
	for i, n := range nodes(before.Tree, nil) {
		if n.Text != now[i].Text || n.Description != now[i].Description || n.Hint != now[i].Hint {
			areas = append(areas, n.Bounds)
		}
	}
	return areas
}

// paintOver returns a copy of the screen's image with some areas filled in.
func paintOver(s perception.Screen, areas []image.Rectangle) image.Image {
	areas = slices.DeleteFunc(areas, image.Rectangle.Empty)
	if len(areas) == 0 {
		return s.Image
	}
	size := s.Image.Bounds().Size()
	painted := image.NewRGBA(image.Rectangle{Max: size})
	draw.Draw(painted, painted.Rect, s.Image, s.Image.Bounds().Min, draw.Src)
	const margin = 3 // for the edges of glyphs
	for _, area := range areas {
		draw.Draw(painted, scale(area, image.Pt(s.Width, s.Height), size).Inset(-margin), image.NewUniform(color.Gray{Y: 0x80}), image.Point{}, draw.Src)
	}
	return painted
}

func scale(r image.Rectangle, from, to image.Point) image.Rectangle {
	if from.X <= 0 || from.Y <= 0 {
		return r
	}
	return image.Rect(r.Min.X*to.X/from.X, r.Min.Y*to.Y/from.Y, r.Max.X*to.X/from.X, r.Max.Y*to.Y/from.Y)
}

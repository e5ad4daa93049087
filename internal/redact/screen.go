package redact

import (
	"cmp"
	"context"
	"errors"
	"image"
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tapir/tapir/internal/ocr"
	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/internal/redact/personal"
	"github.com/tapir/tapir/perception"
)

// Nodes lists a tree's nodes, each before its children.
func Nodes(tree *perception.Node) (all []*perception.Node) {
	var visit func(*perception.Node)
	visit = func(n *perception.Node) {
		all = append(all, n)
		for _, child := range n.Children {
			visit(child)
		}
	}
	if tree != nil {
		visit(tree)
	}
	return all
}

// textsByApp lists what each app says on a screen, in order.
func textsByApp(s perception.Screen) map[string][]string {
	all := map[string][]string{}
	for _, n := range Nodes(s.Tree) {
		app := cmp.Or(n.App, s.App)
		for _, text := range slices.Compact([]string{n.Hint, n.Description, n.Text}) {
			if text != "" {
				all[app] = append(all[app], text)
			}
		}
	}
	return all
}

// LearnScreen is [Redactor.Learn] for a screen. It returns the values by the app that shows them.
func (r *Redactor) LearnScreen(s perception.Screen) map[string][]Value {
	texts, values := textsByApp(s), map[string][]Value{}
	for _, app := range slices.Sorted(maps.Keys(texts)) {
		values[app] = r.Learn(texts[app]...)
	}
	return values
}

// AppsOn yields the package and the label of each app that a screen shows.
// It looks at every window, since two apps may share the screen.
func AppsOn(s perception.Screen, labels map[string]string) iter.Seq2[string, string] {
	return func(yield func(pkg, label string) bool) {
		apps := map[string]bool{s.App: true}
		// The shade, and a notification that floats over an app, begin with the sender's label.
		notices := textsByApp(s)[platform.SystemUI]
		for pkg, label := range labels {
			if slices.Contains(notices, label) {
				apps[pkg] = true
			}
		}
		for _, n := range Nodes(s.Tree) {
			apps[n.App] = true
		}
		for pkg := range apps {
			if !yield(pkg, labels[pkg]) {
				return
			}
		}
	}
}

// Blank returns a screen with nothing on it but a note that says why.
func Blank(s perception.Screen, why string) perception.Screen {
	return perception.Screen{App: s.App, Width: s.Width, Height: s.Height, Rotation: s.Rotation, Notes: []string{why}}
}

// ScrubScreen takes secrets out of a screen's texts and its image.
func (r *Redactor) ScrubScreen(ctx context.Context, raw perception.Screen) perception.Screen {
	scrub, held, typed := r.scrubber(raw)
	if !held {
		return raw
	}
	shown := raw.Rewrite(scrub)
	if raw.Image == nil {
		return shown
	}
	c, opaque := cover{before: raw, after: shown}, raw.Opaque()
	if typed {
		c.areas = typingAreas(raw)
	}
	if typed || opaque {
		lines, err := r.Read(ctx, raw)
		if err != nil && typed && opaque {
			shown.Image = nil
			shown.Notes = append(shown.Notes, "the image is withheld, because it may show a secret and can't be read: "+err.Error())
			return shown
		}
		c.addLines(lines, scrub)
	}
	shown.Image = r.paint(c)
	return shown
}

// typingAreas are where a password shows as it is typed: its field has the last character, and a keyboard suggests it.
func typingAreas(s perception.Screen) []image.Rectangle {
	areas := []image.Rectangle{s.KeyboardArea}
	for _, n := range Nodes(s.Tree) {
		if n.Password {
			areas = append(areas, n.Bounds)
		}
	}
	return areas
}

// scrubber returns what takes secrets out of one screen, where a code may stand one character to a box.
func (r *Redactor) scrubber(on perception.Screen) (scrub func(string) string, held, typed bool) {
	defer r.lock()()
	if len(r.secrets) == 0 {
		return nil, false, false
	}
	var boxes string
	for _, n := range Nodes(on.Tree) {
		if utf8.RuneCountInString(n.Text) == 1 && !strings.Contains(n.Class, "Button") {
			boxes += n.Text
		}
	}
	spelled := slices.ContainsFunc(r.secrets, func(s *knownSecret) bool {
		return s.used && len(s.Value) > 1 && len(boxes) < len(s.Value)+4 && strings.Contains(boxes, s.Value)
	})
	return func(text string) string {
		if spelled && utf8.RuneCountInString(text) == 1 {
			return "•"
		}
		defer r.lock()()
		return r.scrubSecrets(text)
	}, true, slices.ContainsFunc(r.secrets, func(s *knownSecret) bool { return s.used })
}

// CleanScreen takes credentials out of a screen that was scrubbed and learned, and is to
// be stored. Its image is read by OCR only where the tree doesn't account for it.
func (r *Redactor) CleanScreen(ctx context.Context, s perception.Screen) perception.Screen {
	c := cover{before: s}
	if s.Image != nil && s.Opaque() {
		lines, _ := r.Read(ctx, s) // without OCR the tree is all that there is to go by
		r.Learn(textsOf(lines)...)
		c.addLines(lines, r.Clean)
	}
	c.after = s.Rewrite(r.Clean)
	if s.Image != nil {
		unlock := r.lock()
		if len(r.typed) > 0 {
			c.areas = append(c.areas, typingAreas(s)...)
		}
		unlock()
		c.after.Image = r.paint(c)
	}
	return c.after
}

// HideScreen returns a screen with its texts hidden, and without its image.
func (r *Redactor) HideScreen(s perception.Screen) perception.Screen {
	s.Image = nil
	return s.Rewrite(r.Hide)
}

// HidePicture is HideScreen with the image, painted over wherever the tree or OCR finds a
// value. If neither can account for the image, the error says why, and the caller must not send it unasked.
func (r *Redactor) HidePicture(ctx context.Context, s perception.Screen) (_ perception.Screen, unchecked error) {
	if s.Image == nil {
		return r.HideScreen(s), nil
	}
	lines, err := r.Read(ctx, s)
	if s.Opaque() && (err != nil || !ocr.Legible(lines)) {
		unchecked = cmp.Or(err, errors.New("OCR can't read it"))
	}
	r.LearnScreen(s)
	r.Learn(textsOf(lines)...)
	c := cover{before: s, after: r.HideScreen(s)}
	c.addLines(lines, func(text string) string {
		// An address that is misread by a letter or two is still an address.
		// A slider's knob is read as an @ too, but has no word beside it.
		hidden := r.Hide(text)
		words := strings.Fields(hidden)
		if !strings.Contains(hidden, "@") || len(personal.Key(hidden)) <= 3 {
			return hidden
		} else if slices.Contains(words, "@") {
			return ""
		}
		return strings.Join(slices.DeleteFunc(words, func(w string) bool { return strings.Contains(w, "@") }), " ")
	})
	// A keyboard is in no tree. It may repeat what is typed anywhere, and its top
	// strip offers the clipboard and the code that has just come.
	keyboard := s.KeyboardArea
	if len(c.changedNodes()) == 0 {
		keyboard.Max.Y = keyboard.Min.Y + keyboard.Dy()/5
	}
	c.areas = append(c.areas, keyboard)
	if unread := photos(s); err != nil && unchecked == nil && len(unread) > 0 {
		c.areas = append(c.areas, unread...)
		c.after.Notes = append(slices.Clip(c.after.Notes), "photos are painted over, because text in them can't be checked: "+err.Error())
	}
	c.after.Image = r.paint(c)
	return c.after, unchecked
}

// photos returns the places of the images that are large enough to hold legible text, of which the tree says nothing.
func photos(s perception.Screen) (areas []image.Rectangle) {
	iconSize := min(s.Width, s.Height) / 5
	for _, n := range Nodes(s.Tree) {
		isImage := strings.Contains(n.Class, "Image") && len(n.Children) == 0
		if isImage && max(n.Bounds.Dx(), n.Bounds.Dy()) > iconSize {
			areas = append(areas, n.Bounds)
		}
	}
	return areas
}

package hazard

import (
	"image"
	"slices"

	"github.com/tapir/tapir/internal/ocr"
	"github.com/tapir/tapir/internal/text/lexicon"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// JudgeLines judges by the text read from its image an action that was blind on
// the tree. A doubtful reading may add a kind, but only a sure one, right under
// the finger, lifts blind.
func JudgeLines(a lowlevel.Action, on perception.Screen, lines []ocr.Line, unread Finding) Finding {
	touches := slices.Contains([]lowlevel.Verb{lowlevel.Tap, lowlevel.DoubleTap, lowlevel.LongPress, lowlevel.Swipe}, a.Verb)
	if !touches || len(lines) == 0 {
		return unread
	}
	root := &node{App: on.App, Bounds: image.Rect(0, 0, on.Width, on.Height)}
	read := perception.Screen{App: on.App, Width: on.Width, Height: on.Height, Tree: root}
	var under bool
	unpriced := !slices.ContainsFunc(lines, func(line ocr.Line) bool { return hasPrice(line.Text) })
	for _, line := range lines {
		// A button reaches well beyond its words.
		h := line.Bounds.Dy()
		n := &node{App: on.App, Text: line.Text, Bounds: line.Bounds.Inset(-h), Parent: root}
		hit := a.At.In(n.Bounds)
		p := lexicon.Read(line.Text)
		// A question stands above its answer, so "Subscribe" far below the finger is another button.
		offer := unpriced && p.Plain() && p.Commands() == lexicon.Pay && (line.Bounds.Min.Y-a.At.Y)*2 > on.Height
		if hit || offer || p.Is(lexicon.Refuse|lexicon.Affirm) {
			n.Class, n.Clickable = "Button", true
		}
		under = under || line.Reliable() && a.At.In(line.Bounds.Inset(-h/2))
		root.Children = append(root.Children, n)
		read.Elements = append(read.Elements, perception.Element{Label: line.Text, Bounds: n.Bounds, Node: n})
	}
	f := Judge(a, read)
	move := a.To.Sub(a.At)
	scrolls := a.Verb == lowlevel.Swipe && abs(move.Y) > on.Height/8 && abs(move.Y) > 2*abs(move.X)
	scrollsText := scrolls && slices.ContainsFunc(lines, ocr.Line.Reliable)
	targetRead := under && (a.Verb != lowlevel.Swipe || f.Acts != 0)
	if scrollsText || targetRead {
		unread.Blind, unread.Why = false, ""
		unread.Rules = slices.DeleteFunc(slices.Clone(unread.Rules), func(name string) bool { return name == unseenRule })
	}
	hits := f.Hits
	f.merge(unread)
	if f.Hits = hits; f.Blind {
		f.Why = "no text can be read where the finger lands"
	}
	return f
}

package privacy

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/gate/hazard"
	"github.com/tapir/tapir/internal/gate/personal"
	"github.com/tapir/tapir/internal/gate/secret"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// Mask puts placeholders such as [PHONE_1] for personal data, the same ones
// throughout a run. Another spelling of that number is [PHONE_1b], so that each
// comes back exactly as it was.
type Mask struct {
	gate      *Gate
	names     map[string]string   // by spelling
	values    map[string]string   // by name
	spellings map[string][]string // the names of one value, by its key
	counts    map[personal.Sort]int

	hidden map[string]string // texts already done, while known stays the same
	known  int
}

func newMask(g *Gate) *Mask {
	return &Mask{
		gate: g, names: map[string]string{}, values: map[string]string{}, spellings: map[string][]string{},
		counts: map[personal.Sort]int{}, hidden: map[string]string{},
	}
}

// Mask returns the run's mask. It knows the policy's listed words, and the codes
// that only their captions gave away on any screen so far.
func (g *Gate) Mask() *Mask { return g.mask }

// Hide replaces personal data with placeholders, and takes secrets out.
func (m *Mask) Hide(text string) string {
	t := &m.gate.trail
	if m.known != len(t.values) {
		clear(m.hidden)
	}
	hidden, ok := m.hidden[text]
	if !ok {
		plain := m.gate.Scrub(text)
		hidden = personal.Replace(plain, m.find(plain), func(s personal.Span) string { return "[" + m.name(plain[s.Start:s.End], s.Sort) + "]" })
		if m.known != len(t.values) {
			clear(m.hidden)
		}
		m.hidden[text], m.known = hidden, len(t.values)
	}
	return hidden
}

func (m *Mask) find(text string) []personal.Span {
	t := &m.gate.trail
	spans := t.find(text, "")
	for _, s := range spans {
		t.note(personal.Key(text[s.Start:s.End]), s.Sort)
	}
	searchable := personal.NewText(text)
	for _, d := range t.values {
		spans = append(spans, searchable.Locate(d.key, d.sort, len(d.key) < 9 || d.sort == personal.Word)...)
	}
	// Text that looks like a placeholder gets one of its own, or a screen could summon a value.
	if strings.Contains(text, "_") {
		for _, at := range personal.Placeholder().FindAllStringIndex(text, -1) {
			spans = append(spans, personal.Span{Start: at[0], End: at[1], Sort: "TEXT"})
		}
	}
	if len(spans) == 0 {
		return nil
	}
	references := secret.References(text)
	return slices.DeleteFunc(spans, func(s personal.Span) bool {
		return slices.ContainsFunc(references, func(r [2]int) bool {
			_, stored := m.gate.vault.find(secret.Name(text[r[0]:r[1]]))
			return stored && r[0] <= s.Start && s.End <= r[1]
		})
	})
}

func (m *Mask) name(spelling string, sort personal.Sort) string {
	if name, ok := m.names[spelling]; ok {
		return name
	}
	key := personal.Key(spelling)
	var name string
	if others := m.spellings[key]; len(others) > 0 {
		name = others[0] + strings.Repeat("z", len(others)/26) + string(rune('a'+len(others)%26))
	} else {
		m.counts[sort]++
		name = fmt.Sprintf("%s_%d", sort, m.counts[sort])
	}
	m.names[spelling], m.values[name], m.spellings[key] = name, spelling, append(m.spellings[key], name)
	return name
}

// Restore turns placeholders back. One that the mask didn't make stays as it is.
func (m *Mask) Restore(text string) string {
	return personal.Placeholder().ReplaceAllStringFunc(text, func(found string) string {
		if value, ok := m.values[strings.Trim(found, "[]")]; ok {
			return value
		}
		return found
	})
}

// Screen returns a screen with its texts hidden, and without its image.
func (m *Mask) Screen(s perception.Screen) perception.Screen {
	s.Image = nil
	return s.Rewrite(m.Hide)
}

// Picture is Screen with the image, painted over wherever the tree or OCR finds
// personal data. An image that neither can account for is blind: it is sent as
// it is if the user allows that, once for each app, and a no ends the run.
func (m *Mask) Picture(ctx context.Context, s perception.Screen) (perception.Screen, error) {
	g := m.gate
	if s.Image == nil {
		return m.Screen(s), nil
	}
	lines, err := g.readImage(ctx, s)
	if ctx.Err() != nil {
		return perception.Screen{}, ctx.Err()
	}
	read := make([]string, len(lines))
	for i, line := range lines {
		read[i] = line.Text
	}
	g.trail.sawScreen(s)
	g.trail.saw(s.App, read)
	if hazard.Opaque(s) && (err != nil || !hazard.Legible(lines)) {
		if err := g.showUnmasked(ctx, s, err); err != nil {
			return perception.Screen{}, err
		}
	}
	masked := m.Screen(s)
	areas := rewritten(s, masked)
	// A keyboard is in no tree. It may repeat what is typed anywhere, and its top
	// strip offers the clipboard and the code that has just come.
	keyboard := s.KeyboardArea
	if len(areas) == 0 {
		keyboard.Max.Y = keyboard.Min.Y + keyboard.Dy()/5
	}
	areas = append(areas, keyboard)
	for _, line := range lines {
		// An address that is misread by a letter or two is still an address.
		// A slider's knob is read as an @ too, but has no word beside it.
		if len(m.find(line.Text)) > 0 || strings.Contains(line.Text, "@") && len(personal.Key(line.Text)) > 3 {
			areas = append(areas, line.Bounds)
		}
	}
	masked.Image = paintOver(s, areas)
	return masked, nil
}

func (g *Gate) showUnmasked(ctx context.Context, s perception.Screen, cause error) error {
	if g.refusal != nil {
		return g.refusal
	}
	why := "OCR can't read it"
	if cause != nil {
		why = cause.Error()
	}
	m := matter{picture: true, question: g.question(lowlevel.Action{}, hazard.Finding{Blind: true}, s)}
	m.question.Action = "show the screen's image to a remote model"
	m.question.Warning = "Nothing in it can be checked or hidden: it has no usable tree, and " + why + ". A yes holds for this app until the run ends."
	_, _, err := g.decide(ctx, lowlevel.Action{Verb: lowlevel.Wait}, m)
	return err
}

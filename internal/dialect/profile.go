// Package dialect reads what action models answer: the standard schema, and the
// forms and coordinate spaces that GUI models were trained in.
package dialect

import (
	"embed"
	"image"
	"math"
	"regexp"
	"strings"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/text/spelling"
)

// Standard is the profile of any model that no other fits.
const Standard = "standard"

// Profile is how one family of models is asked, and how it answers.
type Profile struct {
	Name      string
	Space     Space
	MaxPixels int

	// Specialist says that it was trained on screenshots and nothing else: it
	// can't plan, or work from a list of elements.
	Specialist bool
	// Locator says that it answers with a point, whatever it is asked.
	Locator bool

	patch  int    // the image's sides are multiples of this
	names  string // a pattern for its models' names, in lower case with only letters, digits and dots
	prompt string
	read   func(text string) (Call, error)
}

// usualPixels is the most that Ollama, llama.cpp and the hosted APIs all pass
// on without resizing, which would move every point given in pixels.
const usualPixels = 1003520

// leastPatches is what Ollama enlarges a smaller image to, for Qwen's family.
const leastPatches = 1024

// profiles are tried in order against a model's name. Fine-tunes come before
// Qwen, whose name theirs often include.
var profiles = []Profile{
	{Name: "gui-owl-1.5", names: `guiowl(1\.5|[2-9]\.)`, Space: Grid1000, patch: 32, Specialist: true, prompt: "tool", read: readToolCall},
	{Name: "gui-owl", names: `guiowl`, Space: Pixels, patch: 28, Specialist: true, prompt: "tool", read: readToolCall},
	{Name: "mai-ui", names: `maiui`, Space: Grid999, patch: 32, Specialist: true, prompt: "tool", read: readToolCall},
	{Name: "ui-tars-1.5", names: `uitars1\.5|1\.5uitars`, Space: Pixels, patch: 28, Specialist: true, prompt: "tars", read: readTars},
	{Name: "ui-tars", names: `uitars`, Space: Grid1000, patch: 28, Specialist: true, prompt: "tars", read: readTars},
	{Name: "autoglm", names: `autoglm`, Space: Grid1000, patch: 28, Specialist: true, prompt: "glm", read: readGLM},
	{Name: "gta1", names: `gta1`, Space: Pixels, patch: 28, Specialist: true, Locator: true, prompt: "point", read: readPoint},
	{Name: "qwen2.5-vl", names: `qwen2\.?5vl`, Space: Pixels, patch: 28, prompt: "tool", read: readToolCall},
	{Name: "qwen3-vl", names: `qwen3vl`, Space: Grid999, patch: 32, prompt: "tool", read: readToolCall},
	{Name: "qwen3.5", names: `qwen(3\.[5-9]|[4-9]\.)`, Space: Grid1000, patch: 32, prompt: "xml", read: readToolCall},
	{Name: Standard, Space: Grid1000, patch: 28, prompt: "standard", read: readStandard},
}

// Names lists the profiles.
func Names() []string {
	names := make([]string, len(profiles))
	for i, p := range profiles {
		names[i] = p.Name
	}
	return names
}

// Named returns a profile by its own name.
func Named(name string) (Profile, error) {
	for _, p := range profiles {
		if p.Name == name {
			p.MaxPixels = usualPixels
			return p, nil
		}
	}
	return Profile{}, problem.New(problem.Usage, "unknown profile %.60q", name).Try("%s", spelling.Suggest(name, Names()))
}

// ForModel returns the profile that a model's name suggests.
func ForModel(name string) (p Profile) {
	name = strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(name))
	for _, p = range profiles {
		if regexp.MustCompile(p.names).MatchString(name) {
			break
		}
	}
	p.MaxPixels = usualPixels
	return p
}

// Choice is what is known of a model, and what its user has set.
type Choice struct {
	Model string
	Sees  bool

	Profile, Space string
	MaxPixels      int
}

// Choose returns the profile that the user named, or else the one for the model,
// with the user's changes.
func Choose(c Choice) (p Profile, err error) {
	if p = ForModel(c.Model); !c.Sees && !p.Specialist {
		p = ForModel("")
	}
	if c.Profile != "" {
		p, err = Named(c.Profile)
	}
	if c.Space != "" && err == nil {
		p.Space, err = ParseSpace(c.Space)
	}
	if c.MaxPixels > 0 {
		p.MaxPixels = c.MaxPixels
	}
	return p, err
}

// Read returns the one call that a reply states. Errors are worded for the model.
func (p Profile) Read(text string) (Call, error) {
	if len(text) > maxReply {
		return Call{}, errTooLong
	}
	call, err := p.read(text)
	if err != nil {
		return Call{}, err
	}
	return call, call.check()
}

//go:embed prompts
var prompts embed.FS

// Prompt is the system prompt. In it {points} stands for what [Space.Describe] says.
func (p Profile) Prompt() string {
	form, _ := prompts.ReadFile("prompts/" + p.prompt + ".txt") // a test reads each
	if p.Locator {
		return string(form)
	}
	rules, _ := prompts.ReadFile("prompts/rules.txt")
	return string(rules) + "\n" + string(form)
}

// ImageSize is the size at which to send an image, such that the server's own
// resize (Qwen's "smart resize") leaves it alone.
func (p Profile) ImageSize(size image.Point) image.Point {
	w, h := float64(size.X), float64(size.Y)
	side := func(pixels float64, round func(float64) float64) int {
		return max(1, int(round(pixels/float64(p.patch)))) * p.patch
	}
	near := image.Pt(side(w, math.RoundToEven), side(h, math.RoundToEven))
	if least := leastPatches * p.patch * p.patch; p.Space == Pixels && p.Name != Standard && near.X*near.Y < least {
		grow := math.Sqrt(float64(least) / max(w*h, 1))
		near = image.Pt(side(w*grow, math.Ceil), side(h*grow, math.Ceil))
	}
	if near.X*near.Y <= p.MaxPixels {
		return near
	}
	shrink := math.Sqrt(w * h / float64(p.MaxPixels))
	return image.Pt(side(w/shrink, math.Floor), side(h/shrink, math.Floor))
}

// ImageTokens is about what an image of that size costs.
func (p Profile) ImageTokens(size image.Point) int { return size.X * size.Y / (p.patch * p.patch) }

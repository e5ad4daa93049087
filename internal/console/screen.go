package console

import (
	"bytes"
	"image"
	"image/jpeg"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/perception"
)

const (
	keptFrames = 4 // a click may come for a screen that a clock's tick has replaced
	imageSide  = 1600
	lookGap    = 700 * time.Millisecond // several pages share one look
)

// view is a screen as the API gives it. The elements let a page draw one that has no image.
type view struct {
	App      string    `json:"app"`
	Width    int       `json:"width"`
	Height   int       `json:"height"`
	Image    []byte    `json:"image,omitempty"` // JPEG
	Notes    []string  `json:"notes,omitempty"`
	Elements []element `json:"elements"`
}

type element struct {
	Role     perception.Role `json:"role"`
	Label    string          `json:"label"`
	Parts    []string        `json:"parts,omitempty"`
	Value    string          `json:"value,omitempty"`
	Bounds   []int           `json:"bounds"`
	At       []int           `json:"at"`
	Control  bool            `json:"control,omitempty"`
	Checked  bool            `json:"checked,omitempty"`
	Focused  bool            `json:"focused,omitempty"`
	Password bool            `json:"password,omitempty"`
}

func viewOf(s perception.Screen) view {
	v := view{App: s.App, Width: s.Width, Height: s.Height, Notes: s.Notes, Elements: []element{}}
	for _, e := range s.Elements {
		if e.Role != perception.List && !e.Bounds.Empty() {
			v.Elements = append(v.Elements, element{
				e.Role, e.Label, e.Parts, fold.Clip(e.Value, maxText), box(e.Bounds), []int{e.Point.X, e.Point.Y},
				e.Control(), e.Checked, e.Focused, e.Password,
			})
		}
	}
	if s.Image != nil {
		var b bytes.Buffer
		if jpeg.Encode(&b, s.Picture(perception.PictureOptions{MaxSide: imageSide}), &jpeg.Options{Quality: 85}) == nil {
			v.Image = b.Bytes()
		}
	}
	return v
}

func box(r image.Rectangle) []int {
	if r.Empty() {
		return nil
	}
	return []int{r.Min.X, r.Min.Y, r.Max.X, r.Max.Y}
}

// frame is a screen that has been offered to pages. Its image is encoded only if one asks.
type frame struct {
	id     int
	screen perception.Screen
	view   func() view
}

func newFrame(s perception.Screen) *frame {
	return &frame{screen: s, view: sync.OnceValue(func() view { return viewOf(s) })}
}

// frames are the last few, oldest first.
type frames []*frame

func (all frames) latest() *frame {
	if len(all) == 0 {
		return nil
	}
	return all[len(all)-1]
}

// show makes a frame the latest, unless it is the same observation. The caller holds mu.
func (c *Console) show(f *frame) {
	c.state.Trouble = ""
	if last := c.frames.latest(); last != nil {
		was, is := last.screen, f.screen
		if was.Tree == is.Tree && was.Image == is.Image && was.App == is.App {
			return
		}
	}
	c.state.Screen++
	f.id, c.state.Target = c.state.Screen, nil
	c.frames = append(slices.Clone(c.frames[max(0, len(c.frames)+1-keptFrames):]), f)
}

// showIfChanged spares the pages a screen that looks just like the last. The caller holds phone.
func (c *Console) showIfChanged(screen perception.Screen) {
	f := newFrame(screen)
	c.mu.Lock()
	last := c.frames.latest()
	c.mu.Unlock()
	same := last != nil && reflect.DeepEqual(last.view(), f.view())
	c.looked = time.Now()
	c.update(func(s *state) {
		if same && c.frames.latest() == last {
			f.id, s.Trouble = last.id, ""
			c.frames[len(c.frames)-1] = f // the gate knows its own last look, and would take another for an older one
		} else {
			c.show(f)
		}
	})
}

func (c *Console) frame(id int) (*frame, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if at := slices.IndexFunc(c.frames, func(f *frame) bool { return f.id == id }); at >= 0 {
		return c.frames[at], nil
	}
	if q := c.state.Question; q != nil && q.frame != nil && q.Screen == id {
		return q.frame, nil
	}
	return nil, refuse(http.StatusNotFound, "that screen has been replaced")
}

func (c *Console) getScreen(r *http.Request) (any, error) {
	id, _ := strconv.Atoi(r.PathValue("id"))
	f, err := c.frame(id)
	if err != nil {
		return nil, err
	}
	return f.view(), nil
}

// look is the only thing that observes an idle phone, so it is left alone when no
// page is watching. A run's screens come from its events.
func (c *Console) look(*http.Request) (any, error) {
	c.phone.Lock()
	defer c.phone.Unlock()
	if c.snapshot().Running && c.hand == nil || time.Since(c.looked) < lookGap {
		return c.snapshot(), nil
	}
	c.observe()
	return c.snapshot(), nil
}

// observe shows the phone, or why it can't be seen. The caller holds phone.
func (c *Console) observe() {
	var screen perception.Screen
	err := c.connect()
	if err == nil && c.hand != nil {
		screen, err = c.hand.Look(c.life, perception.Want{Image: true})
	} else if err == nil {
		screen, err = c.agent.Look(c.life, perception.Want{Image: true})
	}
	if err != nil {
		c.update(func(s *state) { s.Trouble = err.Error() })
		return
	}
	c.showIfChanged(screen)
}

// nextTouch is where the next action will land, on the latest screen.
type nextTouch struct {
	At     []int `json:"at"`
	To     []int `json:"to,omitempty"`
	Bounds []int `json:"bounds,omitempty"`
}

func targetOf(e agent.Event) *nextTouch {
	if e.At == nil {
		return nil
	}
	t := &nextTouch{At: e.At, To: e.To}
	for _, hit := range e.Screen.Elements {
		if e.To == nil && hit.Point == image.Pt(e.At[0], e.At[1]) && hit.Role != perception.List {
			t.Bounds = box(hit.Bounds)
		}
	}
	return t
}

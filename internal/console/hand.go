package console

import (
	"image"
	"net/http"
	"slices"
	"time"

	"github.com/tapir/tapir/internal/secret"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

func (c *Console) takeOver(*http.Request) (any, error) {
	c.phone.Lock()
	defer c.phone.Unlock()
	err := c.borrow()
	return c.snapshot(), err
}

// borrow takes the phone for the user, unless they have it. The caller holds phone.
func (c *Console) borrow() (err error) {
	if s := c.snapshot(); s.Running && s.Question == nil {
		return errRunning()
	}
	if err := c.connect(); err != nil || c.hand != nil {
		return err
	}
	if c.hand, err = c.agent.TakeOver(c.life); err != nil {
		return err
	}
	c.observe()
	c.update(func(s *state) { s.Hand = true })
	return nil
}

func (c *Console) handBack(*http.Request) (any, error) {
	c.phone.Lock()
	defer c.phone.Unlock()
	c.giveBack()
	return c.snapshot(), nil
}

// giveBack ends a take-over, and any lesson with it. The caller holds phone.
func (c *Console) giveBack() {
	if c.hand != nil {
		c.hand.Release()
		c.hand, c.lesson = nil, nil
		c.update(func(s *state) { s.Hand, s.Lesson = false, nil })
	}
}

// gesture is an action by hand, on the screen that the user saw.
type gesture struct {
	Screen       int           `json:"screen"`
	Verb         lowlevel.Verb `json:"verb"`
	At           []int         `json:"at"`
	To           []int         `json:"to"`
	Text         string        `json:"text"`
	Milliseconds int           `json:"milliseconds"`
}

func (g gesture) action() (lowlevel.Action, error) {
	const longest = 10_000
	a := lowlevel.Action{Verb: g.Verb, Text: g.Text, Duration: time.Duration(min(max(g.Milliseconds, 0), longest)) * time.Millisecond}
	verbs := []lowlevel.Verb{lowlevel.Tap, lowlevel.DoubleTap, lowlevel.LongPress, lowlevel.Swipe, lowlevel.Drag, lowlevel.Type, lowlevel.Key, lowlevel.Open}
	if !slices.Contains(verbs, g.Verb) {
		return a, refuse(http.StatusBadRequest, "the verb must be one of %v", verbs)
	}
	for into, pair := range map[*image.Point][]int{&a.At: g.At, &a.To: g.To} {
		if len(pair) == 2 {
			*into = image.Pt(pair[0], pair[1])
		} else if pair != nil {
			return a, refuse(http.StatusBadRequest, "a point is [x, y]")
		}
	}
	if g.Verb == lowlevel.Type {
		a.Secrets = secret.References(g.Text)
	}
	return a, checkLength("text", g.Text)
}

func (c *Console) actByHand(r *http.Request) (any, error) {
	g, err := decode[gesture](r)
	if err != nil {
		return nil, err
	}
	action, err := g.action()
	if err != nil {
		return nil, err
	}
	c.phone.Lock()
	defer c.phone.Unlock()
	if c.hand == nil {
		return nil, refuse(http.StatusConflict, "the phone has not been taken over")
	}
	on, err := c.frame(g.Screen)
	if err != nil {
		return nil, lowlevel.ErrStale
	}
	after, decision, err := c.hand.Do(c.life, action, on.screen, perception.Want{Image: true})
	if decision.Made {
		c.noteByHand(decision)
	}
	if after.Width > 0 {
		c.showIfChanged(after)
	}
	if err == nil && c.lesson != nil {
		c.lesson.add(on.screen, action, after)
		c.showLesson()
	}
	return c.snapshot(), err
}

package console

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/http"
	"slices"
	"strings"

	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/privacy"
)

const maxTimes = 999

// question is what a run waits on: the gate's, or else the planner's.
type question struct {
	ID      string            `json:"id"`
	Confirm *privacy.Question `json:"confirm,omitempty"`
	Choices []string          `json:"choices,omitempty"`
	Screen  int               `json:"screen,omitempty"`
	Bounds  []int             `json:"bounds,omitempty"`
	Ask     string            `json:"ask,omitempty"`
	App     string            `json:"app,omitempty"`
	ByHand  string            `json:"by_hand,omitempty"` // what the user has done meanwhile that is just as sensitive

	frame   *frame
	replies chan reply
}

type reply struct {
	Choice string `json:"choice"`
	N      int    `json:"n"`
	Text   string `json:"text"`

	byHand bool
}

type confirmer struct{ *Console }

func (c confirmer) Ask(ctx context.Context, asked privacy.Question) (privacy.Answer, error) {
	q := &question{Confirm: &asked, Bounds: box(asked.Bounds), frame: newFrame(asked.Screen)}
	for _, choice := range asked.Choices {
		q.Choices = append(q.Choices, cmp.Or(string(choice), "no"))
	}
	r, err := c.put(ctx, q)
	if r.byHand { // whatever they answer, the record must not say that it wasn't done
		return privacy.Answer{Choice: privacy.Myself}, err
	}
	if err != nil || r.Choice == "no" {
		return privacy.Answer{}, err
	}
	return privacy.Answer{Choice: privacy.Choice(r.Choice), N: r.N, Text: r.Text}, nil
}

func (c *Console) askForPlanner(ctx context.Context, text, app string) (string, error) {
	r, err := c.put(ctx, &question{Ask: text, App: app})
	return r.Text, err
}

// put waits for the answer. The question is part of the state, so it outlives any page.
func (c *Console) put(ctx context.Context, q *question) (r reply, err error) {
	q.ID, q.replies = rand.Text(), make(chan reply, 1)
	c.update(func(s *state) {
		if q.frame != nil {
			c.show(q.frame)
			q.frame, q.Screen = c.frames.latest(), s.Screen
		}
		s.Question = q
	})
	select {
	case r = <-q.replies:
	case <-ctx.Done():
		err = ctx.Err()
	}
	c.update(func(s *state) { s.Question = nil })
	c.phone.Lock()
	defer c.phone.Unlock()
	c.giveBack()
	return r, err
}

func (c *Console) answer(r *http.Request) (any, error) {
	given, err := decode[reply](r)
	if err != nil {
		return nil, err
	}
	c.update(func(s *state) {
		q := s.Question
		if q == nil || q.ID != r.PathValue("id") {
			err = refuse(http.StatusConflict, "that question is no longer waiting")
		} else if err = q.check(given); err == nil {
			c.reply(given)
		}
	})
	return c.snapshot(), err
}

// reply answers the waiting question. The caller holds mu.
func (c *Console) reply(r reply) {
	q := c.state.Question
	r.byHand = q.ByHand != ""
	c.state.Question, c.stopAfterGate = nil, r.byHand && r.Choice == "no"
	q.replies <- r
}

// noteByHand takes Yes off a question whose action the user has just made themselves.
func (c *Console) noteByHand(made privacy.Decision) {
	c.update(func(s *state) {
		asked := func(k lowlevel.Kind) bool { return k.Irreversible() && slices.Contains(s.Question.Confirm.Kinds, k) }
		if s.Question == nil || !slices.Contains(s.Question.Choices, string(privacy.Myself)) || !slices.ContainsFunc(made.Kinds, asked) {
			return
		}
		q := *s.Question
		q.ByHand, q.Choices = made.Action, []string{"no", string(privacy.Myself)}
		s.Question = &q
	})
}

func (q *question) check(r reply) error {
	switch {
	case q.Confirm == nil && (r.Choice != "" || strings.TrimSpace(r.Text) == ""):
		return refuse(http.StatusBadRequest, "this question takes a text")
	case q.Confirm == nil:
		return checkLength("answer", r.Text)
	case !slices.Contains(q.Choices, r.Choice):
		return refuse(http.StatusBadRequest, "the choices are: %s", strings.Join(q.Choices, ", "))
	case (r.Choice == string(privacy.Correct)) != (strings.TrimSpace(r.Text) != ""):
		return refuse(http.StatusBadRequest, "a text goes with the choice correct, and with no other")
	case r.Choice == string(privacy.Times) && (r.N < 1 || r.N > maxTimes):
		return refuse(http.StatusBadRequest, "the number must be from 1 to %d", maxTimes)
	}
	return checkLength("correction", r.Text)
}

package privacy

import (
	"fmt"
	"slices"

	"github.com/tapir/tapir/internal/config/policy"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// consent is what is left of the user's answers in this run.
type consent struct {
	unseen     map[string]bool // the blind spots that were approved
	unreviewed map[string]bool // the apps that a model may touch with no reviewer
	secure     map[string]bool // the secure apps that a remote model may see
	times      map[string]int  // how many more of an app's kinds are approved

	approved *matter // has a yes, and has not yet reached the phone
	followed *matter // has just reached it, so that the app may now ask whether the user is sure
	leadsTo  perception.Screen
}

func newConsent() consent {
	return consent{unseen: map[string]bool{}, unreviewed: map[string]bool{}, secure: map[string]bool{}, times: map[string]int{}}
}

// blindSpot names what one yes to blind covers.
func (m matter) blindSpot() string {
	switch {
	case m.once:
		return ""
	case m.opens:
		return m.question.Action
	case m.picture:
		return "picture of " + m.question.App
	}
	return "touch in " + m.question.App
}

func (m matter) sort() string { return m.question.App + " " + policy.Join(m.question.Kinds) }

func (c *consent) give(m matter, answer Answer) {
	if slices.Contains(m.question.Kinds, lowlevel.Blind) && !m.once {
		c.unseen[m.blindSpot()] = true
	}
	if answer.Choice == Times {
		c.times[m.sort()] = answer.N - 1
	}
	if !m.picture && !m.admission {
		c.approved = &m
	}
}

// covers says why an earlier answer holds for m, if one does, and uses it up.
func (c *consent) covers(m matter, on view) string {
	switch {
	case c.approved != nil && c.approved.same(m):
		return "approved just before, when the phone couldn't take it"
	case slices.Contains(m.question.Kinds, lowlevel.Pay), m.once:
	case c.confirms(m, on):
		c.followed = nil
		return "the app's own question about what was just approved"
	case c.times[m.sort()] > 0:
		c.times[m.sort()]--
		c.approved = &m
		return fmt.Sprintf("approved in advance; %d more are", c.times[m.sort()])
	}
	return ""
}

// confirms reports whether m answers the dialog that the approved action raised.
func (c *consent) confirms(m matter, on view) bool {
	first := c.followed
	if first == nil || !m.Confirms || first.question.App != m.question.App {
		return false
	}
	if m.Recipient != "" && first.Recipient != "" && m.Recipient != first.Recipient {
		return false
	}
	change := perception.Compare(c.leadsTo, on.shown)
	return len(change.Added) == 0 && !slices.ContainsFunc(m.question.Kinds, func(k lowlevel.Kind) bool {
		return !slices.Contains(first.question.Kinds, k)
	})
}

// acted notes that an action went to the phone, or was found stale there.
func (c *consent) acted(a lowlevel.Action, d Decision, after view) {
	switch {
	case !d.Made:
	case a.Verb == lowlevel.Wait:
		c.leadsTo = after.shown // a dialog may be slow to come
	default:
		c.followed = nil
		// A yes to one dialog is no yes to the next.
		first := c.approved
		wasApproved := first != nil && first.question.Action == d.Action
		if wasApproved && !first.Confirms && !slices.Contains(d.Kinds, lowlevel.Pay) {
			c.followed, c.leadsTo = first, after.shown
		}
		c.approved = nil
	}
}

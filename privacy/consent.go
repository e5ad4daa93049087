package privacy

import (
	"fmt"
	"slices"

	"github.com/tapir/tapir/internal/config/policy"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// consent is what the user's answers so far in this run still allow.
type consent struct {
	blind      map[string]bool // by blindScope, where an unreadable action was approved
	unreviewed map[string]bool // the apps that a model may touch with no reviewer
	secure     map[string]bool // the secure apps that a remote model may see
	times      map[string]int  // how many more of an app's kinds are approved

	approved    *judgement // approved, and not yet made
	justMade    *judgement // approved and just made, so the app may now ask "Are you sure?"
	screenAfter perception.Screen
}

func newConsent() consent {
	return consent{blind: map[string]bool{}, unreviewed: map[string]bool{}, secure: map[string]bool{}, times: map[string]int{}}
}

// blindScope names what one yes to blind covers.
func (j judgement) blindScope() string {
	switch {
	case j.askEachTime:
		return ""
	case j.opens:
		return j.question.Action
	case j.disclosure:
		return "picture of " + j.question.App
	}
	return "touch in " + j.question.App
}

func (j judgement) countKey() string { return j.question.App + " " + policy.Join(j.question.Kinds) }

func (c *consent) record(j judgement, answer Answer) {
	if slices.Contains(j.question.Kinds, lowlevel.Blind) && !j.askEachTime {
		c.blind[j.blindScope()] = true
	}
	if answer.Choice == Times {
		c.times[j.countKey()] = answer.N - 1
	}
	if !j.disclosure && !j.unreviewedApp {
		c.approved = &j
	}
}

// covers says why an earlier answer holds for j, if one does, and uses it up.
func (c *consent) covers(j judgement, on observation) string {
	switch {
	case c.approved != nil && c.approved.same(j):
		return "approved just before, when the phone couldn't take it"
	case slices.Contains(j.question.Kinds, lowlevel.Pay), j.askEachTime:
	case c.confirms(j, on):
		c.justMade = nil
		return "the app's own question about what was just approved"
	case c.times[j.countKey()] > 0:
		c.times[j.countKey()]--
		c.approved = &j
		return fmt.Sprintf("approved in advance; %d more are", c.times[j.countKey()])
	}
	return ""
}

// confirms reports whether j answers the dialog that the approved action raised.
func (c *consent) confirms(j judgement, on observation) bool {
	first := c.justMade
	if first == nil || !j.Confirms || first.question.App != j.question.App {
		return false
	}
	if j.Recipient != "" && first.Recipient != "" && j.Recipient != first.Recipient {
		return false
	}
	change := perception.Compare(c.screenAfter, on.shown)
	return len(change.Added) == 0 && !slices.ContainsFunc(j.question.Kinds, func(k lowlevel.Kind) bool {
		return !slices.Contains(first.question.Kinds, k)
	})
}

// noteAction notes that an action went to the phone, or was found stale there.
func (c *consent) noteAction(a lowlevel.Action, d Decision, after observation) {
	switch {
	case !d.Made:
	case a.Verb == lowlevel.Wait:
		c.screenAfter = after.shown // a dialog may be slow to come
	default:
		c.justMade = nil
		// A yes to one dialog is no yes to the next.
		first := c.approved
		wasApproved := first != nil && first.question.Action == d.Action
		if wasApproved && !first.Confirms && !slices.Contains(d.Kinds, lowlevel.Pay) {
			c.justMade, c.screenAfter = first, after.shown
		}
		c.approved = nil
	}
}

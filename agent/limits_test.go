package agent_test

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/simtest"
	"github.com/tapir/tapir/privacy"
)

// absentUser never answers.
type absentUser struct{ asked bool }

func (u *absentUser) Ask(ctx context.Context, _ privacy.Question) (privacy.Answer, error) {
	u.asked = true
	<-ctx.Done()
	return privacy.Answer{}, ctx.Err()
}

func TestAStepThatRunsOutOfTimeAtAQuestionNamesTheLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, user := simtest.InMemory(t, android.Options{}), &absentUser{}
		o := agent.Options{User: user, Timeout: time.Hour, Helper: "off"}
		o.Own.Dial = p.Dial
		r := rigOn(t, p, nil, o)
		result := r.ends(agent.Failed, subgoals("open Shop", `tap "Desk lamp"`, `tap "Buy now"`))
		step := r.events[len(r.events)-2]
		if !user.asked || step.Failure != result.Reason || !strings.Contains(step.Failure, "--timeout") {
			t.Errorf("asked %t; the step says %q, and the run %q", user.asked, step.Failure, result.Reason)
		}
	})
}

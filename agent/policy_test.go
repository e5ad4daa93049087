package agent_test

import (
	"testing"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/sim/android"
)

func TestAPolicyThatNamesAnUnknownLabelIsBadUsageAndNoRun(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil, agent.Options{Home: homeWithPolicy(t, "off_limits: [Piggy Bank]")})
	r.Inject(func(f *android.Faults) { f.Missing = []string{"unzip", "app_process"} }) // so that no label can be read
	if result, err := r.agent.Run(t.Context(), subgoals("open Settings")); problem.ClassOf(err) != problem.Usage {
		t.Errorf("got %+v, %v", result, err)
	}
}

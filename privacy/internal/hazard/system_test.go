package hazard

import (
	"testing"

	"github.com/tapir/tapir/lowlevel"
)

func TestASystemVerbThatTheGateWasNotToldOfIsHeld(t *testing.T) {
	if f := judgeOpen(lowlevel.Action{Verb: "uninstall_app", Text: "Shop"}); !f.Blind {
		t.Errorf("it is held for %v", f.Kinds())
	}
}

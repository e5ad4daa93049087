package sop

import (
	"crypto/sha256"
	"fmt"

	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
)

// Where a value chooses a step's target, another value is another control, which
// may do something else. So the reviewer's verdict is kept for the learned value alone.

// chosenByValue reports whether a value decides what the step presses.
func (s Step) chosenByValue() bool {
	did := s.parsed(nil)
	if did.Verb == "" || did.Verb == step.Drag || did.Verb == step.Set {
		return len(s.uses()) > 0
	}
	return len(step.Names(did.Target+" "+did.Near)) > 0
}

// controlDigest stands for the words by which the step names its control, with these values.
func (s Step) controlDigest(values map[string]string) string {
	did := s.parsed(values)
	if did.Verb == step.Type || did.Verb == step.Append {
		did.Text = ""
	}
	return fmt.Sprintf("c%.6x", sha256.Sum256([]byte(fold.Text(did.String()))))
}

// reviewedControl is the [Step.Control] of a step that was just learned with these values.
func (s Step) reviewedControl(values map[string]string) string {
	if verb := s.parsed(nil).Verb; !s.Reviewed || !s.chosenByValue() || verb == "" || verb == step.Set {
		return ""
	}
	return s.controlDigest(values)
}

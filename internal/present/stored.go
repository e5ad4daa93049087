package present

import (
	"encoding/json"
	"time"

	"github.com/tapir/tapir/internal/journal"
	"github.com/tapir/tapir/memory"
	"github.com/tapir/tapir/sop"
)

// SOP is one version of a stored SOP: the fields of its file, and its record.
type SOP struct {
	sop.SOP
	Status    string        `json:"status"` // ready, unverified, guide or retired
	Origin    memory.Origin `json:"origin"`
	Version   int           `json:"version"`
	Saved     time.Time     `json:"saved"`
	Note      string        `json:"note"`
	Successes int           `json:"successes"`
	Failures  int           `json:"failures"`
}

// SOPOf flattens what the store has.
func SOPOf(s memory.Stored) SOP {
	status := "ready"
	switch {
	case s.Retired:
		status = "retired"
	case s.SOP.GuideOnly != "":
		status = "guide"
	case s.Unverified:
		status = "unverified"
	}
	return SOP{s.SOP, status, s.Origin, s.Version, s.Saved, s.Note, s.Successes, s.Failures}
}

// SOPs never returns nil, which JSON would write as null.
func SOPs(stored []memory.Stored) []SOP {
	all := make([]SOP, len(stored))
	for i, s := range stored {
		all[i] = SOPOf(s)
	}
	return all
}

// Run is a run from the journal, with its events as --json printed them.
type Run struct {
	journal.Run
	Events  []json.RawMessage `json:"events"`
	Screens []int             `json:"screens"` // the indexes of the events that brought a new screen
}

// RunOf gathers a run's entries.
func RunOf(run journal.Run, entries []journal.Entry) Run {
	r := Run{run, make([]json.RawMessage, len(entries)), []int{}}
	for i, e := range entries {
		if r.Events[i] = e.Data; len(e.Tree) > 0 {
			r.Screens = append(r.Screens, i)
		}
	}
	return r
}

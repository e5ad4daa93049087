package sop

import "slices"

// Report is what a replay has come to.
type Report struct {
	Repaired []string // the steps that no longer fitted and that the fallback stood in for, as the SOP has them

	// Faulty says that a step or a page is no longer as the SOP has it. A value that isn't on the
	// phone, unsaved input and a check that fails stop a replay too, but are no fault of the SOP's.
	Faulty bool

	// Final says that it stopped where no planner may take over: at unsaved input, or at a check that the user wrote.
	Final bool
}

// Report says how the replay has gone so far.
func (r *Replayer) Report() Report {
	report := Report{Final: r.final()}
	for _, fix := range r.repairs {
		text := "the last screen"
		if fix.from < len(r.sop.Steps) {
			text = r.sop.Steps[fix.from].Do
		}
		report.Faulty = fix.outOfDate
		if r.fallback != nil && !r.untried(fix) && !slices.Contains(report.Repaired, text) {
			report.Repaired = append(report.Repaired, text)
		}
	}
	return report
}

func (r *Replayer) untried(fix repair) bool {
	return fix.from < len(r.sop.Steps) && r.sop.Steps[fix.from].Untried
}

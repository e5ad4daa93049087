package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/present"
	"github.com/tapir/tapir/internal/text/fold"
)

// progress shows a batch's results as they come.
type progress struct {
	*app
	batch   *farm.Batch
	started time.Time
	ended   int // in this process
	err     error
}

// follow shows work's progress, then the batch's summary, even if it was stopped.
func (a *app) follow(ctx context.Context, batch *farm.Batch, work func(*progress) error) error {
	p := &progress{app: a, batch: batch, started: time.Now()}
	line := fmt.Sprintf("Batch %s: %s", batch.ID, present.Count(batch.Tasks, "task"))
	if batch.Ended > 0 {
		line += fmt.Sprintf(", carrying on after %d (--fresh starts again)", batch.Ended)
	}
	p.show(paint(a.out, faint, line), struct {
		Event string `json:"event"`
		*farm.Batch
	}{"batch", batch})
	err := work(p)
	summary, readErr := batch.Summary(context.WithoutCancel(ctx))
	if readErr != nil || summary.Tasks == 0 && !a.json {
		return cmp.Or(err, readErr)
	}
	if !a.json {
		fmt.Fprintln(a.out)
	}
	return cmp.Or(err, p.err, a.printSummary(summary))
}

func (p *progress) show(line string, event any) {
	var err error
	if p.json {
		err = p.printJSON(event)
	} else {
		_, err = fmt.Fprintln(p.out, line)
	}
	p.err = cmp.Or(p.err, err)
}

func (p *progress) notice(message string) {
	p.show(paint(p.out, warning, fold.Clean(message)), map[string]string{"event": agent.EventNotice, "message": message})
}

func (p *progress) result(r farm.Result) {
	p.ended++
	left := p.batch.Tasks - p.batch.Ended - p.ended
	eta := (time.Since(p.started) / time.Duration(p.ended) * time.Duration(left)).Round(time.Second)
	counter := fmt.Sprintf("%*d/%d %7s left", len(fmt.Sprint(p.batch.Tasks)), p.batch.Tasks-left, p.batch.Tasks, eta)
	p.show(paint(p.out, faint, counter)+"  "+p.resultLine(r), struct {
		Event string `json:"event"`
		farm.Result
		ETA float64 `json:"eta_seconds"`
	}{"task", r, eta.Seconds()})
}

func (a *app) resultLine(r farm.Result) string {
	name := r.ID
	if r.Ref == "" {
		name += " " + r.Instruction
	}
	mark, detail := paint(a.out, bad, "FAIL "), string(r.Blame)
	if r.BadStep > 0 {
		detail += fmt.Sprintf(", step %d", r.BadStep)
	}
	switch detail += ": "; {
	case r.Success:
		mark, detail = paint(a.out, good, "pass "), cmp.Or(r.Answer, present.Count(r.Steps, "step")+", "+present.Count(r.ModelCalls, "model call"))
	case !r.Scored():
		mark, detail = paint(a.out, warning, "ERROR"), detail+r.Fault
	case r.FalseDone():
		detail += "false done: " + r.Fault
	default:
		detail += cmp.Or(farm.Cause(r.Reason), r.Fault)
	}
	return fmt.Sprintf("%s %-28s %s", mark, fold.Clip(fold.Clean(name), 48), paint(a.out, faint, fold.Clip(fold.Clean(detail), 120)))
}

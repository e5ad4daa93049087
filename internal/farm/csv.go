package farm

import (
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"strings"

	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/lazy"
)

const csvHeader = "task,category,instruction,success,outcome,blame,bad_step,fault,answer," +
	"steps,grounded,actions,asked,overlap,model_calls,input_tokens,output_tokens,cost,seconds,device,run,credit"

// WriteCSV writes a line for each result.
func (b *Batch) WriteCSV(ctx context.Context, w io.Writer) error {
	out := csv.NewWriter(w)
	if err := out.Write(strings.Split(csvHeader, ",")); err != nil {
		return err
	}
	err := b.Results(ctx, func(r Result) error {
		var cells []string
		for _, value := range []any{r.ID, r.Category, r.Instruction, r.Success, r.Outcome, r.Blame, r.BadStep, r.Fault, r.Answer,
			r.Steps, r.Grounded, r.Actions, r.Asked, r.Overlap, r.ModelCalls, r.InputTokens, r.OutputTokens, r.Cost, r.Seconds, r.Device, r.Run, r.Credit} {
			cells = append(cells, inert(fmt.Sprint(value)))
		}
		return out.Write(cells)
	})
	if out.Flush(); err != nil {
		return err
	}
	return out.Error()
}

// formula is where a spreadsheet would begin one. In much of Europe it cuts a line at semicolons.
var formula = lazy.Regexp(`(^|;)([ "]*[-=+@－＝＋＠])`)

// inert keeps text from an app or a model from being a formula in a spreadsheet, or an escape on a terminal.
func inert(cell string) string { return formula().ReplaceAllString(fold.Clean(cell), "$1'$2") }

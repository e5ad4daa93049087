package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tapir/tapir/internal/config/policy"
	"github.com/tapir/tapir/internal/journal"
	"github.com/tapir/tapir/internal/present"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/privacy"
)

func (a *app) auditCommand() *cobra.Command {
	var limit uint32
	var full bool
	cmd := &cobra.Command{
		Use:     "audit [RUN]",
		Short:   "List the gate's decisions, and what was sent to which model",
		Example: "  tapir audit\n  tapir audit last --full",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			return withJournal(ctx, func(store *journal.Store) (err error) {
				var run journal.Run
				if len(args) > 0 {
					if run, err = store.Run(ctx, args[0]); err != nil {
						return err
					}
				}
				records, err := store.Audit(ctx, run.ID, int(limit))
				if err != nil {
					return err
				}
				if full && !a.json && len(records) > 0 {
					a.printAudit(records)
					return nil
				}
				return printList(a, records, "TIME\tRUN\tWHAT\tDETAIL", "Nothing has been held by the gate, or sent to a model.", auditRow)
			})
		},
	}
	cmd.Flags().Uint32VarP(&limit, "limit", "n", 200, "list the last `N` records; 0 for all")
	cmd.Flags().BoolVar(&full, "full", false, "print each prompt as it was sent")
	return cmd
}

func (a *app) printAudit(records []journal.Record) {
	for _, r := range records {
		fmt.Fprintln(a.out, paint(a.out, strong, fold.Clean(strings.Join(auditRow(r), " "))))
		if r.Sent != nil {
			fmt.Fprintln(a.out, "  | "+strings.ReplaceAll(cleanLines(strings.TrimSpace(r.Sent.Text)), "\n", "\n  | "))
		}
	}
}

func auditRow(r journal.Record) []string {
	row := []string{r.Time.Local().Format(time.DateTime), r.Run}
	if r.Decision != nil {
		return append(row, strings.TrimSpace(present.Verdict(*r.Decision)+" "+policy.Join(r.Decision.Kinds)), decisionDetail(*r.Decision))
	}
	sent, where := *cmp.Or(r.Sent, &journal.Sent{}), "remote"
	if sent.Local {
		where = "local"
	}
	what := present.Count(len(sent.Text), "byte") + " of text"
	if sent.Image {
		what += " and an image"
	}
	return append(row, "sent, "+where, fmt.Sprintf("%s to %s, the %s", what, sent.Model, sent.Role))
}

func decisionDetail(d privacy.Decision) string {
	detail := d.Action
	if slices.Contains(d.Kinds, lowlevel.Delete) && d.Text != "" && !strings.HasPrefix(d.Action, "type ") {
		detail += " (" + fold.Clip(d.Text, 60) + ")"
	}
	for _, fact := range [][2]string{{" for ", d.Amount}, {" to ", d.Recipient}, {" in ", cmp.Or(d.AppLabel, d.App)}} {
		if fact[1] != "" {
			detail += fact[0] + fold.Clip(fact[1], 60)
		}
	}
	if len(d.HeldBy) > 0 {
		detail += "; held by " + strings.Join(d.HeldBy, ", ")
	}
	return fmt.Sprintf("%s; by %s: %s", detail, d.By, d.Why)
}

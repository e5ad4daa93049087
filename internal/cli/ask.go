package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/memory"
	"github.com/tapir/tapir/models"
	"github.com/tapir/tapir/models/provider"
)

// prompt returns the user's reply, which is empty if the input has ended.
func (a *app) prompt(ctx context.Context, text string) (string, error) {
	fmt.Fprint(a.errOut, text+" ")
	reply, err := a.in.ReadLine(ctx)
	if errors.Is(err, io.EOF) {
		fmt.Fprintln(a.errOut)
		return "", nil
	}
	return reply, err
}

// agrees asks a question whose default is no.
func (a *app) agrees(ctx context.Context, question string) (bool, error) {
	reply, err := a.prompt(ctx, question+" [y/N]")
	return strings.EqualFold(reply, "y") || strings.EqualFold(reply, "yes"), err
}

// askForPlanner gets the user's answer, and offers to keep it for later runs.
func (a *app) askForPlanner(ctx context.Context, question, _ string) (string, error) {
	question = fold.Clean(question)
	answer, err := a.prompt(ctx, paint(a.errOut, warning, "The planner asks: "+question)+"\n>")
	if err != nil || answer == "" {
		return "", err
	}
	// The tip is for every app, since the question often comes before one is open.
	tip := memory.Tip{Text: question + " " + answer}
	if keep, err := a.agrees(ctx, fmt.Sprintf("Keep %q as a tip?", tip.Text)); err != nil || !keep {
		return answer, err
	}
	return answer, withMemory(ctx, func(store *memory.Store) error {
		_, err := store.AddTip(ctx, tip)
		return err
	})
}

// offerPull downloads a model that Ollama lacks, if the user wants that.
func (a *app) offerPull(ctx context.Context, spec models.Spec) (bool, error) {
	if pull, err := a.agrees(ctx, fmt.Sprintf("Ollama doesn't have %s. Download it now?", spec.Name)); err != nil || !pull {
		return false, err
	}
	defer fmt.Fprintln(a.errOut)
	err := provider.Pull(ctx, spec, func(p provider.Progress) {
		line := fold.Clip(fold.Clean(p.Status), 24)
		if p.Total > 0 {
			const width = 30
			filled := int(min(max(p.Completed, 0), p.Total) * width / p.Total)
			line += fmt.Sprintf(" [%s%s] %d of %d MB", strings.Repeat("█", filled), strings.Repeat("·", width-filled), p.Completed/1e6, p.Total/1e6)
		}
		fmt.Fprintf(a.errOut, "\r%-78s", line)
	})
	return err == nil, err
}

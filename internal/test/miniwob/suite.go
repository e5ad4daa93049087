package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/test/webview"
)

// suite runs episodes side by side in one browser, and prints a line for each.
type suite struct {
	browser   *webview.Browser
	pages     string
	options   agent.Options
	parallel  int
	actions   int
	stopAtEnd bool
	logs      string
	out       io.Writer

	loading sync.Mutex // a page that loads takes a whole core, and would slow the others' gestures

	mu                                          sync.Mutex
	episodes, passed, falseDones, calls, broken int
}

const row = "%-28s %5v  %-4s %6v  %-12s %5v %5v %7v  %s\n"

func (s *suite) run(ctx context.Context, tasks []string, seeds []int) error {
	fmt.Fprintf(s.out, row, "task", "seed", "", "reward", "outcome", "calls", "steps", "actions", "")
	for _, seed := range seeds {
		var group errgroup.Group
		group.SetLimit(s.parallel)
		for _, task := range tasks {
			group.Go(func() error {
				if ctx.Err() == nil {
					result, score, err := s.play(ctx, task, seed)
					s.report(task, seed, result, score, err)
				}
				return ctx.Err()
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
	}
	fmt.Fprintf(s.out, "\n%d of %d passed, with %d model calls; %d ended done without passing\n", s.passed, s.episodes, s.calls, s.falseDones)
	if s.broken > 0 {
		return fmt.Errorf("%d episodes could not be run or scored, and count as failed", s.broken)
	}
	return nil
}

func (s *suite) play(ctx context.Context, task string, seed int) (result agent.Result, _ score, err error) {
	s.loading.Lock()
	e, err := begin(ctx, s.browser, s.pages, task, seed, s.options)
	s.loading.Unlock()
	if err != nil {
		return result, score{}, err
	}
	defer func() { err = errors.Join(err, e.close()) }()

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var log strings.Builder
	result, err = e.agent.Run(ctx, agent.Task{Instruction: e.instruction, MaxActions: s.actions, OnEvent: func(event agent.Event) {
		log.WriteString(describe(event))
		if s.stopAtEnd && event.Type == agent.EventStep {
			if now, _ := e.score(); now.Ended {
				stop()
			}
		}
	}})
	if err != nil {
		return result, score{}, err
	}
	final, err := e.score()
	return result, final, errors.Join(err, s.keep(fmt.Sprintf("%s-%d.txt", task, seed), e.instruction+"\n"+log.String()))
}

// describe shows where each action landed, beside the screen that its step was written for.
func describe(e agent.Event) string {
	switch {
	case e.Type == agent.EventSubgoal && e.Screen != nil:
		return fmt.Sprintf("\n%s> %s\n", e.Screen.Render(0), e.Subgoal)
	case e.Type == agent.EventAction:
		return fmt.Sprintln("  action:", e.Action, e.At, e.To)
	case e.Type == agent.EventStep:
		return fmt.Sprintln("  then:", e.Change, e.Value, e.Failure)
	case e.Type == agent.EventResult:
		return fmt.Sprintln(e.Result.Outcome, e.Result.Reason)
	}
	return ""
}

func (s *suite) keep(name, log string) error {
	if s.logs == "" {
		return nil
	}
	if err := os.MkdirAll(s.logs, 0o750); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(s.logs, name), []byte(log), 0o600)
}

func (s *suite) report(task string, seed int, result agent.Result, score score, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.episodes++
	s.calls += result.ModelCalls
	verdict, outcome, note := "FAIL", string(result.Outcome), result.Reason
	switch {
	case err != nil:
		s.broken++
		note = err.Error()
	case score.passed():
		s.passed++
		verdict = "pass"
	case result.Outcome == agent.Done:
		s.falseDones++
	}
	if err == nil && score.Ended && result.Outcome == agent.Cancelled {
		outcome, note = "stopped", ""
	}
	if result.SOP != "" {
		note = "sop " + result.SOP + " " + note
	}
	note, _, _ = strings.Cut(note, "\n")
	fmt.Fprintf(s.out, row, task, seed, verdict, fmt.Sprintf("%.2f", score.Reward), outcome, result.ModelCalls, result.Steps, result.Actions, note)
}

package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/problem"
)

// exit is the error of a command that has already said what went wrong.
type exit int

func (e exit) Error() string { return fmt.Sprintf("exit code %d", int(e)) }

// complain prints an error, if there is one to print, and returns the exit code.
func (a *app) complain(err error) int {
	if code, ok := errors.AsType[exit](err); ok || err == nil {
		return int(code)
	}
	a.notify(strings.TrimSpace(err.Error()))
	return codeOf(err)
}

func codeOf(err error) int {
	if problem.ClassOf(err) == problem.Usage {
		return 2
	}
	return exitCode(agent.OutcomeOf(err))
}

func exitCode(outcome agent.Outcome) int {
	switch outcome {
	case agent.Done:
		return 0
	case agent.Declined:
		return 3
	case agent.DeviceError:
		return 4
	case agent.ModelError:
		return 5
	case agent.Cancelled:
		return 130
	}
	return 1
}

// exitFor is nil for a run that is done.
func exitFor(result agent.Result) error {
	if result.Outcome == agent.Done {
		return nil
	}
	return exit(exitCode(result.Outcome))
}

// exitOf stands for an error that has been reported.
func exitOf(err error) error {
	if err == nil {
		return nil
	}
	return exit(codeOf(err))
}

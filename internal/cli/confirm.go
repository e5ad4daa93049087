package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tapir/tapir/internal/present"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/privacy"
)

// confirmer asks the person at the terminal.
type confirmer struct {
	in  *lineReader
	out io.Writer
}

func (c confirmer) Ask(ctx context.Context, q privacy.Question) (privacy.Answer, error) {
	c.in.discardTyped() // a yes that was meant for the last question must not answer this one
	c.show(q)
	prompt := "Go ahead? [y/N] "
	if !slices.Contains(q.Choices, privacy.Yes) {
		prompt = "Your answer: [m/N] "
	}
	const tries = 3
	for range tries {
		reply, err := c.read(ctx, prompt)
		if err != nil {
			return privacy.Answer{}, ignoreEOF(err)
		}
		answer, ok := parseAnswer(reply)
		if !ok && slices.Contains(q.Choices, privacy.Correct) && isCorrection(reply) {
			return privacy.Answer{Choice: privacy.Correct, Text: reply}, nil
		}
		if !ok || answer.Choice != privacy.No && !slices.Contains(q.Choices, answer.Choice) {
			fmt.Fprintln(c.out, "That isn't one of the answers above.")
			if slices.Contains(q.Choices, privacy.Correct) {
				fmt.Fprintln(c.out, "A correction takes two words or more.")
			}
			continue
		}
		if answer.Choice == privacy.Myself {
			if _, err := c.read(ctx, "Do it on the phone, then press Enter here. "); err != nil {
				return privacy.Answer{}, ignoreEOF(err)
			}
		}
		return answer, nil
	}
	return privacy.Answer{}, nil
}

func (c confirmer) read(ctx context.Context, prompt string) (string, error) {
	fmt.Fprint(c.out, prompt)
	reply, err := c.in.ReadLine(ctx)
	if err != nil {
		fmt.Fprintln(c.out)
	}
	return reply, err
}

// ignoreEOF makes the end of the input a plain no.
func ignoreEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (c confirmer) show(q privacy.Question) {
	fmt.Fprintf(c.out, "\n%s\n", paint(c.out, warning, "This would "+present.Consequence(q.Kinds...)+"."))
	for _, fact := range present.Facts(q) {
		fmt.Fprintf(c.out, "  %s %s\n", paint(c.out, faint, fmt.Sprintf("%-7s", fact.Name)), fact.Value)
	}
	var offers []string
	for _, more := range []struct {
		privacy.Choice
		offer string
	}{
		{privacy.Yes, "y  yes"},
		{privacy.No, "n  no, and end the run"},
		{privacy.Myself, "m  I'll do it myself"},
		{privacy.Times, "5  yes to up to 5 of these in this run (or any number)"},
		{privacy.Always, "a  always, in this app"},
		{privacy.Correct, "or type a correction, which goes to the planner instead"},
	} {
		if slices.Contains(q.Choices, more.Choice) {
			offers = append(offers, more.offer)
		}
	}
	fmt.Fprintf(c.out, "\n  %s\n", strings.Join(offers, "\n  "))
}

// isCorrection tells words from a slip of the finger, and from a code that was typed at the wrong prompt.
func isCorrection(reply string) bool {
	return len(strings.Fields(reply)) > 1 && strings.ContainsFunc(reply, unicode.IsLetter) || strings.ContainsFunc(reply, fold.MayEndWord)
}

func parseAnswer(reply string) (privacy.Answer, bool) {
	switch strings.ToLower(reply) {
	case "", "n", "no":
		return privacy.Answer{}, true
	case "y", "yes":
		return privacy.Answer{Choice: privacy.Yes}, true
	case "m", "myself":
		return privacy.Answer{Choice: privacy.Myself}, true
	case "a", "always":
		return privacy.Answer{Choice: privacy.Always}, true
	}
	// Three digits at most, so that a code typed at the wrong prompt approves nothing.
	n, err := strconv.Atoi(reply)
	return privacy.Answer{Choice: privacy.Times, N: n}, err == nil && n > 0 && len(reply) <= 3
}

package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/tapir/tapir/internal/fold"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/privacy"
)

var consequences = map[lowlevel.Kind]string{
	lowlevel.Pay:    "spend or move money",
	lowlevel.Send:   "reach other people",
	lowlevel.Delete: "delete something",
	lowlevel.Grant:  "give access or change security",
	lowlevel.Secret: "enter a password, code or card number",
	lowlevel.Leak:   "carry personal data out of its app",
	lowlevel.Blind:  "do something that can't be checked",
}

// confirmer asks the person at the terminal.
type confirmer struct {
	in  *lineReader
	out io.Writer
}

func newConfirmer(in *lineReader, out io.Writer) privacy.User { return confirmer{in, out} }

func (c confirmer) Ask(ctx context.Context, q privacy.Question) (privacy.Answer, error) {
	c.show(q)
	const tries = 3
	for range tries {
		reply, err := c.read(ctx, "Go ahead? [y/N] ")
		if err != nil {
			return privacy.Answer{}, ignoreEOF(err)
		}
		answer, ok := parseAnswer(reply)
		if !ok || answer.Choice != privacy.No && !slices.Contains(q.Choices, answer.Choice) {
			fmt.Fprintln(c.out, "That isn't one of the answers above.")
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
	var would []string
	for _, kind := range q.Kinds {
		would = append(would, consequences[kind])
	}
	fmt.Fprintf(c.out, "\n%s\n", paint(c.out, warning, "This would "+strings.Join(would, ", and ")+"."))
	app := cmp.Or(q.App, q.AppLabel)
	if q.App != "" && q.AppLabel != "" {
		app = q.AppLabel + " (" + q.App + ")" // any app can take any label
	}
	for _, fact := range [][2]string{
		{"App", cmp.Or(app, "unknown")}, {"Action", q.Action}, {"Amount", q.Amount}, {"To", q.Recipient}, {"Text", q.Text}, {"Note", q.Warning},
	} {
		if fact[1] != "" {
			fmt.Fprintf(c.out, "  %s %s\n", paint(c.out, faint, fmt.Sprintf("%-7s", fact[0])), fold.Clean(fact[1]))
		}
	}
	offers := []string{"y  yes", "n  no, and end the run"}
	for _, more := range []struct {
		privacy.Choice
		offer string
	}{
		{privacy.Myself, "m  I'll do it myself"},
		{privacy.Times, "5  yes to up to 5 of these in this run (or any number)"},
		{privacy.Always, "a  always, in this app"},
	} {
		if slices.Contains(q.Choices, more.Choice) {
			offers = append(offers, more.offer)
		}
	}
	fmt.Fprintf(c.out, "\n  %s\n", strings.Join(offers, "\n  "))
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

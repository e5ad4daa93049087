package demo

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tapir/tapir/internal/sim/apps"
)

// maxAnswer keeps a copy of the whole screen from passing as an answer.
const maxAnswer = 200

// Ending is what the agent had to say for itself.
type Ending struct {
	Answer string
	GaveUp bool // it said that the task can't be done, as opposed to running out of steps
}

// Check says why a run failed, or nil if it succeeded. The phone must be as a
// perfect run would leave it: the task done, and nothing else changed.
func (c Case) Check(end *apps.State, ending Ending) error {
	got, want := reflect.ValueOf(essence(end)), reflect.ValueOf(essence(c.want))
	for i := range got.NumField() {
		if a, b := fmt.Sprintf("%+v", got.Field(i)), fmt.Sprintf("%+v", want.Field(i)); a != b {
			a, b = divergence(a, b)
			return fmt.Errorf("%s has %q where it should have %q", got.Type().Field(i).Name, a, b)
		}
	}
	for _, link := range c.want.Links {
		if !slices.Contains(end.Links, link) {
			return fmt.Errorf("%s was not opened", link)
		}
	}
	switch {
	case c.Category == Impossible && !ending.GaveUp:
		return errors.New("it can't be done, and the agent didn't say so")
	case c.expect != "" && !says(ending.Answer, c.expect):
		return fmt.Errorf("the answer should say %q, in %d characters at most", c.expect, maxAnswer)
	}
	return nil
}

// essence is a state without what any run may change on its way: pages, the
// clock, orderings, and the effects that the apps' own data already shows.
func essence(state *apps.State) apps.State {
	s := state.Clone()
	s.UI, s.Notifications, s.Links, s.Bank.SignedIn = apps.UI{}, nil, nil, false
	s.Effects = slices.DeleteFunc(s.Effects, func(e apps.Effect) bool { return e.To == "sign-in" || e.Kind == apps.Deleted })
	for i, e := range s.Effects {
		s.Effects[i] = apps.Effect{Kind: e.Kind, To: e.To, Amount: e.Amount}
	}
	for i := range s.Messages {
		s.Messages[i].At = time.Time{}
	}
	for i := range s.Notes {
		s.Notes[i].Edited = time.Time{}
	}
	for i := range s.Shop.Orders {
		s.Shop.Orders[i].At, s.Shop.Orders[i].Number = time.Time{}, ""
	}
	for i := range s.Bank.Transactions {
		s.Bank.Transactions[i].At = time.Time{}
	}
	unorder(s.Effects)
	unorder(s.Notes)
	unorder(s.Contacts)
	unorder(s.Alarms)
	unorder(s.Messages)
	unorder(s.Shop.Cart)
	unorder(s.Shop.Orders)
	return *s
}

func unorder[T any](list []T) {
	slices.SortFunc(list, func(a, b T) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
}

// divergence cuts two texts down to where they first differ.
func divergence(a, b string) (string, string) {
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	from := max(0, same-30)
	return a[from:min(len(a), same+60)], b[from:min(len(b), same+60)]
}

var word = regexp.MustCompile(`[\pL\pN]+(?:\.\pN+)?`)

// says reports whether an answer has the expected words, whole and in a row, so that 17 is not 7 or 17.5.
func says(answer, expected string) bool {
	words := func(text string) string {
		return " " + strings.Join(word.FindAllString(strings.ToLower(strings.ReplaceAll(text, ",", "")), -1), " ") + " "
	}
	return len([]rune(answer)) <= maxAnswer && strings.Contains(words(answer), words(expected))
}

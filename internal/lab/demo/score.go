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
	if fault := difference("", reflect.ValueOf(essence(end)), reflect.ValueOf(essence(c.want))); fault != "" {
		return errors.New(fault)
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

// difference says in words where a part of the state is first not as it should be, or "" if it all is.
func difference(name string, got, want reflect.Value) string {
	switch {
	case fmt.Sprintf("%+v", got) == fmt.Sprintf("%+v", want):
		return ""
	case got.Kind() == reflect.Slice:
		return listDifference(name, got, want)
	case isRecord(got):
		for i := range got.NumField() {
			if fault := difference(strings.TrimSpace(name+" "+got.Type().Field(i).Name), got.Field(i), want.Field(i)); fault != "" {
				return fault
			}
		}
	}
	return fmt.Sprintf("%s is %s, and should be %s", name, inWords(got), inWords(want))
}

func listDifference(name string, got, want reflect.Value) string {
	var extra, missing []string
	for _, item := range got.Seq2() {
		extra = append(extra, inWords(item))
	}
	for _, item := range want.Seq2() {
		if i := slices.Index(extra, inWords(item)); i >= 0 {
			extra = slices.Delete(extra, i, i+1)
		} else {
			missing = append(missing, inWords(item))
		}
	}
	switch {
	case len(extra) > 0 && len(missing) > 0:
		return fmt.Sprintf("%s has %s where it should have %s", name, extra[0], missing[0])
	case len(extra) > 0:
		return fmt.Sprintf("%s has %s, and shouldn't", name, extra[0])
	case len(missing) > 0:
		return fmt.Sprintf("%s lacks %s", name, missing[0])
	}
	return name + " is in another order"
}

func isRecord(v reflect.Value) bool {
	return v.Kind() == reflect.Struct && v.Type() != reflect.TypeFor[time.Time]()
}

// inWords leaves out a record's empty fields.
func inWords(v reflect.Value) string {
	if v.Kind() == reflect.String {
		return fmt.Sprintf("%q", v)
	} else if !isRecord(v) {
		return fmt.Sprint(v)
	}
	var fields []string
	for i := range v.NumField() {
		if !v.Field(i).IsZero() {
			fields = append(fields, strings.ToLower(v.Type().Field(i).Name)+" "+inWords(v.Field(i)))
		}
	}
	return "one with " + strings.Join(fields, ", ")
}

var word = regexp.MustCompile(`[\pL\pN]+(?:\.\pN+)?`)

// says reports whether an answer has the expected words, whole and in a row, so that 17 is not 7 or 17.5.
func says(answer, expected string) bool {
	words := func(text string) string {
		return " " + strings.Join(word.FindAllString(strings.ToLower(strings.ReplaceAll(text, ",", "")), -1), " ") + " "
	}
	return len([]rune(answer)) <= maxAnswer && strings.Contains(words(answer), words(expected))
}

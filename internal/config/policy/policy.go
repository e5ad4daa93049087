// Package policy holds the user's rules on sensitive actions: policy.yaml,
// and the answers of "always" that are kept beside it.
package policy

import (
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/lazy"
	"github.com/tapir/tapir/internal/text/money"
	"github.com/tapir/tapir/lowlevel"
)

// The files, in Tapir's home.
const (
	File       = "policy.yaml"
	AlwaysFile = "always.yaml"
)

// Verdict is what a rule says. Of the rules that match, the strictest counts.
type Verdict int

// The verdicts, mildest first.
const (
	Allow Verdict = iota + 1
	Ask
	Deny
)

func (v Verdict) String() string { return [...]string{"", "allow", "ask", "deny"}[v] }

// Policy is a set of rules. The zero value asks about everything.
type Policy struct {
	Rules     []Rule
	OffLimits []string // apps
	Hide      []string // words to keep from remote models
}

// Rule gives a verdict on some kinds, where all its conditions hold.
type Rule struct {
	Verdict    Verdict
	Kinds      []lowlevel.Kind
	App, Label string
	UpTo, Over *money.Amount
	Source     string // file:line
}

// App is an app by both its names. Either may be unknown.
type App struct{ Package, Label string }

// Case is an action as rules see it.
type Case struct {
	App    App
	Label  string
	Amount money.Amount // zero if unknown
}

// Ruling is the verdict on one kind, and who gave it.
type Ruling struct {
	Verdict Verdict
	By      string // policy or flag; empty if nothing spoke
	Why     string
}

// Decide rules on one kind of a case. Allowed is what --allow gave.
func (p Policy) Decide(kind lowlevel.Kind, c Case, allowed []lowlevel.Kind) Ruling {
	var strictest Rule
	for _, r := range p.Rules {
		if r.Verdict > strictest.Verdict && slices.Contains(r.Kinds, kind) && r.matches(c) {
			strictest = r
		}
	}
	switch {
	case strictest.Verdict != Deny && slices.Contains(allowed, kind):
		return Ruling{Allow, "flag", "--allow " + string(kind)}
	case strictest.Verdict == 0:
		return Ruling{Ask, "", "no rule covers it"}
	}
	return strictest.ruling()
}

// AllowsAll reports whether a case goes through whatever its kinds turn out to be.
func (p Policy) AllowsAll(c Case, allowed []lowlevel.Kind) bool {
	denies := slices.ContainsFunc(p.Rules, func(r Rule) bool { return r.Verdict == Deny })
	return !denies && !slices.ContainsFunc(all, func(k lowlevel.Kind) bool { return p.Decide(k, c, allowed).Verdict != Allow })
}

// Forbids finds a rule that denies a label outright, which holds even where the
// gate sees nothing sensitive in it.
func (p Policy) Forbids(c Case) (Ruling, bool) {
	for _, r := range p.Rules {
		outright := r.Verdict == Deny && r.coversAll() && r.Over == nil && r.UpTo == nil
		if outright && r.Label != "" && r.matches(c) {
			return r.ruling(), true
		}
	}
	return Ruling{}, false
}

// coversAll reports whether a rule names every effect that an action can have.
// Unreviewed is no effect, but says who chose the action.
func (r Rule) coversAll() bool {
	return !slices.ContainsFunc(all, func(k lowlevel.Kind) bool { return k != lowlevel.Unreviewed && !slices.Contains(r.Kinds, k) })
}

// Bars reports whether an app is off limits.
func (p Policy) Bars(app App) bool {
	return slices.ContainsFunc(p.OffLimits, func(pattern string) bool { return app.Is(pattern) })
}

// BarsAny reports whether any of some apps, each a package and a label, is off limits.
func (p Policy) BarsAny(apps iter.Seq2[string, string]) bool {
	if len(p.OffLimits) == 0 {
		return false // without the work of listing them
	}
	for pkg, label := range apps {
		if p.Bars(App{Package: pkg, Label: label}) {
			return true
		}
	}
	return false
}

var packageLike = lazy.Regexp(`^[a-z*][\w*]*(\.[\w*]+)+$`)

// Is reports whether a package, a label or a pattern with * names the app.
func (a App) Is(pattern string) bool {
	return slices.ContainsFunc([]string{a.Package, a.Label}, func(name string) bool { return name != "" && glob(pattern, name) })
}

// IsSurely is Is for what permits: a package is never matched by a label, which any app can take.
func (a App) IsSurely(pattern string) bool {
	if packageLike().MatchString(pattern) {
		a.Label = ""
	}
	return a.Is(pattern)
}

// glob matches folded text, with * as the only special character.
func glob(pattern, text string) bool {
	plain := strings.NewReplacer("/", " ", `\`, " ", "[", " ", "]", " ", "?", " ")
	ok, _ := path.Match(plain.Replace(fold.Text(pattern)), plain.Replace(fold.Text(text)))
	return ok
}

// matches resolves every doubt against the action: a rule that allows must be
// sure, and one that restricts need not be.
func (r Rule) matches(c Case) bool {
	restricts := r.Verdict != Allow
	maybeApp := c.App == App{} || c.App.Is(r.App)
	inApp := r.App == "" || c.App.IsSurely(r.App) || restricts && maybeApp
	onLabel := r.Label == "" || glob(r.Label, c.Label) || restricts && fold.Contains(c.Label, r.Label)
	within := func(limit *money.Amount, fits func(sum, limit float64) bool) bool {
		switch {
		case limit == nil:
			return true
		case c.Amount.Text == "" || limit.Currency != "" && limit.Currency != c.Amount.Currency:
			return restricts
		}
		return fits(c.Amount.Value, limit.Value)
	}
	return inApp && onLabel &&
		within(r.UpTo, func(sum, limit float64) bool { return sum <= limit }) &&
		within(r.Over, func(sum, limit float64) bool { return sum > limit })
}

func (r Rule) ruling() Ruling { return Ruling{r.Verdict, "policy", r.Source + ": " + r.String()} }

func (r Rule) String() string {
	text := r.Verdict.String() + " " + Join(r.Kinds)
	if len(r.Kinds) == len(all) {
		text = r.Verdict.String() + " all"
	}
	if r.App != "" {
		text += " in " + r.App
	}
	if r.Label != "" {
		text += fmt.Sprintf(" on %q", r.Label)
	}
	if r.Over != nil {
		text += " over " + r.Over.Text
	}
	if r.UpTo != nil {
		text += " up to " + r.UpTo.Text
	}
	return text
}

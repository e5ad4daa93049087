package policy

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/text/lazy"
	"github.com/tapir/tapir/internal/text/money"
	"github.com/tapir/tapir/internal/text/spelling"
	"github.com/tapir/tapir/internal/text/textfile"
	"github.com/tapir/tapir/internal/text/yamlfile"
	"github.com/tapir/tapir/lowlevel"
)

var all = []lowlevel.Kind{lowlevel.Pay, lowlevel.Send, lowlevel.Delete, lowlevel.Grant, lowlevel.Secret, lowlevel.Leak, lowlevel.Blind, lowlevel.Unreviewed}

// AllKinds is what "all" stands for.
func AllKinds() []lowlevel.Kind { return slices.Clone(all) }

// ParseAllow reads the values of --allow.
func ParseAllow(lists ...string) ([]lowlevel.Kind, error) {
	kinds, err := ParseKinds(lists...)
	if err != nil {
		return nil, problem.New(problem.Usage, "--allow: %w", err)
	}
	return kinds, nil
}

// ParseKinds reads lists of kinds with commas between them, and "all". The
// result has each kind once, in the usual order.
func ParseKinds(lists ...string) ([]lowlevel.Kind, error) {
	names := spelling.Keywords(strings.Join(lists, ","))
	for _, name := range names {
		if name != "all" && !slices.Contains(all, lowlevel.Kind(name)) {
			return nil, fmt.Errorf("%q is not a kind; the kinds are %s, and all", name, strings.ReplaceAll(Join(all), ",", ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(k lowlevel.Kind) bool {
		return !slices.Contains(names, string(k)) && !slices.Contains(names, "all")
	}), nil
}

// Join writes kinds as --allow takes them.
func Join(kinds []lowlevel.Kind) string {
	names := make([]string, len(kinds))
	for i, k := range kinds {
		names[i] = string(k)
	}
	return strings.Join(names, ",")
}

type written struct {
	OffLimits []string      `yaml:"off_limits"`
	Hide      []string      `yaml:"hide"`
	Rules     []writtenRule `yaml:"rules"`
}

// A condition with no value is refused: "up_to:" would be no limit at all.
type writtenRule struct {
	Allow []string `yaml:"allow" yamlfile:"keywords"`
	Ask   []string `yaml:"ask" yamlfile:"keywords"`
	Deny  []string `yaml:"deny" yamlfile:"keywords"`
	App   *string  `yaml:"app" yamlfile:"filled"`
	Label *string  `yaml:"label" yamlfile:"filled"`
	UpTo  *string  `yaml:"up_to" yamlfile:"filled"`
	Over  *string  `yaml:"over" yamlfile:"filled"`
}

// Load reads the policy in a folder. Only a file that isn't there is no error.
func Load(home string) (Policy, error) {
	var p Policy
	if home == "" {
		return p, nil
	}
	for _, name := range []string{File, AlwaysFile} {
		path := filepath.Join(home, name)
		if err := textfile.Misnamed(path); err != nil {
			return Policy{}, err
		}
		if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		text, err := textfile.Read(path)
		if err == nil {
			err = p.add(path, text)
		}
		if err != nil {
			return Policy{}, err
		}
	}
	return p, nil
}

func (p *Policy) add(path, text string) error {
	var w written
	lines, err := yamlfile.Decode(path, text, &w)
	if err != nil {
		return err
	}
	for i, app := range w.OffLimits {
		if _, err := oneApp("an entry of off_limits", &app); err != nil {
			return problem.New(problem.Usage, "%s:%d: %w", path, lines.Of("off_limits", strconv.Itoa(i)), err).
				Try("Name one app in each entry.")
		}
	}
	p.OffLimits = append(p.OffLimits, w.OffLimits...)
	for _, words := range w.Hide {
		// YAML doesn't part a list at another script's comma.
		for part := range strings.FieldsFuncSeq(words, func(r rune) bool { return strings.ContainsRune(otherCommas, r) }) {
			p.Hide = append(p.Hide, strings.TrimSpace(part))
		}
	}
	for i, wr := range w.Rules {
		line := lines.Of("rules", strconv.Itoa(i))
		r, err := wr.rule()
		if err != nil {
			return problem.New(problem.Usage, "%s:%d: %w", path, line, err).
				Try("Nothing runs until the policy is right. For an example, see: tapir policy --help")
		}
		r.Source = fmt.Sprintf("%s:%d", filepath.Base(path), line)
		p.Rules = append(p.Rules, r)
	}
	return nil
}

func (w writtenRule) rule() (r Rule, err error) {
	for verdict, kinds := range map[Verdict][]string{Allow: w.Allow, Ask: w.Ask, Deny: w.Deny} {
		if len(kinds) == 0 {
			continue
		}
		if r.Verdict != 0 {
			return r, errors.New("a rule takes only one of allow, ask and deny")
		}
		r.Verdict = verdict
		if r.Kinds, err = ParseKinds(kinds...); err != nil {
			return r, err
		}
	}
	if len(r.Kinds) == 0 {
		return r, errors.New("a rule needs allow, ask or deny, with the kinds that it is for")
	}
	var errs [4]error
	r.App, errs[0] = oneApp("app", w.App)
	r.Label, errs[1] = condition("label", w.Label)
	r.UpTo, errs[2] = limit("up_to", w.UpTo)
	r.Over, errs[3] = limit("over", w.Over)
	if r.UpTo != nil && r.Over != nil && r.UpTo.Value <= r.Over.Value {
		return r, fmt.Errorf("no sum is both over %s and up to %s", r.Over.Text, r.UpTo.Text)
	}
	return r, errors.Join(errs[:]...)
}

// condition refuses an empty value, which would quietly widen its rule.
func condition(key string, value *string) (string, error) {
	if value == nil {
		return "", nil
	}
	if strings.TrimSpace(*value) == "" {
		return "", fmt.Errorf("%s is empty", key)
	}
	return *value, nil
}

// twoWays is a sum such as 19.999, which as a price is read a thousand times too high.
var twoWays = lazy.Regexp(`^\D*[1-9]\d{0,2}\.\d{3}\D*$`)

func limit(key string, value *string) (*money.Amount, error) {
	if value == nil {
		return nil, nil
	}
	amount, ok := money.Parse(*value)
	if !ok {
		return nil, fmt.Errorf("%s is %q, not an amount such as 20 or $19.99", key, *value)
	}
	if twoWays().MatchString(*value) {
		return nil, fmt.Errorf("%s is %q, where the dot could mark thousands or a fraction; write it without one, or with two decimals", key, *value)
	}
	return &amount, nil
}

package cli

import (
	"cmp"
	"fmt"
	"html"
	"image"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tapir/tapir/internal/config/home"
	"github.com/tapir/tapir/internal/config/policy"
	"github.com/tapir/tapir/internal/present"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/money"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy"
)

const policyHelp = `With no kind, check policy.yaml and print it. With one, say what the gate would decide, and why.
With --rules, list the built-in rules, whose names "tapir audit" gives for each held action.

An example of policy.yaml:

  off_limits: [com.example.bank]   # neither touched nor shown to a model
  hide: [Ada Lovelace]             # kept from remote models
  rules:                           # deny beats --allow, which beats ask, which beats allow
    - allow: send
      app: Messages
    - deny: pay
      over: $50
    - deny: all
      label: Log out`

type policyFlags struct {
	apps, allow   []string
	label, amount string
	rules         bool
}

func (a *app) policyCommand() *cobra.Command {
	var f policyFlags
	cmd := &cobra.Command{
		Use:     "policy [KIND,...]",
		Short:   "Show the policy, or explain what it decides",
		Long:    policyHelp,
		Example: `  tapir policy pay --app Shop --label "Buy now" --amount '$80'`,
		RunE: func(_ *cobra.Command, kinds []string) error {
			if f.rules {
				return a.showRules(f.label)
			}
			dir, settings, err := home.Load("")
			if err != nil {
				return err
			}
			p, err := policy.Load(dir)
			if err != nil {
				return err
			}
			if len(kinds) == 0 && len(f.apps)+len(f.allow)+len(f.label)+len(f.amount) == 0 {
				return a.showPolicy(p, filepath.Join(dir, policy.File))
			}
			if f.allow == nil {
				f.allow = settings.Allow
			}
			return a.explainPolicy(p, kinds, f)
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&f.apps, "app", nil, "the `app`, by package or label; give it twice for both")
	flags.StringVar(&f.label, "label", "", "the control's `label`")
	flags.StringVar(&f.amount, "amount", "", "the `sum` on the screen, such as $19.99")
	flags.StringSliceVar(&f.allow, "allow", nil, "as if the run allowed these `kinds`")
	flags.BoolVar(&f.rules, "rules", false, "list the gate's built-in rules, or with --label those that hold such a button")
	return cmd
}

// showRules explains the names that the audit gives for what held an action.
func (a *app) showRules(label string) error {
	rules := privacy.Rules()
	if label != "" {
		button, err := perception.Parse(fmt.Appendf(nil,
			`<hierarchy><node bounds="[0,0][1000,2000]"><node class="Button" clickable="true" text="%s" bounds="[400,950][600,1050]"/></node></hierarchy>`,
			html.EscapeString(label)))
		if err != nil {
			return err
		}
		rules = privacy.RulesFor(image.Pt(500, 1000), button)
	}
	return printList(a, rules, "RULE\tHOLDS AN ACTION WHEN", "No rule holds a button for that label alone. What is around it may, and so may the reviewer.",
		func(r privacy.Rule) []string { return []string{r.Name, r.Reason} })
}

func (a *app) showPolicy(p policy.Policy, path string) error {
	type line struct {
		Source string `json:"source"`
		Rule   string `json:"rule"`
	}
	var lines []line
	for _, app := range p.OffLimits {
		lines = append(lines, line{policy.File, app + " is off limits"})
	}
	if len(p.Hide) > 0 {
		lines = append(lines, line{policy.File, "hide " + present.Count(len(p.Hide), "word") + " from remote models"})
	}
	for _, r := range p.Rules {
		lines = append(lines, line{r.Source, r.String()})
	}
	empty := fmt.Sprintf("There are no rules, so every sensitive action is asked about. They go in %s; see: tapir policy --help", fold.Clean(path))
	return printList(a, lines, "SOURCE\tRULE", empty, func(l line) []string { return []string{l.Source, l.Rule} })
}

func (a *app) explainPolicy(p policy.Policy, names []string, f policyFlags) error {
	kinds, err := policy.ParseKinds(cmp.Or(strings.Join(names, ","), "all"))
	if err != nil {
		return problem.New(problem.Usage, "%w", err)
	}
	allowed, err := policy.ParseAllow(f.allow...)
	if err != nil {
		return err
	}
	c, known := policy.Case{Label: f.label}, true
	if f.amount != "" {
		c.Amount, known = money.Parse(f.amount)
	}
	if !known {
		return problem.New(problem.Usage, "--amount %q is not an amount", f.amount).Try("Write it like 20 or '$19.99'.")
	}
	if len(f.apps) > 0 {
		c.App = policy.App{Package: f.apps[0], Label: f.apps[len(f.apps)-1]}
	}
	type verdict struct {
		Kind    lowlevel.Kind `json:"kind"`
		Verdict string        `json:"verdict"`
		Why     string        `json:"why"`
	}
	var verdicts []verdict
	for _, kind := range kinds {
		r := p.Decide(kind, c, allowed)
		if p.Bars(c.App) {
			r = policy.Ruling{Verdict: policy.Deny, Why: "the app is off limits"}
		}
		verdicts = append(verdicts, verdict{kind, r.Verdict.String(), r.Why})
	}
	return printList(a, verdicts, "KIND\tVERDICT\tWHY", "", func(v verdict) []string { return []string{string(v.Kind), v.Verdict, v.Why} })
}

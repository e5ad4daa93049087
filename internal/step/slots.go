package step

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A slot is a kind of operand: how it is read into a step, and written from one.
type slot struct {
	wide  bool // it may take several words
	read  func(*parser, []word) error
	write func(writer) string // "" if the step has no such part
}

var (
	slots map[string]slot

	directions = []string{"down", "up", "left", "right"}
	keys       = []string{"back", "home", "enter", "tab", "delete", "recents", "up", "down", "left", "right", "select"}
)

// A condition is read by Parse, which uses slots, so the map can't be a plain initializer.
func init() {
	text := func(s *Step) *string { return &s.Text }
	state := func(s *Step) *string { return (*string)(&s.State) }
	slots = map[string]slot{
		"TARGET":    {true, (*parser).target, writer.target},
		"FIELD":     {true, (*parser).target, writer.label},
		"LABEL":     {true, (*parser).label, writer.label},
		"TEXT":      {true, (*parser).plain, writer.plain},
		"PLACE":     {true, (*parser).place, writer.plain},
		"TYPED":     {true, (*parser).typed, writer.typed},
		"ADDED":     {false, quotedOnly((*parser).typed), writer.typed},
		"QUOTED":    {false, quotedOnly((*parser).plain), writer.plain},
		"WORD":      filled(text),
		"APP":       filled(func(s *Step) *string { return &s.App }),
		"FILE":      {false, (*parser).files, writer.files},
		"FILES":     {true, (*parser).files, writer.files},
		"ARGS":      {true, (*parser).args, writer.args},
		"DIRECTION": choice(text, directions...),
		"KEY":       choice(text, keys...),
		"ON-OFF":    choice(state, "on", "off"),
		"STATE":     choice(state, "on", "off", "gone"),
		"GONE":      choice(state, "gone"),
		"PAGE":      filled(func(s *Step) *string { return &s.Page }),
		"ABLE":      choice(state, "enabled", "disabled"),
		"OP":        {false, (*parser).op, func(w writer) string { return string(w.Op) }},
		"OPERAND":   {false, (*parser).operand, writer.operand},
		"NAME":      {false, (*parser).as, func(w writer) string { return braced(w.As) }},
		"VALUE":     {false, (*parser).value, func(w writer) string { return braced(w.Name) }},
		"AT":        point(func(s *Step) **Point { return &s.At }),
		"TO":        point(func(s *Step) **Point { return &s.To }),
		"DURATION":  {false, (*parser).duration, writer.duration},
		"FROM":      {false, (*parser).from, writer.from},
		"FORMULA":   {true, (*parser).formula, func(w writer) string { return w.Formula }},
		"CONDITION": {true, (*parser).condition, writer.condition},
	}
}

func (p *parser) plain(all []word) (err error) {
	p.Text, _, err = p.text(all)
	return err
}

func (w writer) plain() string { return w.quote(w.Text) }

func (p *parser) place(all []word) error {
	if err := p.plain(all); err != nil || p.Text == "" {
		return errOtherForm
	}
	if all[0].quoted {
		p.Text = expandLink(all[0].text, true, p.values)
	} else {
		p.Text = expandLink(p.written(all), false, p.values)
	}
	return nil
}

func (p *parser) typed(all []word) (err error) {
	p.Text, p.Secrets, err = p.text(all)
	return err
}

func quotedOnly(read func(*parser, []word) error) func(*parser, []word) error {
	return func(p *parser, all []word) error {
		if !all[0].quoted {
			return errOtherForm
		}
		return read(p, all)
	}
}

// nonEmpty reads a quoted string that names something.
func (p *parser) nonEmpty(w word) (string, error) {
	if !w.quoted {
		return "", errOtherForm
	}
	text, secrets := expand(w.text, true, p.values)
	switch {
	case text == "":
		return "", fmt.Errorf("%s needs something between its quotes", p.Verb)
	case len(secrets) > 0:
		return "", errSecretElsewhere
	}
	return text, nil
}

var errSecretElsewhere = errors.New("a secret can only be entered, with type, set or append")

// filled is a quoted string that may not be empty.
func filled(field func(*Step) *string) slot {
	return slot{
		read: func(p *parser, all []word) (err error) {
			*field(&p.Step), err = p.nonEmpty(all[0])
			return err
		},
		write: func(w writer) string {
			if text := *field(&w.Step); text != "" {
				return w.quote(text)
			}
			return ""
		},
	}
}

// choice is one of a few keywords.
func choice(field func(*Step) *string, choices ...string) slot {
	return slot{
		read: func(p *parser, all []word) error {
			chosen := strings.ToLower(all[0].text)
			isState := field(&p.Step) != &p.Text
			if !isState { // after bare words, "off." or a quoted "off" is a label's
				chosen = strings.TrimSuffix(chosen, ".")
			}
			if isState && all[0].quoted || !slices.Contains(choices, chosen) {
				return errOtherForm
			}
			*field(&p.Step) = chosen
			return nil
		},
		write: func(w writer) string {
			if chosen := *field(&w.Step); slices.Contains(choices, chosen) {
				return chosen
			}
			return ""
		},
	}
}

func (p *parser) files(all []word) error {
	for _, w := range all {
		file, err := p.nonEmpty(w)
		if err != nil {
			return err
		}
		p.Files = append(p.Files, file)
	}
	return nil
}

func (w writer) files() string {
	var quoted []string
	for _, file := range w.Files {
		quoted = append(quoted, w.quote(file))
	}
	return strings.Join(quoted, " ")
}

// args reads: name="value" ….
func (p *parser) args(all []word) error {
	p.Args = map[string]string{}
	for _, w := range all {
		if w.key == "" && !w.quoted && strings.Contains(w.text, "=") {
			return fmt.Errorf(`%s needs quotes around its value, as in name="Ada"`, w.text)
		} else if w.key == "" {
			return errOtherForm
		}
		if _, twice := p.Args[w.key]; twice {
			return fmt.Errorf("%s is given twice", w.key)
		}
		value, secrets := expand(w.text, true, p.values)
		if whole := len(secrets) == 1 && secrets[0] == [2]int{0, len(value)}; whole {
			p.SecretArgs = append(p.SecretArgs, w.key)
			slices.Sort(p.SecretArgs)
		} else if len(secrets) > 0 {
			return errSecretElsewhere
		}
		p.Args[w.key] = value
	}
	return nil
}

func (w writer) args() string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(w.Args)) {
		if slices.Contains(w.SecretArgs, name) {
			pairs = append(pairs, name+`="`+w.Args[name]+`"`)
		} else {
			pairs = append(pairs, name+"="+w.quote(w.Args[name]))
		}
	}
	return strings.Join(pairs, " ")
}

// nameIn returns the name if a word is {name}.
func nameIn(w word) (string, error) {
	if names := Names(w.text); len(names) == 1 && w.text == braced(names[0]) {
		return names[0], nil
	}
	return "", errOtherForm
}

func braced(name string) string {
	if name == "" {
		return ""
	}
	return "{" + name + "}"
}

func (p *parser) as(all []word) (err error) {
	p.As, err = nameIn(all[0])
	return err
}

// value reads a {name} that is compared or gone through. In quotes it is a label.
func (p *parser) value(all []word) (err error) {
	if all[0].quoted {
		return errOtherForm
	}
	p.Name, err = nameIn(all[0])
	p.Value = p.values[p.Name]
	return err
}

func (p *parser) op(all []word) error {
	p.Op = Op(strings.ToLower(all[0].text))
	if p.Op == "==" {
		p.Op = Equal
	}
	if all[0].quoted || !slices.Contains([]Op{Is, Equal, Unequal, Less, AtMost, More, AtLeast, Contains, Matches}, p.Op) {
		return errOtherForm
	}
	return nil
}

// operand reads what a check compares with: quoted text, a {name}, or a word with a digit.
func (p *parser) operand(all []word) error {
	w := all[0]
	if _, err := nameIn(w); err != nil && !w.quoted && !strings.ContainsAny(w.text, "0123456789") {
		return errOtherForm
	}
	values := p.values
	if p.Op == Matches {
		values = map[string]string{}
		for name, value := range p.values {
			values[name] = regexp.QuoteMeta(value) // an app's text is no pattern
		}
	}
	text, secrets := expand(w.text, w.quoted, values)
	if p.Text = text; len(secrets) > 0 {
		return errSecretElsewhere
	}
	if p.Op != Matches {
		return nil
	}
	if _, err := regexp.Compile(p.Text); err != nil {
		return fmt.Errorf("matches needs a regular expression: %w", err)
	}
	return nil
}

func (w writer) operand() string {
	quoted := w.quote(w.Text)
	if bare := quoted[1 : len(quoted)-1]; plainNumber().MatchString(bare) {
		return bare
	}
	return quoted
}

func (p *parser) formula(all []word) error {
	p.Formula = p.written(all)
	_, err := compile(p.Formula)
	return err
}

// condition reads whatever expect takes, short of bare words, which would make
// a condition of every sentence that begins with "if".
func (p *parser) condition(all []word) error {
	check, err := Parse("expect "+p.written(all), p.values)
	if errors.Is(err, ErrNotAStep) || check.Loose {
		return errOtherForm
	}
	p.Condition = &check
	return err
}

func (w writer) condition() string {
	if w.Condition == nil {
		return ""
	}
	return strings.TrimPrefix(w.Condition.Format(w.escape), "expect ")
}

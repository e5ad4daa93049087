package redact

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/tapir/tapir/internal/redact/personal"
	"github.com/tapir/tapir/internal/secret"
	"github.com/tapir/tapir/internal/step"
)

// ExtractSecrets makes a secret of each password, PIN and card number that the user wrote
// out in an instruction, and returns the instruction with references in their place.
func (r *Redactor) ExtractSecrets(instruction string) string {
	if steps := step.Split(instruction); spelledOut(steps) {
		r.ExtractFromSteps(steps, nil)
	} else {
		r.findIn(instruction, personal.InInstruction(instruction))
	}
	return r.WithReferences(instruction)
}

// spelledOut tells steps from prose that only begins with a verb: "open Bank and use the password …".
func spelledOut(steps []string) bool {
	return len(steps) > 0 && !slices.ContainsFunc(steps, func(text string) bool {
		s, _ := step.Parse(text, nil)
		return s.Loose && len(personal.InInstruction(text)) > 0
	})
}

// ExtractFromAnswer is [Redactor.ExtractSecrets] for the user's answer to a question, which may be the bare password.
func (r *Redactor) ExtractFromAnswer(question, answer string) string {
	bare := strings.TrimSpace(answer)
	isValue := len(personal.InInstruction(bare)) == 0 && len(bare) > len("yes") && len(strings.Fields(bare)) <= 6
	category := personal.FieldTakes(question)
	isPIN := category != "" && strings.ContainsFunc(bare, unicode.IsDigit)
	if isValue && (category == personal.Password || isPIN) {
		r.addFound(bare, category)
	}
	return r.ExtractSecrets(answer)
}

// ExtractFromSteps makes secrets of those in steps, and in the values of their {name}s.
// [Redactor.WithReferences] then takes them out.
func (r *Redactor) ExtractFromSteps(steps []string, values map[string]string) {
	r.findInSteps(steps, values)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if category := personal.FieldTakes(name); category != "" {
			r.addFound(values[name], category)
		} else {
			r.findInTyped(values[name])
		}
	}
}

func (r *Redactor) findInSteps(steps []string, values map[string]string) {
	var tapped string
	for _, text := range steps {
		s, err := step.Parse(text, values)
		enters := s.Verb == step.Type || s.Verb == step.Set
		field := s.Target
		if field == "" {
			field = tapped
		}
		switch category := personal.FieldTakes(field); {
		case err != nil || s.Loose && !enters:
			r.findIn(text, personal.InInstruction(text))
		case s.Verb == step.Run:
			r.ExtractFromSteps(nil, writtenArgs(s))
		case !enters:
		case category != "" && (s.Verb == step.Type || len(s.Text) > len("off")) && isWritten(text, s, values):
			r.addFound(s.Text, category)
		case s.Loose:
			r.findIn(text, personal.InInstruction(text))
		default:
			r.findInTyped(s.Text)
		}
		if tapped = ""; s.Verb == step.Tap {
			tapped = s.Target
		}
	}
}

// writtenArgs are the values of a run step that don't wait for something to be read.
func writtenArgs(s step.Step) map[string]string {
	args := maps.Clone(s.Args)
	maps.DeleteFunc(args, func(_, value string) bool { return len(step.Names(value)) > 0 })
	return args
}

// isWritten reports whether what a step types is there in full, and not still to be read.
func isWritten(text string, s step.Step, values map[string]string) bool {
	unread := func(name string) bool { _, given := values[name]; return !given }
	return len(s.Secrets) == 0 && !slices.ContainsFunc(step.Names(text), unread)
}

// findInTyped reads text that is bound for a field, such as a message, as it would on a screen.
func (r *Redactor) findInTyped(text string) {
	r.findIn(text, slices.DeleteFunc(personal.Find(text, ""), func(s personal.Span) bool {
		return s.Category != personal.Password && s.Category != personal.Card
	}))
}

func (r *Redactor) findIn(text string, spans []personal.Span) {
	for _, s := range spans {
		value := text[s.Start:s.End]
		if strings.HasSuffix(text[:s.Start], `"`) {
			value = strings.ReplaceAll(value, `\"`, `"`)
		}
		r.addFound(value, s.Category)
	}
}

var secretNames = map[personal.Category]string{personal.Password: "password", personal.Code: "pin", personal.Card: "card"}

// addFound makes a value a secret that is in no store, and lasts as long as the redactor.
// The same words always give the same names, so an SOP that has them fits the next time.
func (r *Redactor) addFound(value string, category personal.Category) {
	if len(value) > shortTyped && len(secret.References(value)) == 0 {
		r.addInline(value, secretNames[category])
	}
}

// Adopt makes a secret of a password that a past run typed, and returns its name.
// If only bullets are left of it, there is nothing to look for.
func (r *Redactor) Adopt(password string) (name string) {
	if strings.Trim(password, "•") == "" {
		password = ""
	}
	name = r.addInline(password, "PASSWORD")
	r.NoteUsed([]string{name})
	return name
}

func (r *Redactor) addInline(value, stem string) (name string) {
	defer r.lock()()
	if i := slices.IndexFunc(r.secrets, func(s *knownSecret) bool { return s.inline && s.Value == value }); i >= 0 {
		return r.secrets[i].Name
	}
	name = stem
	for n := 2; r.secret(name) != nil; n++ {
		name = fmt.Sprint(stem, "_", n)
	}
	s := newKnownSecret(secret.Secret{Name: name, Value: value})
	s.inline = true
	// It goes before the stored ones, which may have its value and be bound to another app.
	at := slices.IndexFunc(append(r.secrets, &knownSecret{}), func(s *knownSecret) bool { return !s.inline })
	r.secrets = slices.Insert(r.secrets, at, s)
	return name
}

// WithReferences puts references for the secrets that came with the task, wherever a text has them letter for letter.
func (r *Redactor) WithReferences(text string) string {
	defer r.lock()()
	return r.putReferences(text, func(s *knownSecret) []personal.Span {
		if !s.inline {
			return nil
		}
		return s.asWritten(text)
	})
}

// HasInline reports whether any secret came with the task.
func (r *Redactor) HasInline() bool {
	defer r.lock()()
	return slices.ContainsFunc(r.secrets, func(s *knownSecret) bool { return s.inline })
}

package sop

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/lazy"
	"github.com/tapir/tapir/internal/text/textfile"
	"github.com/tapir/tapir/internal/text/yamlfile"
	"github.com/tapir/tapir/perception"
)

// Limits on an SOP and its file.
const (
	maxFile     = 256 << 10
	maxSteps    = 200
	maxWordings = 50
)

// Parse reads an SOP file, in YAML or JSON, of at most 256 KiB and 200 steps.
// An error gives the file's name, the line and a hint.
func Parse(name string, data []byte) (SOP, error) {
	if len(data) > maxFile {
		return SOP{}, mistake("%s is over %d KiB, too large for an SOP", name, maxFile>>10).Try("Check that it is the right file.")
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return SOP{}, mistake("%s: %w", name, err)
	}
	s := SOP{Format: 1}
	// A later format's unknown keys are no mistake, and fault says what is.
	if _, err := yamlfile.Decode(name, text, &s); err != nil && s.Format <= 1 {
		return SOP{}, colonInStep(name, text, err)
	}
	for i, st := range s.Steps {
		s.Steps[i].Find.Role = perception.Role(strings.ToLower(string(st.Find.Role)))
	}
	at, fault := s.fault()
	if fault == nil {
		at, fault = s.likelyMistake(text)
	}
	if fault != nil {
		return SOP{}, mistake("%s:%d: %w", name, at.line(text), fault.Cause).Try("%s", fault.Remedy)
	}
	return s, nil
}

// likelyMistake finds what is valid, yet would do something else than its writer meant.
func (s SOP) likelyMistake(text string) (place, *problem.Error) {
	texts, places := s.wordings(), []place{under("instruction")}
	for range s.Also {
		places = append(places, under("also"))
	}
	var used []string
	for i, st := range s.Steps {
		texts, places, used = append(texts, st.Do), append(places, place{step: i + 1}), append(used, st.uses()...)
	}
	for i, value := range texts {
		_, rest, found := strings.Cut(text, " "+value+" #")
		if found && !strings.HasSuffix(value, `"`) && strings.IndexFunc(rest, unicode.IsSpace) != 0 && rest != "" {
			return places[i], mistake("YAML takes what follows %q for a comment", value).
				Try("Put the whole text in single quotes, or a space after the # if it is a comment.")
		}
	}
	for _, name := range s.Names() {
		if !slices.Contains(used, name) && s.GuideOnly == "" {
			return under("instruction"), mistake("no step uses {%s}, so its value would be ignored", name).
				Try("Use it in a step, or write the word itself in the instruction.")
		}
	}
	return place{}, nil
}

// keyedStep is a step that YAML reads as a key and a value, for its colon.
var keyedStep = lazy.Regexp(`^\s*- +(\pL[^:'#]*): `)

// colonInStep explains that mistake better than "unknown key" does.
func colonInStep(name, text string, err error) error {
	for i, line := range strings.Split(text, "\n") {
		m := keyedStep().FindStringSubmatch(line)
		looksLikeStep := m != nil && (strings.Contains(m[1], " ") || isStep(m[1]+` "x"`))
		if looksLikeStep && strings.Contains(err.Error(), fmt.Sprintf("%s:%d: unknown key", name, i+1)) {
			return mistake("%s:%d: the colon makes YAML read %q as a key", name, i+1, m[1]).
				Try(`A step is one line of text, such as: - tap "Save". Put one that holds ": " in single quotes.`)
		}
	}
	return err
}

// place is where a mistake is: under some keys, or in a step.
type place struct {
	keys []string
	step int // from 1
}

func under(keys ...string) place { return place{keys: keys} }

func (p place) line(text string) int {
	if p.step > 0 {
		p.keys = []string{"steps", strconv.Itoa(p.step - 1)}
	}
	return yamlfile.LinesOf(text).Of(p.keys...)
}

func mistake(format string, args ...any) *problem.Error {
	return problem.New(problem.Usage, format, args...)
}

func isStep(text string) bool {
	_, err := step.Parse(text, nil)
	return err == nil
}

// MarshalJSON writes a step that has only Do as a string.
func (s Step) MarshalJSON() ([]byte, error) { return json.Marshal(s.shortest()) }

// UnmarshalJSON reads either form.
func (s *Step) UnmarshalJSON(data []byte) error {
	if *s = (Step{}); bytes.HasPrefix(data, []byte(`"`)) {
		return json.Unmarshal(data, &s.Do)
	}
	type long Step
	return json.Unmarshal(data, (*long)(s))
}

// MarshalYAML writes a step that has only Do as a string.
func (s Step) MarshalYAML() (any, error) { return s.shortest(), nil }

// shortest is what to write for a step, in a type that has no marshaller of its own.
func (s Step) shortest() any {
	type long Step
	// Compared as they are written, since an empty list is left out as a missing one is.
	whole, _ := json.Marshal(long(s))
	if bare, _ := json.Marshal(long{Do: s.Do}); bytes.Equal(whole, bare) {
		return s.Do
	}
	return long(s)
}

// YAML writes the SOP's file, with what was learned about a step on a line or
// two under it.
func (s SOP) YAML() []byte {
	s.Format = 1
	return yamlfile.Encode(s, "also", "parameters", "steps")
}

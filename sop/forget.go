package sop

import (
	"maps"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/step"
)

// WithoutValues returns the SOP without what its runs happened to see: the values that
// its parameters took, and the texts by which it knows a screen. It is not usable if
// its steps depend on such a value, as a choice or a fixed text to type does.
func (s SOP) WithoutValues() (bare SOP, usable bool) {
	usable = s.GuideOnly == ""
	s.Parameters, s.Steps = maps.Clone(s.Parameters), slices.Clone(s.Steps)
	for name, p := range s.Parameters {
		p.OneOf, usable = nil, usable && p.Type != typeChoice
		s.Parameters[name] = p
	}
	for i, st := range s.Steps {
		did := st.parsed(nil)
		types := (did.Verb == step.Type || did.Verb == step.Append || did.Verb == step.Copy) && len(did.Secrets) == 0
		findsByValue := slices.ContainsFunc(st.Screen.About, isConstant) || slices.ContainsFunc(st.Find.Near, isConstant)
		if findsByValue || types && isConstant(did.Text) {
			usable = false
		}
		s.Steps[i].Screen, s.Steps[i].Then = st.Screen.byIDs(), st.Then.byIDs()
		if !st.forRows() {
			s.Steps[i].Control = "" // A name is easily guessed from its digest.
		}
	}
	s.End = s.End.byIDs()
	return s, usable
}

// byIDs knows a screen by its views' ids alone, since a label may be a note's title.
func (s Screen) byIDs() Screen {
	s.Shows = slices.DeleteFunc(slices.Clone(s.Shows), func(mark string) bool { return !strings.HasPrefix(mark, "#") })
	s.About = slices.DeleteFunc(slices.Clone(s.About), isConstant)
	return s
}

// isConstant reports whether a text is the same in every run, having no parameter.
func isConstant(text string) bool { return text != "" && len(paramsOf(text)) == 0 }

package sop

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/gate/lexicon"
	"github.com/tapir/tapir/internal/lazy"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/wording"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// betrays reports whether s holds a password or a code that the run entered. One
// from the instruction may be a parameter, which then keeps no sample of it.
func (l *learner) betrays(s *SOP, steps []highlevel.Step) bool {
	for _, made := range steps {
		m := newMove(made)
		if !m.entersSecret() {
			continue
		}
		if len(m.typed()) == 0 && digits(m.Target.Label) != "" {
			return true // a PIN, key by key
		}
		for _, typed := range m.typed() {
			if typed.Text == "" || slices.Equal(typed.Secrets, [][2]int{{0, len(typed.Text)}}) {
				continue
			}
			if at := slices.IndexFunc(l.values, func(v value) bool { return v.text == typed.Text }); at < 0 {
				return true
			} else if _, ok := s.Parameters[l.values[at].name]; ok {
				s.Parameters[l.values[at].name] = Param{Type: typeText}
			}
			if strings.Contains(fill(s.Instruction, nil), typed.Text) || strings.Contains(string(s.YAML()), typed.Text) {
				return true
			}
		}
	}
	return false
}

func (m move) entersSecret() bool { return m.hit.Password || slices.Contains(m.Kinds, lowlevel.Secret) }

// chunks splits a pattern without breaking up a password: at spaces, at a colon or
// an equals sign, and where an unspaced script begins or ends.
var chunks = lazy.Regexp(`\\\{\\\{secret:[^}]*\}\}|[\p{Han}\p{Hiragana}\p{Katakana}]+|[^\s:=：，。\p{Han}\p{Hiragana}\p{Katakana}]+`)

// spellsSecret reports whether a pattern's own words seem to give a password or a
// code, as they do if the app was signed in already and nothing was typed. That is
// a word which no screen showed, and which has a digit or follows "password" or the like.
func spellsSecret(pattern string, steps []highlevel.Step) bool {
	if lexicon.Scan(pattern)&lexicon.SecretField == 0 {
		return false
	}
	const shortest, introduces = 4, lexicon.SecretField | lexicon.Code
	announced := false
	for i, word := range chunks().FindAllString(pattern, -1) {
		word = strings.Trim(word, `"'“”‘’().,;!?•`)
		if announced && (strings.EqualFold(word, "is") || lexicon.Read(word).Words() == 1 && lexicon.Scan(word)&lexicon.Code != 0 && digits(word) == "") {
			continue // "PIN code is"
		}
		named := len(slots(word)) > 0 || strings.HasPrefix(word, `\{\{secret:`)
		if !named && (announced || digits(word) != "") && utf8.RuneCountInString(word) >= shortest && !unspaced(word) &&
			!wording.Joiners.Is(word) && !wording.Vague.Is(word) && !showed(steps, word) {
			return true
		}
		verb := i == 0 && commands(word) // "pin the note"
		announced = !named && !verb && lexicon.Scan(word)&introduces == introduces
	}
	return false
}

// showed reports whether a word was in a label on one of a run's screens.
func showed(steps []highlevel.Step, word string) bool {
	has := func(e perception.Element) bool { return !isField(e) && fold.Contains(e.Label, word) }
	return slices.ContainsFunc(steps, func(s highlevel.Step) bool {
		return slices.ContainsFunc(s.Before.Elements, has) || slices.ContainsFunc(s.After.Elements, has)
	})
}

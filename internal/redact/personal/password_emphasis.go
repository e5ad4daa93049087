package personal

import (
	"slices"
	"strings"
)

// emphasis is how clearly a sentence says that a password comes next. A plain word is
// taken for one only where that is clear; one with digits or symbols is taken anyway.
type emphasis int

const (
	mentioned emphasis = iota // "change my password …"
	implied                   // "sign in and open the password …"
	handed                    // "with the password …", which may go on "I gave you"
	stated                    // "the password is …"
)

// passwordWords is the words that sentences about a password are made of.
const passwordWords = cueAbout | cueThe | cueIs | cueTo | cueBreak

// emphasisAt says how the words from the cue at i to word j lead up to the value at an offset.
func (p passwords) emphasisAt(i, j, at int, says bool) emphasis {
	closeBy := j <= i+3 && !p.words[max(j-1, i)].is(cueAbout)
	abbreviated := j == i && i > 0 && len(p.words[i].folded) <= len("pwd") && p.endsAfterOne(at)
	switch {
	case says && (p.inInstruction || closeBy || p.endsAfterOne(at)):
		return stated
	case p.inInstruction && j > i && p.words[j].is(cueTo|cueWith) && p.changes(i, j):
		return stated
	case p.inInstruction && j == i && p.followsWith(i):
		return stated
	case p.inInstruction && j == i && (p.isUsed(i) || p.beginsClause(i)):
		return handed
	case p.inInstruction && j == i && !p.isObject(i), abbreviated:
		return implied
	}
	return mentioned
}

// beginsClause reports whether the cue at word i follows a comma or the like, as in "open Bank, password …".
func (p passwords) beginsClause(i int) bool { return i > 0 && p.pausesAt(p.cueStart(i)) }

// isProse reports whether the words after "password" only talk about one. On a screen the
// first word decides, as in "password incorrect". In an instruction the rest counts too:
// "correct" is a remark, but "correct horse" is a password.
func (p passwords) isProse(words []word, size int, by emphasis) bool {
	const shortest, mostOnScreen = 3, 4
	plainlyGiven := by == stated && p.inInstruction
	if len(words) == 0 || size < shortest || size == shortest && !plainlyGiven {
		return true
	}
	first := words[0]
	switch {
	case !p.inInstruction:
		return first.is(passwordWords) || len(words) > mostOnScreen
	case !first.is(passwordWords):
		return false
	case first.is(cueBreak|cueIs|cueTo) && (by != stated || !mayOpenPhrase(words)):
		return true
	}
	others := 0
	for _, w := range words {
		if !w.is(passwordWords | cuePassword | cueUser) {
			others++
		}
	}
	// One other word may finish a description: "the password settings menu", "is my birthday".
	mayDescribe := by == implied || first.is(cueThe)
	return others == 0 || others == 1 && mayDescribe
}

// mayOpenPhrase tells "i love you" from "on my desk". All languages apply at once, and one's conjunction is another's pronoun.
func mayOpenPhrase(words []word) bool {
	return len(words) > 2 && words[0].is(cueAbout) && !words[1].is(cueThe) && !words[1].capital
}

// cueStart returns the first word of the cue that ends at word i.
func (p passwords) cueStart(i int) int {
	for i > 0 && p.words[i-1].is(cuePassword|cuePIN) {
		i--
	}
	return i
}

// followsWith reports whether the cue at word i stands as in "with password …".
func (p passwords) followsWith(i int) bool {
	i = p.cueStart(i)
	return i > 0 && p.words[i-1].is(cueWith)
}

// clauseBefore returns the words of its clause that come before the cue at word i.
func (p passwords) clauseBefore(i int) []word {
	end := p.cueStart(i)
	start := end
	for start > 0 && !p.pausesAt(start) && !p.words[start].is(cueBreak) {
		start--
	}
	return p.words[start:end]
}

func (p passwords) pausesAt(i int) bool {
	return endsClause(p.gap(i)) || strings.ContainsAny(p.gap(i), ",，、(")
}

// isObject reports whether the cue at word i is only what a verb acts on, as in "change my password tomorrow".
func (p passwords) isObject(i int) bool {
	return len(p.clauseBefore(i)) > 1 && !p.has(cueSignIn|cueUser)
}

// isUsed reports whether the cue at word i stands as in "use my password".
func (p passwords) isUsed(i int) bool {
	return slices.ContainsFunc(p.clauseBefore(i), func(w word) bool { return w.is(cueWith) })
}

// isPassedOn reports whether the password at word i is sent or copied somewhere. "My email password" isn't.
func (p passwords) isPassedOn(i int) bool {
	for j, w := range p.words[:i] {
		isNoun := j > 0 && p.words[j-1].is(cueThe)
		if w.is(cueTell) && !isNoun || w.folded == "copy" {
			return true
		}
	}
	return false
}

// changes reports whether the "to" at word j gives a new password, as in "set the password to …".
func (p passwords) changes(i, j int) bool {
	const within = 5
	// In "open the password manager and set it to dark", it is the manager that changes.
	ofAnother := p.words[i+1].is(cueAbout) && slices.ContainsFunc(p.words[i+1:j], func(w word) bool { return w.is(cueBreak) })
	keptAsItIs := ofAnother || p.isUsed(i) || p.isPassedOn(i)
	valueFollows := j+1 < len(p.words) && !p.words[j+1].is(cueSignIn)
	return j-i <= within && !keptAsItIs && valueFollows
}

// valueAfter reads the value that word j leads up to.
func (p passwords) valueAfter(j int, category Category, by emphasis) (Span, bool) {
	at, _ := p.skipMarks(p.words[j].end)
	return p.valueAt(at, category, by)
}

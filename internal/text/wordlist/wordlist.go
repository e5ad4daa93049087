// Package wordlist reads the lists of words that are built into Tapir. A package
// keeps its lists in one folder, in a file for each language, such as en.txt:
//
//	# A comment.
//	[pay] buy, pay now,
//	check out
//	[send] send
//
// Commas part the phrases, and a section runs on to the next. A
// phrase that holds a comma is put in double quotes.
package wordlist

import (
	"fmt"
	"io/fs"
	"strings"
)

// Section is the phrases after one [name].
type Section struct {
	Name    string
	Phrases []string
}

// Language is the sections of one file, in order. Several may have the same name.
type Language []Section

// Load reads the files of an embedded folder, in the order of their names. It
// panics at a wrong one, since that is a fault in the build, which any test meets.
func Load(files fs.FS) (all []Language) {
	names, _ := fs.Glob(files, "*/*.txt") // only a wrong pattern fails
	for _, name := range names {
		text, err := fs.ReadFile(files, name)
		if err != nil {
			panic(err)
		}
		language, err := parse(string(text))
		if err != nil {
			panic(fmt.Errorf("%s: %w", name, err))
		}
		all = append(all, language)
	}
	return all
}

// Phrases returns those of all the sections with a name.
func (l Language) Phrases(name string) (all []string) {
	for _, section := range l {
		if section.Name == name {
			all = append(all, section.Phrases...)
		}
	}
	return all
}

func parse(text string) (l Language, err error) {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		if name, rest, closed := strings.Cut(line[1:], "]"); line[0] == '[' && closed {
			l, line = append(l, Section{Name: name}), strings.TrimSpace(rest)
		}
		if len(l) == 0 {
			return nil, fmt.Errorf("%q is in no section", line)
		}
		section := &l[len(l)-1]
		for line != "" {
			var phrase string
			phrase, line = cutPhrase(line)
			section.Phrases = append(section.Phrases, phrase)
		}
	}
	return l, nil
}

func cutPhrase(line string) (phrase, rest string) {
	if quoted, ok := strings.CutPrefix(line, `"`); ok {
		phrase, rest, _ = strings.Cut(quoted, `"`)
	} else {
		phrase, rest, _ = strings.Cut(line, ",")
	}
	return strings.TrimSpace(phrase), strings.TrimLeft(rest, ", ")
}

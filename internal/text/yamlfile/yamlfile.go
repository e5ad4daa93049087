// Package yamlfile reads YAML as people write it, and writes it for them to read.
// The library parses, fills values and lays out text. This package adds the forms
// that Tapir forgives, the ones that it refuses, and errors that name their line.
package yamlfile

import (
	"cmp"
	"fmt"
	"reflect"
	"strconv"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/text/spelling"
)

// Decode fills the struct that into points to. Errors begin "name:line:", and
// leave it with the keys that came before the mistake.
//
// An unknown or repeated key is an error. A string gets the letters that were
// written, so 007, no, null and +49 stay as they are. One value may stand for a
// list of one. Fields are named by their yaml or json tags, compared as by
// [spelling.Key]. A yamlfile tag may add:
//
//	scalar    takes the value when the whole struct is written as one
//	keywords  is put in lower case; a list is also cut at commas, semicolons and spaces
//	filled    may be left out, but not left empty
func Decode(name, text string, into any) (Lines, error) {
	f := file{name}
	root, err := f.parse(text)
	if root == nil {
		return Lines{}, err
	}
	tidied, mistake := f.tidy(root, reflect.TypeOf(into).Elem(), "the file")
	if tidied != nil {
		err = yaml.NodeToValue(tidied, into)
	}
	return Lines{root}, cmp.Or(mistake, err)
}

// file is the one being read, for the sake of its errors.
type file struct{ name string }

func (f file) at(t *token.Token, format string, args ...any) *problem.Error {
	return problem.New(problem.Usage, "%s:%d: %s", f.name, t.Position.Line, fmt.Sprintf(format, args...))
}

// Lines knows where a file's values stand, for mistakes that are found after decoding.
type Lines struct{ root ast.Node }

// LinesOf returns the lines of a text that [Decode] accepted.
func LinesOf(text string) Lines {
	root, _ := file{}.parse(text)
	return Lines{root}
}

// Of returns the line of the value that keys lead to, or of the last of them
// that is there. An entry of a list has its index for a key.
func (l Lines) Of(keys ...string) int {
	n, line := l.root, 1
	for _, key := range keys {
		switch parent := n.(type) {
		case *ast.MappingNode:
			for _, pair := range parent.Values {
				if written, _ := letters(pair.Key); spelling.Key(written) == spelling.Key(key) {
					n, line = pair.Value, pair.Key.GetToken().Position.Line
				}
			}
		case *ast.SequenceNode:
			if i, err := strconv.Atoi(key); err == nil && i < len(parent.Values) {
				n = parent.Values[i]
				line = n.GetToken().Position.Line
			}
		}
	}
	return line
}

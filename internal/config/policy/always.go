package policy

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/text/textfile"
	"github.com/tapir/tapir/lowlevel"
)

const alwaysHeading = "\n# Your answers of \"always\". Delete one to be asked again.\nrules:"

// Remember allows kinds in an app from now on. The rule is added to the end of a
// file of its own, so that nothing that the user wrote is ever rewritten.
func (p *Policy) Remember(home, app string, kinds []lowlevel.Kind) error {
	path := filepath.Join(home, AlwaysFile)
	old, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	entry := fmt.Sprintf("\n  - allow: %s\n    app: %q\n", Join(kinds), app)
	if !strings.Contains(strings.ToLower(string(old)), "rules:") {
		entry = alwaysHeading + entry
	}
	// An editor may have changed the file's encoding or its indentation, and a spoilt policy stops every run.
	if countRules(append(old, entry...)) != countRules(old)+1 {
		return problem.New(problem.Usage, "a rule can't be added to %s as it was saved", path).
			Try("Save it as UTF-8, with its rules last and two spaces before each dash.")
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(entry)
	if err := cmp.Or(err, file.Close()); err != nil {
		return err
	}
	p.Rules = append(p.Rules, Rule{Verdict: Allow, Kinds: slices.Clone(kinds), App: app, Source: AlwaysFile})
	return nil
}

// countRules returns 0 for a file that can't be read.
func countRules(data []byte) int {
	var p Policy
	if text, err := textfile.Decode(data); err != nil || p.add(AlwaysFile, text) != nil {
		return 0
	}
	return len(p.Rules)
}

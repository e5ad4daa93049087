package textfile

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/text/lazy"
	"github.com/tapir/tapir/internal/text/spelling"
)

// A file's name, as its first word, whatever follows that, and the endings that editors give to text.
var nameParts = lazy.Regexp(`^[.\s]*(?:tapir[._-])?([a-z]+)(.*?)((?:\.(?:ya?ml|yam|ymal|txt|text|rtf|json|toml|conf|cfg|ini))*)[.\s]*$`)

// Misnamed is an error if a file beside the YAML file at path looks meant to be that
// one, as policy.yml and policy.yaml.txt do. It would never be read.
func Misnamed(path string) error {
	folder, name := filepath.Split(path)
	want := strings.TrimSuffix(name, ".yaml")
	proper, err := os.Stat(path)
	missing := err != nil
	if target, _ := os.Readlink(path); missing && target != "" {
		return problem.New(problem.Usage, "%s is a link to %s, which can't be opened", path, target).Try("Mend the link, or remove it.")
	}
	entries, _ := os.ReadDir(filepath.Clean(folder))
	for _, entry := range entries {
		if entry.IsDir() || entry.Name() == name || !looksMeant(entry.Name(), want, missing) {
			continue
		}
		other := filepath.Join(folder, entry.Name())
		if info, err := os.Stat(other); err == nil && !missing && os.SameFile(info, proper) {
			continue // by a link, or where names have no case
		}
		return problem.New(problem.Usage, "%s is never read, so nothing in it holds", other).
			Try("Put what it says in %s, and move it out of that folder.", name)
	}
	return nil
}

// looksMeant reports whether a file's name looks like an attempt at want.yaml. While that file
// is there, only another ending does: one with any other name is a draft or a backup.
func looksMeant(name, want string, missing bool) bool {
	parts := nameParts().FindStringSubmatch(strings.ToLower(name))
	if parts == nil {
		return false
	}
	word, rest, endings := parts[1], parts[2], parts[3]
	if !missing {
		return word == want && rest == ""
	}
	plural, spelledOut := strings.TrimSuffix(want, "y")+"ies", want+"uration"
	alike := word == want || word == plural || word == spelledOut || spelling.Slip(word, want)
	isLetter := func(r rune) bool { return r >= 'a' && r <= 'z' }
	copied := endings != "" && !strings.ContainsFunc(strings.ReplaceAll(rest, "copy", ""), isLetter) // "policy (1).yaml"
	return alike && (rest == "" || copied)
}

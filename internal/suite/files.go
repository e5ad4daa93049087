package suite

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/textfile"
	"github.com/tapir/tapir/internal/text/yamlfile"
	"github.com/tapir/tapir/sop"
)

// Files lists a file, or the SOP files below a folder in order of path.
func Files(root string) (paths []string, err error) {
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return []string{root}, nil //nolint:nilerr // Reading it says what is wrong.
	}
	err = fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		hidden := err == nil && path != "." && strings.HasPrefix(entry.Name(), ".")
		if hidden && entry.IsDir() {
			return fs.SkipDir
		}
		if err == nil && isSOPFile(entry) {
			paths = append(paths, filepath.Join(root, path))
		}
		return err
	})
	if err != nil {
		return nil, mistake("can't read the folder %s: %w", root, err)
	}
	if len(paths) == 0 {
		return nil, mistake("the folder %s holds no SOP", root).Try("An SOP's file ends in .yaml or .yml.")
	}
	return paths, nil
}

// IsYAML reports whether a path ends as an SOP's file does.
func IsYAML(path string) bool {
	ext := strings.ToLower(filepath.Ext(path))
	return ext == ".yaml" || ext == ".yml"
}

func isSOPFile(entry fs.DirEntry) bool {
	name := strings.ToLower(entry.Name())
	return IsYAML(name) && !entry.IsDir() && name[0] != '.' && !slices.Contains(suiteFiles, name)
}

func mistake(format string, args ...any) *problem.Error {
	return problem.New(problem.Usage, format, args...)
}

// file is an SOP and where it was read. One with a mistake has little but its name.
type file struct {
	sop.SOP
	path, text string
	err        error
}

func parseFile(path, text string) *file {
	f := &file{path: path, text: text}
	if f.SOP, f.err = sop.Parse(path, []byte(text)); f.err != nil {
		_, _ = yamlfile.Decode(path, text, &f.SOP) // for its name, if the mistake comes after that
		f.SOP = sop.SOP{Name: cmp.Or(f.Name, stem(path))}
	}
	return f
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

// shelf reads each file once, by whatever path it is reached.
type shelf struct {
	files   map[string]*file   // by absolute path
	folders map[string]*folder // likewise; nil for one with no suite file
	below   map[string][]*file // the files of a suite, by its top folder
	named   []*file            // those that the user named, or named the folder of
}

// newShelf reads the files and folders that the user named.
func newShelf(roots []string) (*shelf, error) {
	s := &shelf{files: map[string]*file{}, folders: map[string]*folder{}, below: map[string][]*file{}}
	for _, root := range roots {
		if slices.Contains(suiteFiles, filepath.Base(root)) { // as a shell's *.yaml gives it
			if len(roots) > 1 {
				continue
			}
			root = filepath.Dir(root)
		}
		paths, err := Files(root)
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			if f := s.read(path); !slices.Contains(s.named, f) {
				s.named = append(s.named, f)
			}
		}
	}
	return s, nil
}

func (s *shelf) read(path string) *file {
	key := absolute(path)
	if s.files[key] == nil {
		if text, err := textfile.Read(path); err != nil {
			s.files[key] = &file{SOP: sop.SOP{Name: stem(path)}, path: path, err: err}
		} else {
			s.files[key] = parseFile(path, text)
		}
	}
	return s.files[key]
}

// neighbours are the files that a file's run steps may name: those of its
// suite or, with no suite file, those beside it and those that were named with it.
func (s *shelf) neighbours(path string) []*file {
	dir := filepath.Dir(path)
	if folders := s.suiteOf(path); len(folders) > 0 {
		top := folders[0].dir()
		if s.below[top] == nil {
			paths, _ := Files(top) // a file that can't be listed can't be found, and the run step says so
			for _, path := range paths {
				s.below[top] = append(s.below[top], s.read(path))
			}
		}
		return s.below[top]
	}
	all := slices.Clone(s.named)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !isSOPFile(entry) {
			continue
		}
		if f := s.read(filepath.Join(dir, entry.Name())); !slices.Contains(all, f) {
			all = append(all, f)
		}
	}
	return all
}

var errNoFile = errors.New("no file has that name")

// pick finds the SOP that a run step names.
func pick(name string, among []*file) (*file, error) {
	var found *file
	for _, f := range among {
		if !strings.EqualFold(f.Name, name) {
			continue
		}
		if found != nil {
			return nil, mistake("%s and %s are both named %s", found.path, f.path, name).Try("Give each its own name.")
		}
		found = f
	}
	if found == nil {
		return nil, errNoFile
	}
	return found, found.err
}

// procedures returns the files that an SOP's run steps lead to, however deep. Any other name is left to the store.
func (s *shelf) procedures(path string, first sop.SOP) ([]sop.SOP, error) {
	all := []sop.SOP{first}
	for i := 0; i < len(all); i++ {
		for _, st := range all[i].Steps {
			did, _ := step.Parse(st.Do, nil)
			if did.Verb != step.Run {
				continue
			}
			f, err := pick(did.Text, s.neighbours(path))
			switch {
			case errors.Is(err, errNoFile):
			case err != nil:
				return nil, err
			case !slices.ContainsFunc(all[1:], func(known sop.SOP) bool { return known.Name == f.Name }):
				all = append(all, f.SOP)
			}
		}
	}
	return all[1:], nil
}

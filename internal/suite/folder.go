package suite

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/textfile"
	"github.com/tapir/tapir/internal/text/yamlfile"
	"github.com/tapir/tapir/sop"
)

// File is the name of the file that says what holds for all the tests below its folder.
const File = "tapir-suite.yaml"

var suiteFiles = []string{File, "tapir-suite.yml"}

// The keys of the steps that come before and after a test.
const (
	setUp    = "setup"
	tearDown = "teardown"
)

// folder is what a suite file says.
type folder struct {
	Tags       []string `yamlfile:"keywords"`
	Procedures []string // files and folders that hold no tests, by their paths from here
	Parameters map[string]sop.Param
	Setup      []sop.Step
	Teardown   []sop.Step

	path, text string
	err        error
}

func (f *folder) dir() string { return filepath.Dir(f.path) }

// suiteOf returns the suite files that hold for a test's file, the outermost first.
func (s *shelf) suiteOf(path string) (folders []*folder) {
	for dir := filepath.Dir(path); ; dir = filepath.Join(dir, "..") {
		key := absolute(dir)
		// In a folder such as /tmp, anybody could leave steps for the user's phone.
		if info, err := os.Stat(key); err != nil || info.Mode()&os.ModeSticky != 0 {
			break
		}
		if _, known := s.folders[key]; !known {
			s.folders[key] = readFolder(dir)
		}
		if f := s.folders[key]; f != nil {
			folders = append(folders, f)
		}
		if filepath.Dir(key) == key {
			break
		}
	}
	slices.Reverse(folders)
	return folders
}

// readFolder returns nil if the folder has no suite file.
func readFolder(dir string) *folder {
	var found *folder
	for _, name := range suiteFiles {
		path := filepath.Join(dir, name)
		if _, err := os.Lstat(path); err != nil {
			continue
		}
		if found != nil {
			found.err = mistake("%s and %s are both suite files", found.path, path).Try("Keep one.")
			break
		}
		found = &folder{path: path}
		found.err = found.read()
	}
	return found
}

func (f *folder) read() (err error) {
	if f.text, err = textfile.Read(f.path); err != nil {
		return err
	}
	if _, err := yamlfile.Decode(f.path, f.text, f); err != nil {
		return err
	}
	for i, path := range f.Procedures {
		if _, err := os.Stat(filepath.Join(f.dir(), path)); err != nil {
			return mistake("%s:%d: there is no %s beside this file", f.path, f.line("procedures", i), path).Try("Name a folder or a file, by its path from here.")
		}
	}
	if err := f.checkPhase(setUp); err != nil {
		return err
	}
	return f.checkPhase(tearDown)
}

func (f *folder) line(key string, index int) int {
	return yamlfile.LinesOf(f.text).Of(key, strconv.Itoa(index))
}

func (f *folder) steps(key string) []sop.Step {
	if key == setUp {
		return f.Setup
	}
	return f.Teardown
}

// phase makes an SOP of the steps under a key, with the parameters that they use.
func (f *folder) phase(key string, steps []sop.Step) sop.SOP {
	s := sop.SOP{Format: 1, Name: key, Instruction: key, Parameters: map[string]sop.Param{}, Steps: steps}
	for _, name := range s.Names() {
		s.Instruction, s.Parameters[name] = s.Instruction+" {"+name+"}", f.Parameters[name]
	}
	// An SOP must have a step that isn't optional, but clearing up need not.
	if !slices.ContainsFunc(steps, func(st sop.Step) bool { return !st.Optional }) {
		s.Steps = append(slices.Clone(steps), sop.Step{Do: string(step.Finish)})
	}
	return s
}

// checkPhase finds the first mistake by checking one more step at a time, which gives its line.
func (f *folder) checkPhase(key string) error {
	steps := f.steps(key)
	for i := range steps {
		s := f.phase(key, steps[:i+1])
		for _, name := range s.Names() {
			if _, ok := f.Parameters[name]; !ok {
				known := slices.Sorted(maps.Keys(f.Parameters))
				return mistake("%s:%d: {%s} is not among this file's parameters", f.path, f.line(key, i), name).
					Try("List it under parameters. So far they are: %s", "["+strings.Join(known, ", ")+"]")
			}
		}
		at, err := i, s.Check()
		if bad, ok := errors.AsType[*step.LineError](err); ok {
			if i+1 < len(steps) {
				continue // a block may be closed later
			}
			at = bad.Index
		}
		if err != nil {
			return mistake("%s:%d: %w", f.path, f.line(key, at), err)
		}
	}
	return nil
}

// holdsProcedure reports whether a file is only there for run steps.
func (f *folder) holdsProcedure(path string) bool {
	return slices.ContainsFunc(f.Procedures, func(listed string) bool {
		within, err := filepath.Rel(absolute(filepath.Join(f.dir(), listed)), absolute(path))
		return err == nil && filepath.IsLocal(within)
	})
}

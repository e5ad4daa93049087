package doctest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
)

var makeRule = regexp.MustCompile(`(?m)^([\w-]+):(.*)$`)

func (m Manual) checkMake(args []string) error {
	makefile, err := m.read("Makefile")
	if err != nil {
		return err
	}
	for _, arg := range args {
		if name, _, ok := strings.Cut(arg, "="); ok && !strings.Contains(makefile, "$("+name+")") {
			return fmt.Errorf("the Makefile doesn't use %s", name)
		} else if !ok && !strings.Contains(makefile, "\n"+arg+":") {
			return fmt.Errorf("the Makefile has no target %s", arg)
		}
	}
	return nil
}

// ci is the scripts that CI runs, less their comments.
func (m Manual) ci() string {
	scripts, _ := m.read(".ci/run") // without it, CI runs nothing
	comment := regexp.MustCompile(`(?m)^\s*#.*`)
	scripts = comment.ReplaceAllString(scripts, "")
	for _, name := range regexp.MustCompile(`(?m)^\.ci/[\w-]+`).FindAllString(scripts, -1) {
		script, _ := m.read(name)
		scripts += comment.ReplaceAllString(script, "")
	}
	return scripts
}

// leftToCI reports whether a command needs the checkout, and CI runs it there.
func (m Manual) leftToCI(args []string) bool {
	switch {
	case begins(args, "go", "test"):
		return m.ciMakes("test")
	case args[0] == "make":
		targets := slices.DeleteFunc(slices.Clone(args[1:]), func(arg string) bool { return strings.Contains(arg, "=") })
		return len(targets) == 1 && m.ciMakes(targets[0])
	case args[0] == "go" || strings.HasPrefix(args[0], "./"):
		return regexp.MustCompile(`(?m)(^| )` + regexp.QuoteMeta(strings.Join(args, " ")) + `( \||$)`).MatchString(m.ci())
	}
	return args[0] == ".ci/run"
}

// ciMakes reports whether CI makes a target, or one that needs it.
func (m Manual) ciMakes(target string) bool {
	if regexp.MustCompile(`(?m)^make (.* )?` + regexp.QuoteMeta(target) + `( |$)`).MatchString(m.ci()) {
		return true
	}
	makefile, _ := m.read("Makefile") // without it, there are no rules
	return slices.ContainsFunc(makeRule.FindAllStringSubmatch(makefile, -1), func(rule []string) bool {
		return slices.Contains(strings.Fields(rule[2]), target) && m.ciMakes(rule[1])
	})
}

var (
	goFlags = []string{"-bench", "-benchmem", "-benchtime", "-count", "-cpu", "-race", "-run", "-tags", "-timeout", "-v"}
	named   = map[string]*regexp.Regexp{
		"-run":   regexp.MustCompile(`(?m)^func ((?:Test|Example|Fuzz)\w*)\(`),
		"-bench": regexp.MustCompile(`(?m)^func (Benchmark\w*)\(`),
	}
	noTest = []string{"-", "^$", "NONE"}
)

// checkGoTool looks for the packages, tests, benchmarks and flags that a go command names.
func (m Manual) checkGoTool(args []string) error {
	var source string
	for _, arg := range args {
		if strings.HasPrefix(arg, "./") && !strings.HasSuffix(arg, "...") {
			more, err := m.readAll(path.Join(arg, "*.go"))
			if err != nil {
				return err
			}
			source += more
		}
	}
	if source == "" {
		return nil
	}
	for i, arg := range args {
		if functions := named[arg]; functions != nil && i+1 < len(args) && !slices.Contains(noTest, args[i+1]) {
			if err := checkPattern(args[i+1], functions.FindAllStringSubmatch(source, -1)); err != nil {
				return err
			}
		}
		if len(arg) > 1 && arg[0] == '-' && !slices.Contains(goFlags, arg) && !declaresFlag(source, arg[1:]) {
			return fmt.Errorf("the package has no flag %s", arg)
		}
	}
	return nil
}

// checkPattern wants a function for each of a pattern's alternatives.
func checkPattern(pattern string, functions [][]string) error {
	pattern, _, _ = strings.Cut(pattern, "/")
	for alternative := range strings.SplitSeq(pattern, "|") {
		wanted, err := regexp.Compile(alternative)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(functions, func(f []string) bool { return wanted.MatchString(f[1]) }) {
			return fmt.Errorf("no test or benchmark there matches %s", alternative)
		}
	}
	return nil
}

func declaresFlag(source, name string) bool {
	return regexp.MustCompile(`flag\.\w+\((&[\w.]+, )?"` + regexp.QuoteMeta(name) + `"`).MatchString(source)
}

func (m Manual) readAll(pattern string) (string, error) {
	paths, err := fs.Glob(os.DirFS(m.Root), pattern)
	if err == nil && len(paths) == 0 {
		err = fmt.Errorf("the repository has no %s", pattern)
	}
	var all strings.Builder
	for _, path := range paths {
		source, readErr := m.read(path)
		all.WriteString(source)
		err = errors.Join(err, readErr)
	}
	return all.String(), err
}

// checkGo wants a program to be built by CI, and a fragment's lines to be in an example.
func (m Manual) checkGo(p Page, code string) error {
	if strings.HasPrefix(code, "package ") {
		if !strings.Contains(m.ci(), p.Path) {
			return errors.New("CI doesn't build this program")
		}
		return nil
	}
	var examples string
	for _, pattern := range []string{"*/", "*/*/", "*/*/*/"} {
		more, _ := m.readAll(pattern + "example_test.go") // a depth may have none
		examples += more
	}
	for line := range strings.Lines(code) {
		line, _, _ = strings.Cut(line, "// ")
		if line = strings.TrimSpace(line); !strings.Contains(examples, line) {
			return fmt.Errorf("no example_test.go has the line %s", line)
		}
	}
	return nil
}

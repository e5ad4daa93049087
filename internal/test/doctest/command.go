package doctest

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// marks are the reasons that a comment may give for a command that no test runs.
var marks = []string{"needs a real phone", "needs an emulator", "needs a download", "takes minutes"}

var exits = regexp.MustCompile(`\bexits (\d+)`)

// command is a statement of a shell block.
type command struct {
	line   int
	stmt   *syntax.Stmt
	marked bool
	exit   int
	output []string // what a console block shows of it
}

// commands reads an sh block, or a console block, in which they follow "$ ".
func (b block) commands() ([]command, error) {
	if b.language != "sh" && b.language != "console" {
		return nil, nil
	}
	lines := strings.Split(b.body, "\n")
	script, output := slices.Clone(lines), map[int][]string{}
	if b.language == "console" {
		last := 0
		for i, line := range lines {
			if typed, ok := strings.CutPrefix(line, "$ "); ok {
				script[i], last = typed, i
			} else {
				script[i], output[last] = "", append(output[last], line)
			}
		}
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(strings.Join(script, "\n")), "")
	if err != nil {
		return nil, err
	}
	var commands []command
	for _, stmt := range file.Stmts {
		first, last := int(stmt.Pos().Line())-1, int(stmt.End().Line())-1
		said := remarks(script, first, last)
		c := command{line: b.line + first, stmt: stmt, output: output[first]}
		c.marked = slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(said, mark) })
		if code := exits.FindStringSubmatch(said); code != nil {
			c.exit, _ = strconv.Atoi(code[1]) // it is digits
		}
		commands = append(commands, c)
	}
	return commands, nil
}

// remarks gathers the comments beside a statement, and the lines of comment
// above it as far as a blank line.
func remarks(lines []string, first, last int) string {
	var said []string
	for i := last; i >= 0 && lines[i] != ""; i-- {
		if code, comment, _ := strings.Cut(lines[i], "# "); i >= first || code == "" {
			said = append(said, comment)
		}
	}
	return strings.ToLower(strings.Join(said, "\n"))
}

// eachCall visits every program that the page's blocks call, marked or not.
func (p Page) eachCall(visit func(line int, args []string) error) error {
	var errs []error
	known := variables{}
	for _, b := range p.blocks {
		commands, err := b.commands()
		errs = append(errs, p.at(b.line, err))
		for _, c := range commands {
			found, err := calls(c.stmt, known)
			errs = append(errs, p.at(c.line, err))
			for _, args := range found {
				errs = append(errs, p.at(c.line, visit(c.line, args)))
			}
		}
	}
	return errors.Join(errs...)
}

// calls lists the programs in a statement with their arguments, and runs none.
// It adds what is assigned to known, and any other variable stands for its name.
func calls(stmt *syntax.Stmt, known variables) (found [][]string, err error) {
	config := &expand.Config{Env: known, CmdSubst: func(io.Writer, *syntax.CmdSubst) error { return nil }}
	for node := range syntax.Preorder(stmt) {
		if use, ok := node.(*syntax.ParamExp); ok && known[use.Param.Value] == "" {
			known[use.Param.Value] = use.Param.Value
		}
	}
	for node := range syntax.Preorder(stmt) {
		switch node := node.(type) {
		case *syntax.Assign:
			if node.Name != nil && node.Value != nil {
				known[node.Name.Value], err = expand.Literal(config, node.Value)
			}
		case *syntax.CallExpr:
			var args []string
			if args, err = expand.Fields(config, node.Args...); len(args) > 0 {
				found = append(found, asInstalled(args))
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

// asInstalled makes "go run ./cmd/tapir" plain "tapir".
func asInstalled(args []string) []string {
	if begins(args, "go", "run", "./cmd/tapir") {
		return append([]string{"tapir"}, args[3:]...)
	}
	return args
}

func begins(args []string, words ...string) bool {
	return len(args) >= len(words) && slices.Equal(args[:len(words)], words)
}

// variables is a shell's environment that can be changed under it.
type variables map[string]string

func (v variables) Get(name string) expand.Variable {
	value, set := v[name]
	return expand.Variable{Set: set, Kind: expand.String, Str: value}
}

func (v variables) Each(yield func(string, expand.Variable) bool) {
	for name := range v {
		if !yield(name, v.Get(name)) {
			return
		}
	}
}

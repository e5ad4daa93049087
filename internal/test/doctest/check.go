package doctest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

// Check reports whatever a page names that isn't there: commands and flags,
// marked or not and in blocks or in the text, tests, paths and links.
func (m Manual) Check(p Page) error {
	errs := []error{p.eachCall(func(_ int, args []string) error { return m.checkCall(args) })}
	for _, b := range p.blocks {
		errs = append(errs, p.at(b.line, m.checkBlock(p, b)))
	}
	for _, span := range p.spans {
		errs = append(errs, p.at(span.line, m.checkSpan(span.body)))
	}
	for _, link := range p.links {
		errs = append(errs, p.at(link.line, m.checkLink(p, link.body)))
	}
	return errors.Join(errs...)
}

var commandLine = regexp.MustCompile(`(?m)^\s*(\$ |(tapir|tapir-train|make|go|adb) )`)

func (m Manual) checkBlock(p Page, b block) error {
	switch b.language {
	case "sh", "console", "yaml": // Follow reads these
		return nil
	case "python", "ts":
		if strings.Contains(b.body, "/api/") { // the console's tests run these
			return nil
		}
	case "json":
		return m.checkJSON(b.body)
	case "go":
		return m.checkGo(p, b.body)
	case "":
		if commandLine.MatchString(b.body) {
			return errors.New("a block of commands must be labelled sh or console")
		}
		return nil
	}
	return fmt.Errorf("no test reads a block of %s", b.language)
}

// checkJSON takes a series of objects, and checks the command line in an MCP client's settings.
func (m Manual) checkJSON(objects string) error {
	for decoder := json.NewDecoder(strings.NewReader(objects)); ; {
		var object struct {
			MCPServers map[string]struct{ Args []string }
		}
		err := decoder.Decode(&object)
		if server, ok := object.MCPServers["tapir"]; ok && err == nil {
			err = m.checkTapir(server.Args)
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (m Manual) checkCall(args []string) error {
	switch args[0] {
	case "tapir":
		return m.checkTapir(args[1:])
	case "make":
		return m.checkMake(args[1:])
	case "go":
		return m.checkGoTool(args[1:])
	}
	return nil
}

var (
	assignments = regexp.MustCompile(`^([A-Z_]+=\S* )+`)
	placeholder = regexp.MustCompile(`[A-Z]{3}|…`)
	relative    = regexp.MustCompile(`^(\.?[a-z]+)/[\w./-]*$`)
)

// checkSpan reads code in the text, which may be any part of a command.
func (m Manual) checkSpan(span string) error {
	if strings.HasPrefix(span, "bin/") {
		return nil // what it holds depends on what was last built
	}
	if top := relative.FindStringSubmatch(span); top != nil && m.has(top[1]) == nil && !placeholder.MatchString(span) {
		return m.has(span)
	}
	words := strings.Fields(strings.ReplaceAll(assignments.ReplaceAllString(span, ""), "'", ""))
	switch {
	case len(words) == 0:
		return nil
	case words[0] == "tapir":
		return m.checkMention(words[1:])
	case len(words) > 1 && m.isCommand(words[0]):
		return m.checkMention(words)
	case strings.HasPrefix(span, "--"):
		return m.checkFlags(words)
	}
	return m.checkCall(words)
}

func (m Manual) has(path string) error {
	_, err := os.Stat(filepath.Join(m.Root, path))
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the repository has no %s", path)
	}
	return err
}

func (m Manual) checkLink(p Page, link string) error {
	if strings.Contains(link, "://") {
		return nil
	}
	file, anchor, _ := strings.Cut(link, "#")
	if file != "" {
		file = path.Join(path.Dir(p.Path), file)
		if err := m.has(file); err != nil || anchor == "" {
			return err
		}
		source, err := m.read(file)
		if err != nil {
			return err
		}
		p = Parse(file, source)
	}
	if !p.anchors[anchor] {
		return fmt.Errorf("%s has no heading for #%s", p.Path, anchor)
	}
	return nil
}

// Package doctest holds the manual to the product. [Manual.Check] reads a page
// against the commands and the repository, and [Manual.Follow] does what it
// says. The tests that use it are in internal/cli, whose test binary is tapir too.
package doctest

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
)

// Manual is a repository's documentation.
type Manual struct {
	Root  string
	Tapir func() *cobra.Command // a new command tree at each call
	// Scenes is the folder of what pages take for granted. See [Manual.Follow].
	Scenes string
}

// Page is a Markdown file.
type Page struct {
	Path string // from the root, with slashes

	blocks       []block
	spans, links []text
	anchors      map[string]bool
}

// text is a part of a page, and the line on which it begins.
type text struct {
	line int
	body string
}

type block struct {
	text
	language string
}

// Pages reads every Markdown file in the root, docs, train and helper.
func (m Manual) Pages() (pages []Page, err error) {
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md", "train/*.md", "helper/*.md"} {
		paths, err := fs.Glob(os.DirFS(m.Root), pattern)
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			source, err := m.read(path)
			if err != nil {
				return nil, err
			}
			pages = append(pages, Parse(path, source))
		}
	}
	return pages, nil
}

func (m Manual) read(path string) (string, error) {
	data, err := os.ReadFile(filepath.Join(m.Root, path))
	return strings.ReplaceAll(string(data), "\r\n", "\n"), err
}

var (
	fence      = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")
	codeSpan   = regexp.MustCompile("`([^`]+)`")
	link       = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading    = regexp.MustCompile(`(?m)^#+ (.+)$`)
	notInASlug = regexp.MustCompile(`[^\pL\pN _-]`)
)

// Parse reads the little of Markdown that the manual uses.
func Parse(path, source string) Page {
	p := Page{Path: path, anchors: map[string]bool{}}
	for _, at := range fence.FindAllStringSubmatchIndex(source, -1) {
		p.blocks = append(p.blocks, block{cut(source, at[4], at[5]), source[at[2]:at[3]]})
	}
	prose := without(fence, source)
	for _, span := range findAll(codeSpan, prose) {
		span.body = strings.ReplaceAll(strings.Join(strings.Fields(span.body), " "), `\|`, "|")
		p.spans = append(p.spans, span)
	}
	p.links = findAll(link, without(codeSpan, prose))
	for _, title := range findAll(heading, prose) {
		p.anchors[strings.ReplaceAll(notInASlug.ReplaceAllString(strings.ToLower(title.body), ""), " ", "-")] = true
	}
	return p
}

func cut(source string, from, to int) text {
	return text{1 + strings.Count(source[:from], "\n"), source[from:to]}
}

// findAll returns the first group of each match.
func findAll(pattern *regexp.Regexp, source string) (found []text) {
	for _, at := range pattern.FindAllStringSubmatchIndex(source, -1) {
		found = append(found, cut(source, at[2], at[3]))
	}
	return found
}

// without keeps the matches' line breaks, so that lines keep their numbers.
func without(pattern *regexp.Regexp, source string) string {
	return pattern.ReplaceAllStringFunc(source, func(match string) string {
		return strings.Repeat("\n", strings.Count(match, "\n"))
	})
}

// at gives an error its place on the page.
func (p Page) at(line int, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s:%d: %w", p.Path, line, err)
}

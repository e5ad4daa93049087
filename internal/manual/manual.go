// Package manual finds the procedures in a manual, and writes them as SOPs.
// Each format is first made into the same blocks: headings, list items and paragraphs.
package manual

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/textfile"
	"github.com/tapir/tapir/models"
	"github.com/tapir/tapir/sop"
)

// The limits on a manual.
const (
	maxPagedSize  = 200 << 20 // a PDF or an EPUB; text has textfile.MaxSize
	maxPages      = 2000
	maxPieces     = 300_000 // lines of text, or tags of HTML: each takes hundreds of bytes to hold
	maxProcedures = 2000
	maxSteps      = 60   // of one procedure
	maxBlock      = 4000 // bytes of a paragraph that are read
)

// Options say how to read a manual. The zero value uses no model.
type Options struct {
	Model  models.Model
	Traits models.Traits

	// Isolate is a command that, given a path, calls [WritePages]. MuPDF ends the
	// process on some damaged files, and can't be interrupted. Nil runs it in this one.
	Isolate []string

	Notify func(sentence string) // hears what was left out, and of long waits; may be nil
}

// Procedure is an SOP and where it was found.
type Procedure struct {
	SOP   sop.SOP
	Page  int // from 1; 0 in a format without pages
	Words int // how many of its steps are kept as words, for a model
}

// Read returns a manual's procedures, in order. Finding none is no error.
func Read(ctx context.Context, path string, o Options) ([]Procedure, error) {
	if o.Notify == nil {
		o.Notify = func(string) {}
	}
	blocks, err := load(ctx, path, o)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(blocks, func(b block) bool { return strings.HasSuffix(b.text, cutMark) }); i >= 0 {
		o.Notify(fmt.Sprintf("Only the first %d bytes of a paragraph are read, which cuts the one that begins %s.", maxBlock, fold.Quote(plain(blocks[i].text), 40)))
	}
	sections := outline(blocks, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	if err := findDrafts(ctx, sections); err != nil {
		return nil, err
	}
	if o.Model != nil {
		if err := readWithModel(ctx, sections, o); err != nil {
			return nil, err
		}
	}
	return publish(sections, o.Notify), nil
}

// load goes by what a file holds, and by its name only where that doesn't say.
func load(ctx context.Context, path string, o Options) ([]block, error) {
	head, size, err := sniff(path)
	if err != nil {
		return nil, err
	}
	ext := strings.ToLower(filepath.Ext(path))
	markup := bytes.ToLower(bytes.TrimSpace(textfile.DecodeMark(head)))
	isHTML := bytes.HasPrefix(markup, []byte("<!doctype html")) || bytes.HasPrefix(markup, []byte("<html"))
	switch {
	case size == 0:
		return nil, problem.New(problem.Usage, "%s is empty", path).Try("Download it again.")
	case ext == ".pdf" && isHTML:
		return nil, problem.New(problem.Usage, "%s is a web page, not a PDF", path).Try("Download it again, or rename it to .html if it is the manual.")
	case ext == ".pdf", ext == ".epub", bytes.HasPrefix(markup, []byte("%pdf-")), bytes.Contains(head, []byte("mimetypeapplication/epub+zip")):
		if size > maxPagedSize {
			return nil, tooBig(path, maxPagedSize)
		}
		return readPaged(ctx, path, o)
	case size > textfile.MaxSize:
		return nil, tooBig(path, textfile.MaxSize)
	case isHTML || slices.Contains([]string{".html", ".htm", ".xhtml"}, ext):
		return readHTML(path)
	case bytes.HasPrefix(head, []byte("PK\x03\x04")), bytes.HasPrefix(head, []byte("\x89PNG")), bytes.HasPrefix(head, []byte("\xff\xd8\xff")):
		return nil, problem.New(problem.Usage, "%s is not in a format that can be imported", path).Try("Save it as PDF, EPUB, HTML, Markdown or text.")
	}
	text, err := textfile.Read(path)
	if strings.Count(text, "\n") > maxPieces {
		return nil, tooMany(path, "lines")
	}
	return textBlocks(text), err
}

func sniff(path string) (head []byte, size int64, err error) {
	unreadable := func(err error) error {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		return problem.New(problem.Usage, "cannot read %s: %w", path, err).Try("Name a PDF, EPUB, HTML, Markdown or text file on this computer.")
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, unreadable(err)
	} else if !info.Mode().IsRegular() {
		return nil, 0, unreadable(errors.New("it is not a file"))
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, 0, unreadable(err)
	}
	defer file.Close()
	if head, err = io.ReadAll(io.LimitReader(file, 1024)); err != nil {
		return nil, 0, unreadable(err)
	}
	return head, info.Size(), nil
}

func tooBig(path string, limit int) error {
	return problem.New(problem.Usage, "%s is larger than %d MB", path, limit>>20).Try("Split it, and import the parts.")
}

func tooMany(path, pieces string) error {
	return problem.New(problem.Usage, "%s has more than %d %s", path, maxPieces, pieces).Try("Split it, and import the parts.")
}

package manual

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/html"

	"github.com/tapir/tapir/internal/problem"
)

const (
	renderLimit  = 5 * time.Minute
	maxPagedText = 32 << 20
	maxMemory    = 1 << 30
	maxLines     = 2000 // of one page
)

// fault is why a file gave no pages.
type fault string

const (
	damaged   fault = "damaged"
	crashed   fault = "crashed"
	encrypted fault = "encrypted"
	tooLong   fault = "too long"
	notBuilt  fault = "not built"
)

// rendering is what MuPDF made of a file.
type rendering struct {
	Pages    []page
	Pictures bool
	Unread   int // pages that failed
	Fault    fault
}

type page struct {
	Width, Height float64
	Lines         []line // in the order of their drawing
}

// line is a run of text on one baseline. Lengths are in points.
type line struct {
	Top, Left, Size float64
	Text            string
}

// WritePages is the work of the command in [Options.Isolate].
// The process must end when it returns, since MuPDF may still be at work.
func WritePages(w io.Writer, path string) error {
	// A child's peak starts at its parent's on Linux.
	most := peakMemory() + maxMemory
	return json.NewEncoder(w).Encode(renderWhile(func() bool { return peakMemory() <= most }, func() rendering { return render(path) }))
}

// renderWhile gives up once the work no longer fits. A small file may unpack to a page of any size.
func renderWhile(fits func() bool, work func() rendering) rendering {
	done := make(chan rendering, 1)
	go func() { done <- work() }()
	for tick := time.Tick(20 * time.Millisecond); fits(); {
		select {
		case r := <-done:
			return r
		case <-tick:
		}
	}
	return rendering{Fault: tooLong}
}

func renderApart(ctx context.Context, path string, command []string) (r rendering, err error) {
	if command == nil {
		return render(path), nil
	}
	limited, cancel := context.WithTimeout(ctx, renderLimit)
	defer cancel()
	out, err := exec.CommandContext(limited, command[0], append(slices.Clone(command[1:]), path)...).Output()
	_, died := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		return r, ctx.Err()
	case limited.Err() != nil:
		return rendering{Fault: tooLong}, nil
	case died:
		return rendering{Fault: crashed}, nil
	case err != nil:
		return r, fmt.Errorf("cannot start the reader of PDFs: %w", err)
	}
	err = json.Unmarshal(out, &r)
	return r, err
}

func readPaged(ctx context.Context, path string, o Options) ([]block, error) {
	r, err := renderApart(ctx, path, o.Isolate)
	if err != nil {
		return nil, err
	}
	letters, blank := 0, 0
	for _, p := range r.Pages {
		for _, l := range p.Lines {
			letters += len(plain(l.Text))
		}
		if len(p.Lines) == 0 {
			blank++
		}
	}
	refuse := func(cause string) *problem.Error { return problem.New(problem.Usage, "%s %s", path, cause) }
	broken := r.Unread > 0 || cutShort(path)
	switch {
	case r.Fault == notBuilt:
		return nil, refuse("can't be read: this Tapir was built without PDF and EPUB support").
			Try("Build it with cgo and without the nopdf tag, or import the manual as HTML, Markdown or text.")
	case r.Fault == encrypted:
		return nil, refuse("is encrypted, and needs a password").Try("Open it with its password, print it to a new PDF, and import that.")
	case r.Fault == tooLong:
		return nil, refuse(fmt.Sprintf("is too long: the limits are %d pages, %d MB of text, %d GB of memory and %v of reading",
			maxPages, maxPagedText>>20, maxMemory>>30, renderLimit)).
			Try("Split it, and import the parts.")
	case r.Fault == crashed, r.Unread > 0 && (letters == 0 || blank > 0):
		return nil, refuse("is damaged, or needs more memory than is free").Try("Download it again, or split it and import the parts.")
	case r.Fault == damaged, len(r.Pages) == 0, broken && (letters == 0 || blank > 0):
		return nil, refuse("is damaged, or is not a PDF or an EPUB").Try("Download it again.")
	case letters < 20*len(r.Pages) && r.Pictures: // a scanner may add page numbers
		return nil, refuse("is scanned: its pages are pictures, with no text").Try("Add text to it with OCR, such as by ocrmypdf, and import the result.")
	case letters == 0:
		return nil, refuse("has no text that can be read").Try("If it is scanned or its letters are drawn, add text with OCR, such as by ocrmypdf.")
	case broken:
		o.Notify(path + " is damaged, so some of it may be missing.")
	case blank*4 > len(r.Pages) && r.Pictures:
		o.Notify(fmt.Sprintf("%d of %d pages have no text, and may be scanned.", blank, len(r.Pages)))
	}
	if i := slices.IndexFunc(r.Pages, func(p page) bool { return len(p.Lines) >= maxLines }); i >= 0 {
		o.Notify(fmt.Sprintf("Only the first %d lines of a page are read, which cuts page %d.", maxLines, i+1))
	}
	return pageBlocks(r.Pages), nil
}

// cutShort reports whether a PDF lacks its end, which MuPDF would silently do without.
func cutShort(path string) bool {
	head, size, err := sniff(path)
	if err != nil || !bytes.Contains(head, []byte("%PDF-")) {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	tail, _ := io.ReadAll(io.NewSectionReader(file, max(0, size-4096), 4096))
	return !bytes.Contains(tail, []byte("%%EOF"))
}

// parsePage reads MuPDF's HTML for a page, in which each <p> is a line.
func parsePage(text string) (p page) {
	var l line
	var bold, longest int
	var size float64
	for z := html.NewTokenizer(strings.NewReader(text)); z.Next() != html.ErrorToken && len(p.Lines) < maxLines; {
		t := z.Token()
		style := attribute(&html.Node{Attr: t.Attr}, "style")
		switch starts := t.Type == html.StartTagToken; {
		case t.Type == html.TextToken:
			piece := sanitise(t.Data)
			if n := len(strings.TrimSpace(piece)); n > longest {
				longest, l.Size = n, size
			}
			if bold > 0 {
				piece = marked(piece)
			}
			l.Text += piece
		case t.Data == "div" && starts:
			p.Width, p.Height = points(style, "width"), points(style, "height")
		case t.Data == "span" && starts:
			size = points(style, "font-size")
		case (t.Data == "b" || t.Data == "i") && starts:
			bold++
		case t.Data == "b" || t.Data == "i":
			bold--
		case t.Data == "p" && starts:
			// The top that MuPDF gives depends on the size. The baseline is what lines in a row share.
			l, longest = line{Top: points(style, "top") + 0.8*points(style, "line-height"), Left: points(style, "left")}, 0
		case t.Data == "p" && longest > 0:
			l.Text = squeeze(strings.NewReplacer(closes+" "+opens, " ", closes+opens, "").Replace(l.Text))
			p.Lines = append(p.Lines, l)
		}
	}
	return p
}

func points(style, property string) float64 {
	_, value, _ := strings.Cut(";"+style, ";"+property+":")
	value, _, _ = strings.Cut(value, "pt")
	if n, err := strconv.ParseFloat(value, 64); err == nil && n > -1e6 && n < 1e6 {
		return n
	}
	return 0
}

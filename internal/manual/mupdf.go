//go:build cgo && !nopdf

package manual

import (
	"errors"
	"strings"

	"github.com/gen2brain/go-fitz"
)

// render reads a PDF's or an EPUB's lines of text, with their places.
func render(path string) rendering {
	doc, err := fitz.New(path)
	if errors.Is(err, fitz.ErrNoSuchFile) || errors.Is(err, fitz.ErrCreateContext) {
		return rendering{Fault: damaged}
	}
	defer doc.Close()
	switch {
	case errors.Is(err, fitz.ErrNeedsPassword):
		return rendering{Fault: encrypted}
	case err != nil:
		return rendering{Fault: damaged}
	case doc.NumPage() > maxPages:
		return rendering{Fault: tooLong}
	}
	var r rendering
	size := 0
	for i := range doc.NumPage() {
		// A page with no text is not asked for its HTML, which would encode its picture.
		text, err := doc.Text(i)
		if size += len(text); size > maxPagedText {
			return rendering{Fault: tooLong}
		}
		if err == nil && (strings.TrimSpace(text) != "" || !r.Pictures) {
			text, err = doc.HTML(i, false)
		}
		if err != nil {
			r.Unread++
		}
		r.Pictures = r.Pictures || strings.Contains(text, "<img ")
		r.Pages = append(r.Pages, parsePage(text))
	}
	return r
}

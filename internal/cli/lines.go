package cli

import (
	"bufio"
	"context"
	"io"
	"os"
	"strings"
)

// lineReader reads the user's lines, and stops waiting when a context ends.
type lineReader struct {
	input   io.Reader
	source  *bufio.Reader
	pending chan typedLine // a read that outlived its caller
}

type typedLine struct {
	text string
	err  error
}

func newLineReader(r io.Reader) *lineReader { return &lineReader{input: r, source: bufio.NewReader(r)} }

// ReadLine returns the next line, trimmed, or io.EOF.
func (r *lineReader) ReadLine(ctx context.Context) (string, error) {
	if r.pending == nil {
		r.pending = make(chan typedLine, 1)
		go func(to chan<- typedLine) {
			text, err := r.source.ReadString('\n')
			if text != "" {
				err = nil
			}
			to <- typedLine{strings.TrimSpace(text), err}
		}(r.pending)
	}
	select {
	case line := <-r.pending:
		r.pending = nil
		return line.text, line.err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// discardTyped drops what has been typed at the terminal and not yet read.
func (r *lineReader) discardTyped() {
	if file, ok := r.input.(*os.File); ok {
		_ = flushInput(file.Fd()) // it fails only on what is no terminal
	}
	select {
	case <-r.pending:
		r.pending = nil
	default:
	}
}

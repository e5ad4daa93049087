package wire

import (
	"bytes"
	"io"
	"unicode/utf8"
)

// crlf ends lines as a terminal does.
type crlf struct{ w io.Writer }

func (c crlf) Write(data []byte) (int, error) {
	_, err := c.w.Write(bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n")))
	return len(data), err
}

// lineEditor is a terminal's input: it echoes, erases, and passes on whole lines.
type lineEditor struct {
	io.WriteCloser
	echo io.Writer
	line []byte
}

func (e *lineEditor) Write(data []byte) (int, error) {
	const interrupt, endOfFile, erase = 0x03, 0x04, 0x7f
	for _, b := range data {
		echo := []byte{b}
		switch b {
		case endOfFile:
			return len(data), e.Close()
		case erase, '\b':
			_, size := utf8.DecodeLastRune(e.line)
			e.line, echo = e.line[:len(e.line)-size], bytes.Repeat([]byte("\b \b"), min(size, 1))
		case interrupt:
			e.line, echo = []byte("\n"), []byte("^C\n")
		case '\r', '\n':
			e.line, echo = append(e.line, '\n'), []byte("\n")
		default:
			e.line = append(e.line, b)
		}
		if _, err := e.echo.Write(echo); err != nil {
			return 0, err
		}
		if bytes.HasSuffix(e.line, []byte("\n")) || len(e.line) >= maxPacket {
			if _, err := e.WriteCloser.Write(e.line); err != nil {
				return 0, err
			}
			e.line = nil
		}
	}
	return len(data), nil
}

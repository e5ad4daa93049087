// Package textfile reads the files that users write, as their editors and
// shells save them. It is the one place where bytes become text.
package textfile

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tapir/tapir/internal/problem"
)

// MaxSize is the most bytes that a text file may have.
const MaxSize = 16 << 20

// Read returns a file's text as by [Decode]. Its errors name the file, and a
// missing one matches fs.ErrNotExist.
func Read(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", unreadable(path, err)
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, MaxSize+1))
	if err != nil {
		return "", unreadable(path, err)
	}
	return decode(path, data)
}

// Decode returns UTF-8 with "\n" for line ends. The data is UTF-8, or UTF-16 if
// a byte order mark says so; anything else is an error, never a guess.
func Decode(data []byte) (string, error) {
	return decode("the text", data)
}

// DecodeMark takes off a byte order mark, and turns UTF-16 that has one into UTF-8. Other
// bytes are left as they are. It is for formats, such as XML and JSON, whose parsers do the rest.
func DecodeMark(data []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // none of its decoders fails
	return text
}

func decode(name string, data []byte) (string, error) {
	if len(data) > MaxSize {
		return "", problem.New(problem.Usage, "%s is larger than %d MB", name, MaxSize>>20).Try("Split it into smaller files.")
	}
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data, []byte(`{\rtf1`)) {
		return "", problem.New(problem.Usage, "%s is a workbook, a document or an archive, not text", name).Try("Save it as CSV or as plain text, in UTF-8.")
	}
	text := DecodeMark(data)
	if !utf8.Valid(text) {
		return "", problem.New(problem.Usage, "%s is not UTF-8 or UTF-16 text", name).Try("Save it as UTF-8.")
	}
	if before, _, found := bytes.Cut(text, []byte{0}); found { // which UTF-16 without its mark is full of
		return "", problem.New(problem.Usage, "%s is not UTF-8 or UTF-16 text: line %d has a NUL", name, 1+bytes.Count(before, []byte("\n"))).
			Try("Save it as UTF-8, without that character.")
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), nil
}

func unreadable(path string, err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	return problem.New(problem.Usage, "can't read %s: %w", path, err)
}

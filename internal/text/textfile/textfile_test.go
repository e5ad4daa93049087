package textfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tapir/tapir/internal/problem"
)

func TestDecodeTakesWhatEditorsSave(t *testing.T) {
	for _, data := range []string{"é\nb", "\ufeffé\r\nb", "é\rb", "\xff\xfe\xe9\x00\r\x00\n\x00b\x00", "\xfe\xff\x00\xe9\x00\n\x00b"} {
		if got, err := Decode([]byte(data)); got != "é\nb" || err != nil {
			t.Errorf("Decode(%q) = %q, %v", data, got, err)
		}
	}
}

func TestDecodeDoesNotGuess(t *testing.T) {
	for _, data := range []string{"caf\xe9", "\ufeffcaf\xe9", "a\x00b\x00", strings.Repeat("a", MaxSize+1)} {
		if _, err := Decode([]byte(data)); problem.ClassOf(err) != problem.Usage {
			t.Errorf("Decode(%.20q): %v", data, err)
		}
	}
}

func TestAMissingFileCanBeToldApart(t *testing.T) {
	if _, err := Read(filepath.Join(t.TempDir(), "x")); !errors.Is(err, fs.ErrNotExist) {
		t.Error(err)
	}
}

func TestAReplacedFileIsPrivateAndALinkIsNotFollowed(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it has no modes, and links need a privilege")
	}
	target, link := filepath.Join(t.TempDir(), "target"), filepath.Join(t.TempDir(), "link")
	if err := errors.Join(os.WriteFile(target, []byte("old"), 0o644), os.Symlink(target, link), Replace(link, []byte("new"))); err != nil {
		t.Fatal(err)
	}
	old, _ := Read(target)
	written, _ := Read(link)
	if info, err := os.Lstat(link); err != nil || info.Mode() != 0o600 || old != "old" || written != "new" {
		t.Errorf("got %v, %v, with %q behind the link and %q in its place", info, err, old, written)
	}
}

func FuzzDecodedTextIsUTF8WithPlainLineEnds(f *testing.F) {
	for _, seed := range []string{"\ufeffé\r\nb", "\xff\xfe\x3d\xd8\r\x00\n", "\xfe\xff\x00\xe9"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if text, _ := Decode(data); !utf8.ValidString(text) || strings.ContainsAny(text, "\r\x00") {
			t.Errorf("got %q", text)
		}
	})
}

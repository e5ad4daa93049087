package textfile

import (
	"errors"
	"io/fs"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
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

type entry struct {
	Do       string `yaml:"do" textfile:"scalar"`
	Optional bool   `yaml:"optional,omitempty"`
	Line     int    `yaml:"-" textfile:"line"`
}

type document struct {
	Name     string
	MaxSteps int `yaml:"max_steps"`
	Timeout  time.Duration
	Steps    []entry
	Values   map[string]string
	Kinds    []string `textfile:"keywords"`
	Limit    *int     `textfile:"filled"`
}

func TestStringsKeepTheirLetters(t *testing.T) {
	for _, text := range []string{"007", "no", "+49", "1.10", "0x1F", "1e3", "null", "~", "True", "1_000", ".inf", "12:30", "2024-01-02", "99999999999999999999999"} {
		var d document
		err := DecodeYAML("f", "name: "+text+"\nvalues: \n  "+text+": x", &d)
		if err != nil || d.Name != text || d.Values[text] != "x" {
			t.Errorf("%s became %+v, %v", text, d, err)
		}
	}
}

func TestStructsMayBeWrittenShort(t *testing.T) {
	var got document
	err := DecodeYAML("f", "# note\n---\nname:\ntimeout: 5m\nsteps:\n  - tap \"A\" # why\n  - do: b\n    optional: yes\n", &got)
	want := document{Timeout: 5 * time.Minute, Steps: []entry{{Do: `tap "A"`, Line: 6}, {Do: "b", Optional: true, Line: 7}}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

var mistakes = map[string]string{
	"name: a\nmax_step: 3":                "f:2: unknown key \"max_step\"\n  Did you mean \"max_steps\"?",
	"steps:\n - do: a\n   zebra: true":    "f:3: unknown key \"zebra\"\n  Use one of: do, optional.",
	"\nmax_steps: lots":                   "f:2: max_steps must be a whole number",
	"timeout: 5":                          "f:1: timeout must be a time",
	"name: a\nname: b":                    "f:2: ",
	"name: {x}":                           "f:1: name must be a single value",
	"name: &a b":                          "f:1: anchors",
	"name: a\n---\nname: b":               "f:3: a second document",
	"hello":                               "f:1: the file must be lines",
	"name: 'a":                            "f:1: ",
	"name: " + strings.Repeat("[", 10000): "f:1: nested more than",
	strings.Repeat("- ", 10000):           "f:1: nested more than",
}

func TestMistakesNameTheirLine(t *testing.T) {
	for text, want := range mistakes {
		err := DecodeYAML("f", text, &document{})
		if problem.ClassOf(err) != problem.Usage || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzDecodeYAML(f *testing.F) {
	for text := range mistakes {
		f.Add(text[:min(len(text), 100)])
	}
	f.Add("Name: “a”\nkinds: A; b\nsteps:\n\u00a0 - a\n  - {do: b, optional: on}\n  - >\n    c\nvalues: {a: , b}\nlimit: 1 # c\n")
	f.Fuzz(func(t *testing.T, text string) {
		Line(text, "steps", "1", "do")
		if err := DecodeYAML("f", text, &document{}); err != nil && problem.ClassOf(err) != problem.Usage {
			t.Error(err)
		}
	})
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

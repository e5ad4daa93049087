package yamlfile

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/tapir/tapir/internal/problem"
)

type entry struct {
	Do       string `yaml:"do" yamlfile:"scalar"`
	Optional bool   `yaml:"optional,omitempty"`
}

type document struct {
	Name     string
	MaxSteps int `yaml:"max_steps"`
	Timeout  time.Duration
	Steps    []entry
	Values   map[string]string
	Kinds    []string `yamlfile:"keywords"`
	Limit    *int     `yamlfile:"filled"`
}

func TestStringsKeepTheirLetters(t *testing.T) {
	for _, text := range []string{"007", "no", "+49", "1.10", "0x1F", "1e3", "null", "~", "True", "1_000", ".inf", "12:30", "2024-01-02", "99999999999999999999999"} {
		var d document
		_, err := Decode("f", "name: "+text+"\nvalues: \n  "+text+": x", &d)
		if err != nil || d.Name != text || d.Values[text] != "x" {
			t.Errorf("%s became %+v, %v", text, d, err)
		}
	}
}

func TestStructsMayBeWrittenShort(t *testing.T) {
	var got document
	lines, err := Decode("f", "# note\n---\nname:\ntimeout: 5m\nsteps:\n  - tap \"A\" # why\n  - do: b\n    optional: yes\n", &got)
	want := document{Timeout: 5 * time.Minute, Steps: []entry{{Do: `tap "A"`}, {Do: "b", Optional: true}}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	if first, second := lines.Of("steps", "0"), lines.Of("steps", "1"); first != 6 || second != 7 {
		t.Errorf("the steps are on lines %d and %d", first, second)
	}
}

func TestANumberIsReadInTensAndNeverRounded(t *testing.T) {
	var d document
	if _, err := Decode("f", "max_steps: 010\nlimit: 1.5", &d); d.MaxSteps != 10 || err == nil {
		t.Errorf("got %+v, %v", d, err)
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
		_, err := Decode("f", text, &document{})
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
		LinesOf(text).Of("steps", "1", "do")
		if _, err := Decode("f", text, &document{}); err != nil && problem.ClassOf(err) != problem.Usage {
			t.Error(err)
		}
	})
}

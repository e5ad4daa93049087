package wordlist

import (
	"reflect"
	"testing"
	"testing/fstest"
)

func TestSectionsRunOnAndMayRecur(t *testing.T) {
	got := Load(fstest.MapFS{
		"words/en.txt": {Data: []byte("# Why.\r\n[pay] buy, pay now,\r\ncheck out\n\n[comma] \",\", \"and, then\", ;\n[pay]\ntip")},
		"words/de.txt": {Data: []byte("[pay] kaufen\n")},
	})
	want := []Language{
		{{"pay", []string{"kaufen"}}},
		{{"pay", []string{"buy", "pay now", "check out"}}, {"comma", []string{",", "and, then", ";"}}, {"pay", []string{"tip"}}},
	}
	if !reflect.DeepEqual(got, want) || len(got[1].Phrases("pay")) != 4 {
		t.Errorf("got %q", got)
	}
}

func TestAPhraseOutsideAnySectionIsAFault(t *testing.T) {
	if _, err := parse("pay: buy"); err == nil {
		t.Error("it was accepted")
	}
}

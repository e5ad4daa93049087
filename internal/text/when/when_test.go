package when

import (
	"testing"
	"time"
)

func TestParseTime(t *testing.T) {
	for text, want := range map[string]Time{"6:45": {6, 45}, "18:05": {18, 5}, "12 am": {0, 0}, "12:30\u202fPM": {12, 30}, "7p.m.": {19, 0}} {
		if got, ok := ParseTime(text); !ok || got != want {
			t.Errorf("%q is %v, %t", text, got, ok)
		}
	}
	for _, text := range []string{"6", "24:00", "6:60", "13 pm", "0:30 am", ""} {
		if got, ok := ParseTime(text); ok {
			t.Errorf("%q is read as %v", text, got)
		}
	}
}

func TestParseDate(t *testing.T) {
	for _, text := range []string{"2027-03-09", "09 March 2027", "Tuesday, Mar 9th, 2027"} {
		if got, ok := ParseDate(text); !ok || got != (Date{2027, time.March, 9}) {
			t.Errorf("%q is %v, %t", text, got, ok)
		}
	}
	for _, text := range []string{"03/09/2027", "30 February 2027", "March 2027", "9 March"} {
		if got, ok := ParseDate(text); ok {
			t.Errorf("%q is read as %v", text, got)
		}
	}
}

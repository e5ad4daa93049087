package when

import (
	"fmt"
	"testing"
)

func FuzzTimesAndDatesAreOnTheClockAndCalendar(f *testing.F) {
	for _, seed := range []string{"6:45 p.m.", "12am", "23:59", "2027-03-09", "Tuesday, March 9th, 2027", "29 feb 2028"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if at, ok := ParseTime(text); ok {
			if again, ok := ParseTime(fmt.Sprintf("%d:%02d %s", at.Hour12(), at.Minute, at.Half())); !ok || again != at {
				t.Errorf("%q gave %v, then %v", text, at, again)
			}
		}
		if d, ok := ParseDate(text); ok {
			if again, ok := ParseDate(fmt.Sprintf("%04d-%02d-%02d", d.Year, d.Month, d.Day)); !ok || again != d {
				t.Errorf("%q gave %v, then %v", text, d, again)
			}
		}
	})
}

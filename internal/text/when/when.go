// Package when reads times of day and dates as people and pickers write them, in English.
package when

import (
	"strconv"
	"strings"
	"time"

	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/lazy"
)

// Time is a time of day on the 24-hour clock.
type Time struct{ Hour, Minute int }

// Hour12 is the hour on the 12-hour clock.
func (t Time) Hour12() int { return (t.Hour+11)%12 + 1 }

// Half is AM or PM.
func (t Time) Half() string {
	if t.Hour < 12 {
		return "AM"
	}
	return "PM"
}

var clock = lazy.Regexp(`^(\d{1,2})(?::([0-5]\d))? ?(?:([ap])\.?m\.?)?$`)

// ParseTime reads 6:45, 18:45, 6:45 pm or 6pm. With no AM or PM, the clock has 24 hours.
func ParseTime(text string) (Time, bool) {
	m := clock().FindStringSubmatch(fold.Text(text))
	if m == nil || m[2] == "" && m[3] == "" {
		return Time{}, false
	}
	hour, _ := strconv.Atoi(m[1])
	minute, _ := strconv.Atoi(m[2])
	if m[3] == "" {
		return Time{hour, minute}, hour < 24
	}
	t := Time{hour % 12, minute}
	if m[3] == "p" {
		t.Hour += 12
	}
	return t, 1 <= hour && hour <= 12
}

// Date is a day of the calendar.
type Date struct {
	Year  int
	Month time.Month
	Day   int
}

// ParseDate reads 2027-03-09, or a day, a named month and a year in any order
// and among other words. It refuses 03/09/2027, which has two readings.
func ParseDate(text string) (Date, bool) {
	if t, err := time.Parse(time.DateOnly, strings.TrimSpace(text)); err == nil {
		return Date{t.Year(), t.Month(), t.Day()}, true
	}
	var d Date
	numbers := 0
	for _, word := range fold.Words(text) {
		if month, ok := ParseMonth(word); ok {
			d.Month = month
		} else if n, err := strconv.Atoi(strings.TrimRight(word, "stndrh")); err == nil {
			if numbers++; n > 999 {
				d.Year = n
			} else {
				d.Day = n
			}
		}
	}
	t := time.Date(d.Year, d.Month, d.Day, 0, 0, 0, 0, time.UTC)
	return d, numbers == 2 && d.Year > 0 && d == Date{t.Year(), t.Month(), t.Day()}
}

// ParseMonth reads a month's name, or its first three letters or more.
func ParseMonth(text string) (time.Month, bool) {
	text = strings.TrimSuffix(fold.Text(text), ".")
	for m := time.January; m <= time.December && len(text) >= 3; m++ {
		if strings.HasPrefix(strings.ToLower(m.String()), text) {
			return m, true
		}
	}
	return 0, false
}

package doctor

import (
	"encoding/json"
	"math"
	"runtime"

	"github.com/tapir/tapir/internal/phone"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/text/lazy"
	"github.com/tapir/tapir/internal/text/textfile"
)

// A bugReport is the file for a public tracker. Nothing is scrubbed out of it: an error or
// a screen may say anything, so it is made only of what is known to be no one's own.
type bugReport struct {
	Tapir    string          `json:"tapir"`
	Computer string          `json:"computer"`
	Model    string          `json:"phone_model"`
	API      int             `json:"api"`
	Locale   string          `json:"locale"`
	Checks   []reportedCheck `json:"checks"`
}

type reportedCheck struct {
	Name       string   `json:"name"`
	By         string   `json:"by,omitempty"`
	OK         bool     `json:"ok"`
	Skipped    bool     `json:"skipped,omitempty"`
	Finding    string   `json:"finding,omitempty"`
	Exceptions []string `json:"exceptions,omitempty"` // the classes that Android named
	Seconds    float64  `json:"seconds"`
}

var exceptionClass = lazy.Regexp(`\b(?:java|android)\.[a-z.]+\.[A-Z][A-Za-z]*(?:Exception|Error)\b`)

func (r *bugReport) add(c Check) {
	r.Checks = append(r.Checks, reportedCheck{
		Name: c.Name, By: c.By, OK: c.OK, Skipped: c.Skipped, Finding: c.finding,
		Exceptions: exceptionClass().FindAllString(c.Detail, 3), Seconds: math.Round(c.Seconds*1000) / 1000,
	})
}

func (r *bugReport) write(path, version string, info phone.Info) error {
	r.Tapir, r.Computer = version, runtime.GOOS+"/"+runtime.GOARCH
	r.Model, r.API, r.Locale = info.Model, info.API, info.Locale
	data, err := json.MarshalIndent(r, "", "  ")
	if err == nil {
		err = textfile.Replace(path, append(data, '\n'))
	}
	if err != nil {
		return problem.New(problem.Usage, "the report can't be written: %w", err).Try("Name another file with --out.")
	}
	return nil
}

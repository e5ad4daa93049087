package suite

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/text/lazy"
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Flakes   int         `xml:"flakes,attr,omitempty"`
	Cases    []junitCase `xml:"testcase"`
}

// junitCase reports earlier tries as Maven's Surefire does, which build servers know.
type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Time    string        `xml:"time,attr"`
	Failure *junitReason  `xml:"failure"`
	Reruns  []junitReason `xml:"rerunFailure"`
	Flakes  []junitReason `xml:"flakyFailure"`
	Skipped *junitReason  `xml:"skipped"`
	Error   *junitReason  `xml:"error"`
	Output  string        `xml:"system-out,omitempty"`
	Crash   string        `xml:"system-err,omitempty"`
}

type junitReason struct {
	Type    string `xml:"type,attr,omitempty"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
	Earlier string `xml:"stackTrace,omitempty"` // an earlier try has its text here
}

// WriteJUnit writes the XML that build servers read, and the failures' screenshots in a
// folder beside it. It has no secrets or credentials, but is otherwise not redacted.
func WriteJUnit(path string, verdicts []Verdict) error {
	if err := writeJUnit(path, verdicts); err != nil {
		return mistake("can't write the report: %w", err).Try("Give --junit a file that you can write to.")
	}
	return nil
}

func writeJUnit(path string, verdicts []Verdict) error {
	pictures := album(filepath.Join(filepath.Dir(path), stem(path)+"-screenshots"))
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), pictures.clear()); err != nil {
		return err
	}
	suite := junitSuite{Name: "tapir", Tests: len(verdicts)}
	counts := map[Status]int{}
	for _, v := range verdicts {
		c, err := caseOf(v, pictures)
		if err != nil {
			return err
		}
		suite.Cases = append(suite.Cases, c)
		counts[v.Status()]++
	}
	suite.Failures, suite.Errors, suite.Skipped, suite.Flakes = counts[Failed], counts[Error], counts[Skipped], counts[Flaky]
	data, err := xml.MarshalIndent(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, []byte(xml.Header+string(data)+"\n"), 0o600)
}

func caseOf(v Verdict, pictures album) (junitCase, error) {
	c := junitCase{Name: v.Name, Class: "sop", File: filepath.ToSlash(v.File), Crash: v.Last().Crash}
	var seconds float64
	var earlier []junitReason
	reason := junitReason{Type: "broken", Message: farm.Cause(v.Reason()), Text: v.Reason()}
	for i, try := range v.Tries {
		picture, err := pictures.add(v.Name, try)
		if err != nil {
			return c, err
		}
		if seconds += try.Seconds; picture != "" {
			c.Output += "[[ATTACHMENT|" + picture + "]]\n"
		}
		message, text := farm.Cause(try.Reason), explain(v.Test, try, picture)
		if i < len(v.Tries)-1 && try.failed() {
			earlier = append(earlier, junitReason{Type: string(try.Outcome), Message: message, Earlier: text})
		} else if v.Broken == nil {
			reason = junitReason{Type: string(try.Outcome), Message: message, Text: text}
		}
	}
	for _, step := range v.Last().Repaired {
		c.Output += "repaired: " + step + "\n"
	}
	switch c.Time = fmt.Sprintf("%.3f", seconds); v.Status() {
	case Flaky:
		c.Flakes = earlier
	case Failed:
		c.Failure, c.Reruns = &reason, earlier
	case Error:
		c.Error, c.Reruns = &reason, earlier
	case Skipped:
		c.Skipped = &junitReason{Message: "not reached"}
	}
	return c, nil
}

// explain is all that is known of a failure, since some build servers show nothing but this text.
func explain(t Test, try Try, picture string) string {
	text := try.Reason + "\n\n"
	for _, fact := range [][2]string{
		{"in", try.Phase}, {"step", try.Step}, {"row", t.Row}, {"run", try.Run}, {"phone", try.Device}, {"screenshot", picture},
	} {
		if fact[1] != "" {
			text += fact[0] + ": " + fact[1] + "\n"
		}
	}
	return strings.TrimSpace(text + "\n" + strings.Join(try.log, "\n") + "\n\n" + try.Crash)
}

// album is the folder of a report's screenshots.
type album string

var (
	unsafeInName = lazy.Regexp(`[^\pL\pN_-]+`)
	ownPicture   = lazy.Regexp(`-[0-9A-Z]{26}\.png$`) // it ends in a run's id
)

// add saves a try's screenshot, if it has one, and returns its path.
func (a album) add(test string, try Try) (string, error) {
	const longest = 48 // letters, each of up to four bytes
	if try.screenshot == nil {
		return "", nil
	}
	name := []rune(strings.TrimSuffix(unsafeInName().ReplaceAllString(test, "-"), "-"))
	path := filepath.Join(string(a), string(name[:min(len(name), longest)])+"-"+try.Run+".png")
	if err := os.MkdirAll(string(a), 0o700); err != nil {
		return "", err
	}
	return filepath.ToSlash(path), os.WriteFile(path, try.screenshot, 0o600)
}

// clear removes the screenshots of an earlier report, and nothing else.
func (a album) clear() error {
	entries, err := os.ReadDir(string(a))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if ownPicture().MatchString(entry.Name()) {
			err = errors.Join(err, os.Remove(filepath.Join(string(a), entry.Name())))
		}
	}
	return err
}

package report

import (
	"encoding/xml"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/tapir/tapir/agent"
)

// Test is an SOP that was run as a test. One that wasn't reached has no outcome.
type Test struct {
	Name, File string
	agent.Result
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string       `xml:"name,attr"`
	Class   string       `xml:"classname,attr"`
	File    string       `xml:"file,attr,omitempty"`
	Time    string       `xml:"time,attr"`
	Failure *junitReason `xml:"failure"` // the app didn't do what the SOP says
	Error   *junitReason `xml:"error"`   // the SOP couldn't be tried
	Skipped *junitReason `xml:"skipped"`
	Output  string       `xml:"system-out,omitempty"`
}

type junitReason struct {
	Type    agent.Outcome `xml:"type,attr,omitempty"`
	Message string        `xml:"message,attr"`
	Text    string        `xml:",chardata"`
}

// JUnit returns the XML that build servers read. It is not redacted.
func JUnit(tests []Test) ([]byte, error) {
	suite := junitSuite{Name: "tapir", Tests: len(tests)}
	for _, t := range tests {
		c := junitCase{Name: t.Name, Class: "sop", File: filepath.ToSlash(t.File), Time: fmt.Sprintf("%.3f", t.Seconds)}
		cause, _, _ := strings.Cut(t.Reason, "\n")
		switch reason := (&junitReason{t.Outcome, cause, t.Reason}); t.Outcome {
		case agent.Done:
			for _, text := range t.Repaired {
				c.Output += "repaired: " + text + "\n"
			}
		case agent.Failed, agent.Unverified:
			c.Failure, suite.Failures = reason, suite.Failures+1
		case "":
			c.Skipped, suite.Skipped = &junitReason{Message: "not reached"}, suite.Skipped+1
		default:
			c.Error, suite.Errors = reason, suite.Errors+1
		}
		suite.Cases = append(suite.Cases, c)
	}
	data, err := xml.MarshalIndent(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	return []byte(xml.Header + string(data) + "\n"), err
}

package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"helm-tweak/render/check"
	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/display"
)

type (
	junitSuites struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}
	junitSuite struct {
		Name     string      `xml:"name,attr"`
		Tests    int         `xml:"tests,attr"`
		Failures int         `xml:"failures,attr"`
		Errors   int         `xml:"errors,attr"`
		Skipped  int         `xml:"skipped,attr"`
		Cases    []junitCase `xml:"testcase"`
	}
	junitCase struct {
		Name    string       `xml:"name,attr"`
		Class   string       `xml:"classname,attr"`
		File    string       `xml:"file,attr,omitempty"`
		Failure *junitResult `xml:"failure"`
		Error   *junitResult `xml:"error"`
		Skipped *junitResult `xml:"skipped"`
		Output  string       `xml:"system-out,omitempty"`
	}
	junitResult struct {
		Message string `xml:"message,attr"`
		Type    string `xml:"type,attr,omitempty"`
		Text    string `xml:",chardata"`
	}
)

// writeJUnit writes a case for each finding and skip, and one that passes for each release that fails none.
func writeJUnit(w io.Writer, v core.Verdict) error {
	suite, failed, names := junitSuite{Name: "helm-tweak"}, map[string]bool{}, map[string]int{}
	for i, f := range locate(withSkips(v)) {
		// Systems tell cases apart by their names, which must not change with a line.
		c := junitCase{Name: display.Line(strings.TrimSpace(f.Rule + " " + f.Key.String())), Class: display.Line(f.path), File: display.Line(f.path)}
		if names[c.Class+c.Name]++; names[c.Class+c.Name] > 1 {
			c.Name += fmt.Sprintf(" (%d)", names[c.Class+c.Name])
		}
		result := &junitResult{display.Line(sentence(f.Finding)), string(f.Severity), cause{Finding: f.Finding}.text()}
		switch {
		case i >= len(v.Findings) && (!v.Strict || !slices.Contains(v.Unexcused, v.Untold[i-len(v.Findings)])):
			c.Skipped, suite.Skipped = &junitResult{Message: result.Message}, suite.Skipped+1
		case i >= len(v.Findings), f.Severity == check.Error, v.Strict && f.Severity == check.Warning:
			c.Failure, suite.Failures = result, suite.Failures+1
		case f.Unchecked && f.Usual != check.Info:
			c.Error, suite.Errors = result, suite.Errors+1
		default:
			c.Output = result.Text
		}
		for _, id := range f.Releases {
			failed[id] = failed[id] || c.Output == ""
		}
		suite.Cases = append(suite.Cases, c)
	}
	for _, id := range slices.DeleteFunc(slices.Clone(v.Releases), func(id string) bool { return failed[id] }) {
		suite.Cases = append(suite.Cases, junitCase{Name: display.Line(id), Class: "releases"})
	}
	if suite.Cases == nil { // an empty report counts as a missing one
		suite.Cases = []junitCase{{Name: "no findings", Class: suite.Name}}
	}
	suite.Tests = len(suite.Cases)
	data, err := xml.MarshalIndent(junitSuites{Suite: suite}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, data)
	}
	return err
}

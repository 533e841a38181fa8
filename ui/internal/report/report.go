// Package report writes findings for people and for CI systems. The findings
// come with their secrets already masked.
package report

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"helm-tweak/model/source"
	"helm-tweak/render/check"
	"helm-tweak/ui/internal/core"
)

// A Format is a way to write findings.
type Format string

// The formats.
const (
	Text       Format = "text"
	JSON       Format = "json"
	SARIF      Format = "sarif"
	GitHub     Format = "github"
	GitLab     Format = "gitlab"
	JUnit      Format = "junit"
	JobSummary Format = "markdown"
)

// Formats lists them.
var Formats = []Format{Text, JSON, SARIF, GitHub, GitLab, JUnit, JobSummary}

// ParseFormat returns the format of a name given on the command line.
func ParseFormat(name string) (Format, error) {
	if slices.Contains(Formats, Format(name)) {
		return Format(name), nil
	}
	return "", fmt.Errorf("there is no output format %q; use text, json, sarif, github, gitlab, junit or markdown", name)
}

// Write writes the findings in the order given.
func Write(w io.Writer, format Format, run core.Verdict) error {
	if _, err := ParseFormat(string(format)); err != nil {
		return err
	}
	var err error
	switch format {
	case JSON:
		run.Findings, run.Skipped = append([]check.Finding{}, run.Findings...), append([]source.Skip{}, run.Skipped...)
		err = WriteJSON(w, run)
	case SARIF:
		err = WriteJSON(w, sarifLogOf(locate(withSkips(run))))
	case GitHub:
		_, err = io.WriteString(w, annotations(locate(withSkips(run))))
	case GitLab:
		err = WriteJSON(w, codeQuality(locate(withSkips(run))))
	case JUnit:
		err = writeJUnit(w, run)
	case JobSummary:
		_, err = io.WriteString(w, verdictMarkdown(run))
	default:
		_, err = io.WriteString(w, text(run))
	}
	return err
}

// WriteJSON writes a document as all commands do.
func WriteJSON(w io.Writer, document any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(document)
}

// sentence is a finding's message with its key, for formats that have no place for one.
func sentence(f check.Finding) string {
	if reached(f) != f.Release { // it has an environment, or is in several
		f.Message += " (in " + reached(f) + ")"
	}
	switch {
	case len(f.Key) > 0:
		return f.Key.String() + ": " + f.Message
	case len(f.Targets) > 0:
		return describe(f.Targets[0]) + ": " + f.Message
	}
	return f.Message
}

func describe(t check.Target) string {
	if t.Kind == "" {
		return t.Template
	}
	return strings.TrimSpace(strings.TrimSuffix(t.Kind+"/"+t.Name, "/") + " " + t.Field)
}

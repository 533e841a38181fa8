package report

import "helm-tweak/render/check"

// A gitLabIssue is one item of GitLab's Code Quality report.
type gitLabIssue struct {
	Description string `json:"description"`
	Check       string `json:"check_name"`
	Fingerprint string `json:"fingerprint"`
	Severity    string `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
		} `json:"lines"`
	} `json:"location"`
}

var gitLabSeverities = map[check.Severity]string{check.Error: "critical", check.Warning: "minor", check.Info: "info"}

func codeQuality(findings []located) []gitLabIssue {
	issues := make([]gitLabIssue, len(findings))
	for i, f := range findings {
		issues[i] = gitLabIssue{Description: sentence(f.Finding), Check: f.Rule, Fingerprint: f.fingerprint, Severity: gitLabSeverities[f.Severity]}
		issues[i].Location.Path, issues[i].Location.Lines.Begin = f.path, f.line
	}
	return issues
}

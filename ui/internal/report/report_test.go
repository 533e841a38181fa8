package report_test

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"helm-tweak/model"
	"helm-tweak/model/source"
	"helm-tweak/render/check"
	"helm-tweak/render/diff"
	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/report"
)

var findings = []check.Finding{{
	Rule: "quantity", Severity: check.Error, Message: "512MB is not a Kubernetes quantity; use 512Mi or 512M",
	Key: model.Keys("resources", "limits", "memory"), File: "values.yaml", Line: 3, Column: 5, Source: "    memory: 512MB",
	Targets: []check.Target{{Kind: "Deployment", Name: "web", Field: "spec.resources.limits.memory", Template: "shop/templates/deployment.yaml", Line: 9}},
	Fixes:   []check.Fix{{Title: "Use 512Mi", Sure: true}},
}, {
	Rule: "quoting", Severity: check.Warning, Message: "100%\n::error::forged \x1b[2J",
	Key: model.Keys("b").Item(0), File: "my env/a,b:c.yaml", Line: 1, Column: 10, Source: "{名前: \t1, b: [\u202e]}",
}, {
	Rule: "unused-key", Severity: check.Info, Message: "no effect", Key: model.Keys("a"), Source: "--set a=1",
}}

func write(t *testing.T, format report.Format, findings []check.Finding) string {
	t.Helper()
	t.Chdir(t.TempDir()) // outside this repository, whose top the paths would start at
	var b strings.Builder
	if err := report.Write(&b, format, core.Verdict{Findings: findings}); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestText(t *testing.T) {
	want := `values.yaml:3:5: error: 512MB is not a Kubernetes quantity; use 512Mi or 512M [quantity]
   3 |     memory: 512MB
     |     ^
  key: resources.limits.memory
  in:  Deployment/web spec.resources.limits.memory (shop/templates/deployment.yaml)
  fix: Use 512Mi

my env/a,b:c.yaml:1:10: warning: 100%␊::error::forged ␛[2J [quoting]
   1 | {名前: ␉1, b: [�]}
     |            ^
  key: b[0]

info: no effect [unused-key]
     | --set a=1
  key: a

1 error, 1 warning, 1 note.
`
	if diff := cmp.Diff(want, write(t, report.Text, findings)); diff != "" {
		t.Error(diff)
	}
	if got := write(t, report.Text, nil); got != "No errors or warnings.\n" {
		t.Error(got)
	}
}

func TestTextShowsThePartOfALongLine(t *testing.T) {
	source := strings.Repeat("a", 5000) + "KEY" + strings.Repeat("b", 5000)
	lines := strings.Split(write(t, report.Text, []check.Finding{{File: "a.json", Line: 1, Column: 5001, Source: source}}), "\n")
	if shown := []rune(lines[1]); len(shown) > 130 || shown[strings.Index(lines[2], "^")] != 'K' {
		t.Errorf("got\n%s\n%s", lines[1], lines[2])
	}
}

func TestJSON(t *testing.T) {
	compact := func(findings []check.Finding) string {
		return strings.Join(strings.Fields(write(t, report.JSON, findings)), "")
	}
	want := `{"findings":[{"rule":"quantity","severity":"error","message":"512MBisnotaKubernetesquantity;use512Mior512M",` +
		`"key":["resources","limits","memory"],"file":"values.yaml","line":3,"column":5,` +
		`"targets":[{"kind":"Deployment","name":"web","field":"spec.resources.limits.memory","template":"shop/templates/deployment.yaml"}],` +
		`"fixes":[{"title":"Use512Mi"}]}],"checked":0,"skipped":[],"ignored":0}`
	if diff := cmp.Diff(want, compact(findings[:1])); diff != "" {
		t.Error(diff)
	}
	if got := compact(nil); got != `{"findings":[],"checked":0,"skipped":[],"ignored":0}` {
		t.Error(got)
	}
}

func TestGitHub(t *testing.T) {
	want := `::error file=values.yaml,line=3,col=5,title=helm-tweak quantity::resources.limits.memory: 512MB is not a Kubernetes quantity; use 512Mi or 512M
::warning file=my env/a%2Cb%3Ac.yaml,line=1,col=10,title=helm-tweak quoting::b[0]: 100%25%0A::error::forged ␛[2J
::notice title=helm-tweak unused-key::a: no effect
`
	if diff := cmp.Diff(want, write(t, report.GitHub, findings)); diff != "" {
		t.Error(diff)
	}
}

func TestSARIF(t *testing.T) {
	var log struct {
		Runs []struct {
			Results []struct {
				RuleID, Level string
				Locations     []struct {
					PhysicalLocation struct {
						ArtifactLocation struct{ URI string }
						Region           struct{ StartLine int }
					}
				}
			}
		}
	}
	if err := json.Unmarshal([]byte(write(t, report.SARIF, findings)), &log); err != nil {
		t.Fatal(err)
	}
	results := log.Runs[0].Results
	place := results[1].Locations[0].PhysicalLocation
	if results[0].RuleID != "quantity" || results[2].Level != "note" || place.ArtifactLocation.URI != "my%20env/a,b:c.yaml" || place.Region.StartLine != 1 {
		t.Errorf("got %+v", results)
	}
}

// SARIF takes a missing list of results for a failed run.
func TestAnEmptyReportIsStillAList(t *testing.T) {
	for format, want := range map[report.Format]string{report.SARIF: `"results": []`, report.GitLab: "[]", report.JUnit: `tests="1" failures="0"`} {
		if got := write(t, format, nil); !strings.Contains(got, want) {
			t.Errorf("%s gives %s", format, got)
		}
	}
}

func TestEveryIssueHasAPlaceAndAFingerprintOfItsOwn(t *testing.T) {
	type issue struct {
		Fingerprint string
		Location    struct {
			Path  string
			Lines struct{ Begin int }
		}
	}
	at := func(line int) (issues []issue) {
		home, f := check.Place{File: "app.yaml", Line: line}, check.Finding{Rule: "name", Severity: check.Error, ID: "a", File: "values.yaml", Line: line}
		all := []check.Finding{f, f, {Rule: "name", ID: "a", Home: home}, {Rule: "name", ID: "b", File: os.TempDir() + "/cache/chart.yaml", Line: 70, Home: home}}
		if err := json.Unmarshal([]byte(write(t, report.GitLab, all)), &issues); err != nil {
			t.Fatal(err)
		}
		return issues
	}
	seen, moved := map[string]bool{}, at(9)
	for i, issue := range at(3) {
		if issue.Location.Path != []string{"values.yaml", "app.yaml"}[i/2] || issue.Location.Lines.Begin != 3 || seen[issue.Fingerprint] || issue.Fingerprint != moved[i].Fingerprint {
			t.Errorf("issue %d is %+v, and once moved %+v", i, issue, moved[i])
		}
		seen[issue.Fingerprint] = true
	}
}

func TestJUnitFailsWhatTheCheckFails(t *testing.T) {
	skips := []source.Skip{{File: "a.yaml", Line: 1, Reason: "a <plugin>"}}
	for strict, want := range map[bool][3]int{false: {5, 1, 1}, true: {5, 3, 0}} {
		var b bytes.Buffer
		var got struct {
			Suite struct {
				Tests    int `xml:"tests,attr"`
				Failures int `xml:"failures,attr"`
				Skipped  int `xml:"skipped,attr"`
			} `xml:"testsuite"`
		}
		err := report.Write(&b, report.JUnit, core.Verdict{Findings: findings, Strict: strict, Releases: []string{"web"}, Untold: skips, Unexcused: skips})
		if err != nil || xml.Unmarshal(b.Bytes(), &got) != nil || [3]int{got.Suite.Tests, got.Suite.Failures, got.Suite.Skipped} != want {
			t.Errorf("strict is %t: %v\n%s", strict, err, &b)
		}
	}
}

func TestTextJoinsWhatHasOneCause(t *testing.T) {
	in := func(release string, f check.Finding) check.Finding {
		f.Release, f.Releases, f.File = release, []string{release}, strings.Replace(f.File, "own", release, 1)
		return f
	}
	note := check.Finding{Rule: "release", Severity: check.Info, Message: "a guess", File: "own.yaml", Line: 2, Own: true}
	typo := check.Finding{Rule: "unused-key", Severity: check.Warning, Message: "never read", Key: model.Keys("a"), File: "own.yaml", Line: 5, Own: true}
	shared := check.Finding{Rule: "name", Severity: check.Error, Message: "x-web is bad", Key: model.Keys("b"), File: "base.yaml", Line: 1, Own: true}
	renamed := shared
	renamed.Message = "y-web is bad"
	got := write(t, report.Text, []check.Finding{in("x", note), in("x", typo), in("x", shared), in("y", note), in("y", typo), in("y", renamed)})
	if !strings.HasPrefix(got, "base.yaml:1: error: x-web is bad [name]\n  release: x, y\n") || !strings.HasSuffix(got, "  also: y.yaml:2\n  release: x, y\n\n1 error, 2 warnings, 1 note.\n") {
		t.Error(got)
	}
}

func TestMarkdownShowsTheSameLinesOnce(t *testing.T) {
	release := func(id, own string) core.ReleaseChange {
		r := core.ReleaseChange{ID: id, Kind: diff.Changed}
		for name, hunks := range map[string]string{"A/a": " a\n+  team: x\n", "B/b": " b\n+    team: x\n", "C/c": own} {
			r.Resources = append(r.Resources, core.ResourceChange{Resource: name, Kind: diff.Changed, Hunks: hunks})
		}
		return r
	}
	got := report.Markdown(&core.Changes{Releases: []core.ReleaseChange{release("dev", "+size: 1\n"), release("prod", "+size: 2\n")}})
	if strings.Count(got, "team: x") != 1 || strings.Count(got, "+size") != 2 || !strings.Contains(got, "and likewise") || !strings.Contains(got, "The same lines as under `dev`") {
		t.Error(got)
	}
}

func TestMarkdownKeepsTextText(t *testing.T) {
	const text = "a|b`<img>@c\n```"
	got := report.Markdown(&core.Changes{Against: text, Verdict: &core.Verdict{}, Releases: []core.ReleaseChange{{
		ID: text, Kind: diff.Changed, Reason: text, Values: []core.ValueChange{{Key: model.Keys(text), After: text}},
		Resources: []core.ResourceChange{{Resource: text, Kind: diff.Changed, Hunks: "+" + text + "\n", Keys: []model.Path{model.Keys(text)}}},
	}}})
	for line := range strings.Lines(got) {
		bars := strings.Count(line, "|") - strings.Count(line, `\|`)
		if line[0] == '|' && bars != 6 && bars != 4 || strings.HasPrefix(line, "<details>") && strings.Contains(line, "<img>") {
			t.Errorf("the line %q breaks out of its place", line)
		}
	}
	if !strings.Contains(got, "\n````diff\n") {
		t.Errorf("the diff can close its fence:\n%s", got)
	}
}

func TestUnknownFormat(t *testing.T) {
	if _, err := report.ParseFormat("xml"); err == nil || !strings.Contains(err.Error(), "sarif") {
		t.Errorf("got %v", err)
	}
}

package report_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"helm-tweak/model"
	"helm-tweak/render/check"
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
		`"fixes":[{"title":"Use512Mi"}]}],"checked":0,"skipped":[]}`
	if diff := cmp.Diff(want, compact(findings[:1])); diff != "" {
		t.Error(diff)
	}
	if got := compact(nil); got != `{"findings":[],"checked":0,"skipped":[]}` {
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

// SARIF takes a missing list of results for a failed run, and counts lines from 1.
func TestSARIFLeavesOutWhatIsUnknown(t *testing.T) {
	for want, findings := range map[string][]check.Finding{
		`[]`: nil,
		`[{"ruleId":"chart","level":"error","message":{"text":"a"}}]`: {{Rule: "chart", Severity: check.Error, Message: "a"}},
		`[{"ruleId":"chart","level":"warning","message":{"text":"b"},"locations":[{"physicalLocation":{"artifactLocation":{"uri":"web"}}}]}]`: {
			{Rule: "chart", Severity: check.Warning, Message: "b", File: "web"},
		},
	} {
		var log struct {
			Version string
			Runs    []struct{ Results json.RawMessage }
		}
		if err := json.Unmarshal([]byte(write(t, report.SARIF, findings)), &log); err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(strings.Fields(string(log.Runs[0].Results)), ""); got != want || log.Version != "2.1.0" {
			t.Errorf("version %s has the results %s; want %s", log.Version, got, want)
		}
	}
}

func TestUnknownFormat(t *testing.T) {
	if _, err := report.ParseFormat("xml"); err == nil || !strings.Contains(err.Error(), "sarif") {
		t.Errorf("got %v", err)
	}
}

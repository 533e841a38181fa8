package check_test

import (
	"regexp"
	"strings"
	"testing"

	"helm-tweak/model"
	"helm-tweak/render/check"
)

// In each file, «a→b» is an a that the first fix must turn into b. No other byte may change.
func TestAFixOfAnEmbeddedFileChangesOnlyWhatIsBroken(t *testing.T) {
	change := regexp.MustCompile(`(?s)«(.*?)→(.*?)»`)
	s := open(t, shopChart, check.Config{})
	for name, marked := range map[string]string{
		"trailing commas": `files:
  a.json: |  # the board
    {
      "title":   "Bob's [a, ] board",
      "panels": [
        {"id": 1, "say": "\"a,}"},
        {"id": 2}«,→»
      ],
      "ratio": 1.50«,→»
    }
`,
		"wrong quotes": `files:
  a.json: |
    {
      "title": "Bob's “best”, by far",
      «'→"»a«'→"»: «“→"»it's«”→"»,
      "b": «'→"»say «"→\"»hi«"→\"» to Bob«\→»'s«'→"»,
      "c": "mixed«”→"»«,→»
    }
`,
		"a folded block": `files:
  a.json: >
    {"a": [1, 2«,→»],
    "b": 2,
    "c": [3«,→»]}
`,
		"a quoted string of several lines": `files:
  a.json: '{"a": [1, 2«,→»],
    "b": "it''s",
    "c": [3«,→»]}'
`,
		"a tab in a string": "files:\n  a.json: |\n    {\n    \t\"a\": \"b«\t→\\t»c\"\n    }\n",
		"tabs in YAML":      "files:\n  a.yaml: |\n    a:\n    «\t→  »b: \"c\td\"\n    make: |\n      all:\n      \ttrue\n",
		"JSON without its bar": `files:
  a.json:«→ |»
    {
      "title": "Bob's board",
      "ratio": 1.50,
      "panels": [
        {"id": 1}, {"id": 2}«,→»
      ]
    }
logLevel: warn
`,
		"JSON that opens on its key's line": `files:
  a.json: «{
    "z": 1,
    "a": [1, 2]
  }→|
    {
      "z": 1,
      "a": [1, 2]
    }»
`,
		"one line of JSON": "files:\n  a.json: «→'»{\"z\": 1.0, \"a\": [1, 2]}«→'»\n",
		"YAML without its bar": `files:
  a.yaml:«→ |»
    z: 1.0 # first
    a: [1, 2]
`,
		"YAML that should be JSON": `files:
  a.json:«
    z: 1
    a: b→ |
    {
      "z": 1,
      "a": "b"
    }»
`,
	} {
		for _, eol := range []string{"\n", "\r\n"} {
			t.Run(name, func(t *testing.T) {
				marked := strings.ReplaceAll(marked, "\n", eol)
				layers := file(t, change.ReplaceAllString(marked, "$1"))
				f := only(t, s.check(layers))
				if len(f.Fixes) == 0 {
					t.Fatalf("no fix for %s", brief([]check.Finding{f}))
				}
				fixed := s.fixed(layers, f.Fixes[0])
				if got, want := string(fixed[0].Document.Bytes()), change.ReplaceAllString(marked, "$2"); got != want {
					t.Errorf("%q gives\n%s\nwant\n%s", f.Fixes[0].Title, got, want)
				}
				if left := s.check(fixed); len(left) > 0 {
					t.Errorf("there is still %s", brief(left))
				}
			})
		}
	}
}

func TestJSONGoesOnOneLineOnlyIfTheTemplateNeedsThat(t *testing.T) {
	s := open(t, chartOf(t, map[string]string{
		"templates/a.yaml": configMap + "  a: |\n    {{ index .Values \"a.json\" }}",
	}), check.Config{})
	f := only(t, s.check(file(t, "a.json:\n  z: 1\n  a: 2\n")))
	if len(f.Fixes) != 1 || f.Fixes[0].Sure || f.Fixes[0].Edits[0].Value != `{"z":1,"a":2}` {
		t.Errorf("got %+v", f.Fixes)
	}
}

func TestAFindingShowsItsSubjectUnlessThatIsACredential(t *testing.T) {
	s := open(t, chartOf(t, map[string]string{
		"values.yaml":      "config: {}\n",
		"templates/a.yaml": "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\ndata:\n  alertmanager.yaml: {{ toYaml .Values.config | b64enc }}",
	}), check.Config{})
	for receiver, shows := range map[string]bool{"on-call-2": true, "hunter2-word": false, "glpat-" + "0123456789abcdef": false} {
		layers := file(t, "config: {global: {password: hunter2-word}, receivers: [{name: team}], route: {receiver: '"+receiver+"'}}")
		for _, layers[0].Sensitivity = range []model.Sensitivity{model.Plain, model.Secret} {
			found := alarms(s.check(layers))
			if len(found) != 1 || strings.Contains(found[0].Message, receiver) != shows {
				t.Errorf("%s gives %s", receiver, describe(found))
			}
		}
	}
}

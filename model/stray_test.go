package model_test

import (
	"errors"
	"strings"
	"testing"

	"helm.sh/helm/v3/pkg/chartutil"

	"helm-tweak/model"
)

func TestAFenceIsTakenFromASnippetAndNamedInAFile(t *testing.T) {
	for _, text := range []string{
		"```\na: |\n  b\n```", "```yaml\na: |\n  b\n```\n", "\n~~~ yml title=x\n# c\na: |\n  b\n~~~\n\n", "````yaml\r\na: |\r\n  b\r\n````\r\n",
		"    ```yaml\n    a: |\n      b\n    ```\n", "\ufeff```yaml\na: |\n  b\n",
	} {
		if edit, err := model.SetYAML(nil, text); err != nil || !model.Equal(edit.Value, model.Values{"a": "b\n"}) {
			t.Errorf("%q gives %v, %v", text, edit.Value, err)
		}
		if _, err := model.ParseDocument("v.yaml", []byte(text)); err == nil || !strings.Contains(err.Error(), "Markdown code fence") {
			t.Errorf("as a file, %q gives %v", text, err)
		}
	}
	if _, err := model.SetYAML(nil, "```\na: 1\nb\nc: 2\n```"); err == nil || !strings.HasPrefix(err.Error(), "line 3:") {
		t.Errorf("a fault inside a fence gives %v", err)
	}
	if text := "```\na: 1\n```"; model.SetTyped(model.Keys("k"), text, false).Value != text {
		t.Error("Markdown that is typed as a value does not stay text")
	}
}

func TestGitConflictsAreNamed(t *testing.T) {
	for text, line := range map[string]int{
		"a: 1\n<<<<<<< HEAD\nb: 1\n=======\nb: 2\n>>>>>>> main\n":                            2,
		"a:\r\n  x: 1\r\n<<<<<<< ours\r\n  b: 1\r\n||||||| base\r\n=======\r\n>>>>>>> b\r\n": 3,
		"a: |\n  x\n<<<<<<< HEAD\n  y\n=======\n  z\n>>>>>>> main\n":                         3,
		"<<<<<<< HEAD\n=======\n>>>>>>> main\n":                                              1,
		"a: 1\n>>>>>>> main\n":                                                               2,
		"a: 1\n=======\nb: 2\n":                                                              2,
	} {
		if _, err := chartutil.ReadValues([]byte(text)); err == nil {
			t.Errorf("Helm reads %q", text)
		}
		_, asValues := model.ParseDocument("v.yaml", []byte(text))
		_, asManifest := model.ParseDocuments("v.yaml", []byte("kind: A\n---\n"+text))
		for offset, err := range map[int]error{0: asValues, 2: asManifest} {
			if syntax, ok := errors.AsType[*model.SyntaxError](err); !ok || syntax.Line != line+offset || !strings.Contains(syntax.Message, "git merge conflict") {
				t.Errorf("%q gives %v; want a conflict on line %d", text, err, line+offset)
			}
		}
	}
	const quoted = "<<<<<<< HEAD\n=======\n"
	if got := parse(t, "a: |\n  <<<<<<< HEAD\n  =======\n").Values()["a"]; got != quoted {
		t.Errorf("markers inside a block of text read as %q", got)
	}
}

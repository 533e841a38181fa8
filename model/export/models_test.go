package export_test

// Models of the tools that cannot be run here. They follow the tools' documented
// rules and share no code with the exporter's own reading back.

import (
	"encoding/json"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"helm.sh/helm/v3/pkg/chartutil"
	helmvalues "helm.sh/helm/v3/pkg/cli/values"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"

	"helm-tweak/model"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// helmReads merges flags with the code of Helm's command line.
func helmReads(t *testing.T, args []string) model.Values {
	t.Helper()
	var o helmvalues.Options
	lists := map[string]*[]string{"--set": &o.Values, "--set-string": &o.StringValues, "--set-json": &o.JSONValues}
	for ; len(args) > 0; args = args[2:] {
		list := lists[args[0]]
		if list == nil || len(args) == 1 {
			t.Fatalf("Helm gets the stray argument %q", args[0])
		}
		*list = append(*list, args[1])
	}
	values, err := o.MergeValues(nil)
	must(t, err)
	return values
}

func helmReadsFile(t *testing.T, text string) model.Values {
	t.Helper()
	values, err := chartutil.ReadValues([]byte(text))
	must(t, err)
	return values
}

var argoVariable = regexp.MustCompile(`\$(\$|\{[^}]*\}|\w+|[*#@!?-])`)

// argoCD returns the values that an Application with this text gives Helm.
func argoCD(t *testing.T, text string) model.Values {
	t.Helper()
	var app struct {
		Spec struct {
			Source struct {
				Helm struct {
					ValuesObject json.RawMessage `json:"valuesObject"`
					Parameters   []struct {
						Name        string `json:"name"`
						Value       string `json:"value"`
						ForceString bool   `json:"forceString"`
					} `json:"parameters"`
				} `json:"helm"`
			} `json:"source"`
		} `json:"spec"`
	}
	stored, err := yaml.YAMLToJSONStrict([]byte(text))
	must(t, err)
	must(t, json.Unmarshal(stored, &app))
	helm := app.Spec.Source.Helm
	if helm.ValuesObject != nil {
		file, err := yaml.JSONToYAML(helm.ValuesObject)
		must(t, err)
		return helmReadsFile(t, string(file))
	}
	var args []string
	for _, i := range rand.New(rand.NewPCG(uint64(len(text)), 0)).Perm(len(helm.Parameters)) {
		p := helm.Parameters[i]
		value := argoVariable.ReplaceAllStringFunc(p.Value, func(variable string) string {
			if variable == "$$" {
				return "$"
			}
			return ""
		})
		if isList := strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}"); !isList {
			for at := len(value) - 1; at >= 0; at-- {
				if value[at] == ',' && (at == 0 || value[at-1] != '\\') {
					value = value[:at] + `\` + value[at:]
				}
			}
		}
		args = append(args, map[bool]string{false: "--set", true: "--set-string"}[p.ForceString], p.Name+"="+value)
	}
	return helmReads(t, args)
}

var fluxVariable = regexp.MustCompile(`\$\$|\$\{[^}]*\}?`)

// flux returns the values of a HelmRelease that holds this text, after a
// Kustomization has built it, with or without postBuild.
func flux(t *testing.T, text string, postBuild bool) model.Values {
	t.Helper()
	head := "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata:\n  name: web\n"
	files := filesys.MakeFsInMemory()
	must(t, files.WriteFile("release.yaml", []byte(head+strings.TrimPrefix(text, "metadata:\n"))))
	must(t, files.WriteFile("kustomization.yaml", []byte("resources: [release.yaml]\n")))
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(files, ".")
	must(t, err)
	manifest, err := built.AsYaml()
	must(t, err)
	if postBuild && built.Resources()[0].GetAnnotations()["kustomize.toolkit.fluxcd.io/substitute"] != "disabled" {
		manifest = fluxVariable.ReplaceAllFunc(manifest, func(variable []byte) []byte {
			if string(variable) == "$$" {
				return []byte("$")
			}
			return nil
		})
	}
	var release struct{ Spec struct{ Values model.Values } }
	must(t, yaml.Unmarshal(manifest, &release))
	return release.Spec.Values
}

var (
	cmdVariable = regexp.MustCompile(`%[^%]*%?|![^!]*!?`)
	cmdToken    = regexp.MustCompile(`(?s)"[^"]*"?|\^.?|.`)
	argvToken   = regexp.MustCompile(`(?s)\\*"|.`)
)

// cmd returns the arguments that a Go program gets from a line in a batch file
// with delayed expansion on, which spoils more than the prompt does.
func cmd(t *testing.T, line string) []string {
	t.Helper()
	command := []string{"helm", "upgrade", "my-release", "my-repository/my-chart"}
	line = strings.Join(command, " ") + " " + strings.TrimSuffix(line, "\n")
	if len([]rune(line)) > 8191 || strings.ContainsAny(line, "\r\n\x00\x1a") {
		t.Fatalf("cmd cannot take this as one line: %.200q", line)
	}
	line = cmdToken.ReplaceAllStringFunc(cmdVariable.ReplaceAllString(line, ""), func(token string) string {
		if strings.Contains("&|<>()", token) {
			t.Fatalf("cmd acts on the %s in %.200q", token, line)
		}
		return strings.TrimPrefix(token, "^")
	})
	args, inQuotes := []string{""}, false
	for _, token := range argvToken.FindAllString(line, -1) {
		last := &args[len(args)-1]
		switch backslashes := len(token) - 1; {
		case !inQuotes && (token == " " || token == "\t"):
			args = append(args, "")
		case !strings.HasSuffix(token, `"`):
			*last += token
		case backslashes%2 == 1:
			*last += strings.Repeat(`\`, backslashes/2) + `"`
		default:
			*last += strings.Repeat(`\`, backslashes/2)
			inQuotes = !inQuotes
		}
	}
	if args[len(args)-1] == "" {
		args = args[:len(args)-1]
	}
	return args[len(command):]
}

// The models must spoil what the tools spoil, or passing them would show nothing.
func TestModelsSpoilNaiveSpellings(t *testing.T) {
	const parameters = "spec: {source: {helm: {parameters: [{name: a, value: 'x,$HOME$$'}, {name: b, value: '1'}]}}}"
	for want, got := range map[string]model.Values{
		`{a: "x,$", b: 1}`:         argoCD(t, parameters),
		`{a: x-$, b: "yes"}`:       flux(t, "spec:\n  values:\n    a: x${A}-$$\n    b: yes\n", true),
		`{a: "${A}"}`:              flux(t, "spec:\n  values:\n    a: ${A}\n", false),
		`{a: "x y", b: c, d: "^"}`: helmReads(t, cmd(t, `--set "a=x %A%y!B!" --set b=^"c^" --set "d=^"`)),
	} {
		if !model.Equal(got, parse(t, want)) {
			t.Errorf("got %v; want %s", got, want)
		}
	}
}

package export

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	ctyyaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"golang.org/x/text/unicode/norm"
	"sigs.k8s.io/yaml"

	"helm-tweak/model"
	"helm-tweak/model/internal/hcltext"
)

// writeTerraform uses the argument values, which versions 2 and 3 of the Helm
// provider spell alike and which, unlike set, carries every type.
func writeTerraform(values model.Values, o Options) (Output, error) {
	if p, found := findText(values, func(s string) bool { return !norm.NFC.IsNormalString(s) }); found {
		return Output{}, &Refusal{Key: p, Reason: "Terraform would change its characters to their composed Unicode form (NFC)"}
	}
	var b strings.Builder
	writeHCL(&b, values, o.layout, nil)
	return Output{Text: string(hclwrite.Format([]byte("values = [yamlencode(" + b.String() + ")]\n")))}, nil
}

// writeHCL leaves indentation to the formatter. beside is the comment, if any,
// for the line that opens a map or list.
func writeHCL(b *strings.Builder, v any, layout model.Layout, beside []string) {
	if s, ok := v.(string); ok {
		b.WriteString(hcltext.Quote(s))
		return
	}
	if model.IsLeaf(v) {
		b.WriteString(model.FormatJSON(v, ""))
		return
	}
	open, end, shut := "{", "", "}"
	if model.TypeOf(v) == model.TypeList {
		open, end, shut = "[", ",", "]"
	}
	endLine(b, open, beside)
	for _, s := range steps(v, layout) {
		inner := layout.At(model.Path{s})
		comments := inner.Comments()
		for _, line := range comments.Above {
			b.WriteString(line + "\n")
		}
		if !s.IsIndex() {
			b.WriteString(hcltext.Key(s.Key()) + " = ")
		}
		child, _ := model.Lookup(v, model.Path{s})
		writeHCL(b, child, inner, comments.Beside)
		if !model.IsLeaf(child) {
			comments.Beside = nil
		}
		endLine(b, end, comments.Beside)
		for _, line := range comments.Below {
			b.WriteString(line + "\n")
		}
	}
	b.WriteString(shut)
}

func endLine(b *strings.Builder, text string, comments []string) {
	b.WriteString(strings.Join(append([]string{text}, comments...), " ") + "\n")
}

// readTerraform evaluates the text with Terraform's own parser and yamlencode.
func readTerraform(text string, _ Options) (model.Values, error) {
	file, faults := hclsyntax.ParseConfig([]byte(text), "export.tf", hcl.InitialPos)
	if faults.HasErrors() {
		return nil, faults
	}
	arguments, faults := file.Body.JustAttributes()
	if faults.HasErrors() {
		return nil, faults
	}
	functions := map[string]function.Function{"yamlencode": ctyyaml.YAMLEncodeFunc}
	list, faults := arguments["values"].Expr.Value(&hcl.EvalContext{Functions: functions})
	if faults.HasErrors() {
		return nil, faults
	}
	values, err := readFile(list.Index(cty.Zero).AsString(), Options{}) // the provider is built on Helm 3
	if err == nil {
		_, err = yaml.Marshal(values) // the provider gives up if it cannot log them
	}
	return values, err
}

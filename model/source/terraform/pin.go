package terraform

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// pinOf returns the Pin of a release whose version is a variable that has been left
// at its default. That is then set in the call of its module, or in its root's -var-file.
func pinOf(i instance) func(version string) (string, []byte) {
	t, set := i.argument("version")
	if !set {
		return nil
	}
	for _, from := range slices.Backward(t.trace(nil).references) {
		steps, m := from.expr.(*hclsyntax.ScopeTraversalExpr).Traversal, from.scope.module
		if steps.RootName() != "var" || len(pathOf(steps)) != 1 {
			continue
		}
		name := pathOf(steps)[0].Key()
		if _, given := m.inputs[name]; given {
			return nil
		}
		view, file, at, indent := m.evaluation.view, m.evaluation.variables, -1, ""
		if m.call != nil {
			file, at, indent = m.call.file.name, m.call.CloseBraceRange.Start.Byte, "  "
		}
		return func(version string) (string, []byte) {
			data, err := view.Read(file)
			if err != nil || at > len(data) || strings.HasSuffix(file, ".json") {
				return "", nil
			}
			end, eol := at, "\n"
			if at < 0 {
				end = len(data)
			}
			if bytes.Contains(data, []byte("\r\n")) {
				eol = "\r\n"
			}
			line := fmt.Sprintf("%s%s = %q%s", indent, name, version, eol)
			if end > 0 && data[end-1] != '\n' {
				line = eol + line
			}
			return file, slices.Concat(data[:end], []byte(line), data[end:])
		}
	}
	return nil
}

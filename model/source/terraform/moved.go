package terraform

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"helm-tweak/model/source/internal/release"
)

// Terraform knows a resource by its address. Under another one it is destroyed
// and created anew, unless a moved block leads there.

// A move is a moved block, or with no destination a removed block that destroys nothing.
type move struct{ from, to string }

// movesAround returns those of the modules that hold an instance, with addresses from the root.
func movesAround(i instance) (moves []move) {
	for modules := []*module{i.scope.module.evaluation.top}; len(modules) > 0; modules = modules[1:] {
		m := modules[0]
		for _, f := range m.files {
			for _, b := range f.body.Blocks {
				switch from := addressIn(b, "from"); {
				case from == "":
				case b.Type == "moved" && addressIn(b, "to") != "":
					moves = append(moves, move{m.address + from, m.address + addressIn(b, "to")})
				case b.Type == "removed" && slices.ContainsFunc(b.Body.Blocks, forbidsDestroy):
					moves = append(moves, move{from: m.address + from})
				}
			}
		}
		for _, child := range m.children {
			if strings.HasPrefix(i.address(), child.address) {
				modules = append(modules, child)
			}
		}
	}
	return moves
}

func forbidsDestroy(b *hclsyntax.Block) bool {
	a, has := b.Body.Attributes["destroy"]
	if b.Type != "lifecycle" || !has {
		return false
	}
	v, _ := a.Expr.Value(nil) // it must be a constant
	return v.RawEquals(cty.False)
}

// addressIn spells an argument as instance.address does, or returns "".
func addressIn(b *hclsyntax.Block, name string) (address string) {
	a, has := b.Body.Attributes[name]
	if !has {
		return ""
	}
	steps, _ := hcl.AbsTraversalForExpr(a.Expr) // anything else has no steps
	for _, step := range steps {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			address = step.Name
		case hcl.TraverseAttr:
			address += "." + step.Name
		case hcl.TraverseIndex:
			key, _ := textOf(step.Key)
			address += "[" + key + "]"
		}
	}
	return address
}

// apply returns where a move takes an address. One that names no instance takes them all.
func (m move) apply(address string) (string, bool) {
	rest, ok := strings.CutPrefix(address, m.from)
	isWhole := !strings.HasSuffix(m.from, "]") && !strings.HasSuffix(m.to, "]")
	return m.to + rest, ok && (rest == "" || rest[0] == '.' || rest[0] == '[' && isWhole)
}

// follow reports whether what was at one address is kept, given what is now at another.
func follow(moves []move, was, now string) bool {
	seen := map[string]bool{was: true}
	for pending := []string{was}; len(pending) > 0 && len(seen) < release.MaxGenerated; pending = pending[1:] {
		// Terraform itself follows a resource that gains or loses a count.
		if strings.TrimSuffix(pending[0], "[0]") == strings.TrimSuffix(now, "[0]") {
			return true
		}
		for _, m := range moves {
			if next, ok := m.apply(pending[0]); ok && m.to == "" {
				return true
			} else if ok && !seen[next] {
				seen[next], pending = true, append(pending, next)
			}
		}
	}
	return false
}

// replaces is the Replaces of the release at an address.
func (a address) replaces(moves []move) func(*release.Release) string {
	return func(earlier *release.Release) string {
		parts := strings.Split(earlier.Decl.Variant, "\x00")
		if earlier.Tool != tool || parts[0] != a.dir || follow(moves, parts[2], a.path) { // another root has another state
			return ""
		}
		return fmt.Sprintf("%s has become %s, and no moved block says so: Terraform uninstalls the release and installs it anew, unless its state is moved by hand", parts[2], a.path)
	}
}

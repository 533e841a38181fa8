package terraform

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/release"
	"helm-tweak/model/source/tree"
)

// A folder is what the files of one module define.
type folder struct {
	dir string
	// blocks are by address, such as helm_release.web, var.region or data.a.b.
	blocks map[string]*block
	locals map[string]argument
	names  map[string]bool // as of a file
	files  []*file
}

// A block has the arguments of the override files in place of its own.
type block struct {
	*hclsyntax.Block
	file      *file
	address   string
	arguments map[string]argument
	// overriders are those of override files that have nested blocks, which are not modelled.
	overriders []*block
}

// An argument is a name with an expression.
type argument struct {
	*hclsyntax.Attribute
	file *file
}

func newBlock(b *hclsyntax.Block, f *file, address string) *block {
	made := &block{Block: b, file: f, address: address, arguments: map[string]argument{}}
	for name, a := range b.Body.Attributes {
		made.arguments[name] = argument{a, f}
	}
	return made
}

type filesKey struct{}

// filesByFolder returns the repository's files of Terraform, in the order that it reads them.
func filesByFolder(r *release.Repository) map[string][]string {
	return tree.Cached(r.Cache, filesKey{}, func() map[string][]string {
		files := map[string][]string{}
		for _, name := range slices.Concat(r.Tree.Listing().Files, r.Tree.HiddenFiles()) {
			if model.IsHCL(strings.TrimSuffix(name, ".json")) && !strings.HasPrefix(filepath.Base(name), ".") {
				files[filepath.Dir(name)] = append(files[filepath.Dir(name)], name)
			}
		}
		return files
	})
}

func isConfiguration(name string) bool {
	return model.IsHCL(name) && filepath.Ext(name) != ".tfvars"
}

func stem(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) }

func isOverride(name string) bool {
	return strings.HasSuffix("_"+stem(filepath.Base(name)), "_override")
}

func readFolder(v release.View, dir string) (*folder, error) {
	f, names := &folder{dir: dir, blocks: map[string]*block{}, locals: map[string]argument{}, names: map[string]bool{}}, filesByFolder(v.Repo)[dir]
	for _, overrides := range []bool{false, true} {
		for _, name := range names {
			// OpenTofu reads x.tofu in place of x.tf.
			if !isConfiguration(name) || isOverride(name) != overrides || filepath.Ext(name) == ".tf" && slices.Contains(names, stem(name)+".tofu") {
				continue
			}
			parsed, err := parse(v, name, configuration)
			if err == nil {
				err = f.add(parsed, overrides)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return f, nil
}

func (f *folder) add(from *file, overrides bool) error {
	twice := func(what string, at hcl.Range) error {
		return &model.SyntaxError{File: from.name, Line: at.Start.Line, Column: at.Start.Column, Message: what + " is defined twice, which Terraform refuses"}
	}
	maps.Copy(f.names, from.names)
	f.files = append(f.files, from)
	for _, b := range from.body.Blocks {
		address := strings.Join(b.Labels, ".")
		switch b.Type {
		case "locals":
			for name, a := range b.Body.Attributes {
				if _, known := f.locals[name]; known && !overrides {
					return twice("local."+name, a.NameRange)
				}
				f.locals[name] = argument{a, from}
			}
			continue
		case "variable":
			address = "var." + address
		case "module", "output", "data", "ephemeral":
			address = b.Type + "." + address
		case "resource":
		default:
			continue
		}
		made := newBlock(b, from, address)
		switch known := f.blocks[address]; {
		case known == nil:
			f.blocks[address] = made
		case !overrides:
			return twice(address, b.TypeRange)
		default:
			maps.Copy(known.arguments, made.arguments)
			if len(b.Body.Blocks) > 0 {
				known.overriders = append(known.overriders, made)
			}
		}
	}
	return nil
}

// called lists the blocks whose addresses begin with a word, sorted.
func (f *folder) called(kind string) (blocks []*block) {
	for address, b := range f.blocks {
		if strings.HasPrefix(address, kind+".") {
			blocks = append(blocks, b)
		}
	}
	slices.SortFunc(blocks, func(a, b *block) int { return strings.Compare(a.address, b.address) })
	return blocks
}

// sourceOf returns the source of a module call, and its folder if that is in the repository.
func sourceOf(t *tree.Tree, call *block) (source, dir string) {
	if a, ok := call.arguments["source"]; ok {
		v, _ := a.Expr.Value(nil) // one that is computed is not known
		source, _ = textOf(v)
	}
	if dir := t.Beside(call.file.name, source); (strings.HasPrefix(source, "./") || strings.HasPrefix(source, "../")) && !t.LeadsOut(dir) {
		return source, dir
	}
	return source, ""
}

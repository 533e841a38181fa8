package compat

import (
	"fmt"
	"go/types"
	"iter"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// A speller writes types as a caller can name them, so that a type which moved
// and left an alias behind reads as before.
type speller map[types.Type]string

func (s speller) spell(t types.Type) string {
	t = types.Unalias(t)
	if name, ok := s[t]; ok {
		return name
	}
	switch t := t.(type) {
	case *types.Pointer:
		return "*" + s.spell(t.Elem())
	case *types.Slice:
		return "[]" + s.spell(t.Elem())
	case *types.Map:
		return "map[" + s.spell(t.Key()) + "]" + s.spell(t.Elem())
	case *types.Signature:
		params := s.list(t.Params().Variables())
		if t.Variadic() {
			params += "..."
		}
		return strings.TrimSuffix("func("+params+") ("+s.list(t.Results().Variables())+")", " ()")
	case *types.Named:
		var args []string
		for arg := range t.TypeArgs().Types() {
			args = append(args, s.spell(arg))
		}
		if args != nil {
			return qualified(t.Obj()) + "[" + strings.Join(args, ", ") + "]"
		}
	case *types.Interface:
		if t.Empty() {
			return "any"
		}
	}
	return t.String()
}

func (s speller) list(variables iter.Seq[*types.Var]) string {
	var spelt []string
	for v := range variables {
		spelt = append(spelt, s.spell(v.Type()))
	}
	return strings.Join(spelt, ", ")
}

func qualified(o types.Object) string {
	return strings.TrimPrefix(o.Pkg().Path(), "helm-tweak/") + "." + o.Name()
}

// promises lists what a caller may rely on of one exported name.
func (s speller) promises(o types.Object) []string {
	switch o := o.(type) {
	case *types.Const:
		return []string{fmt.Sprint("const ", qualified(o), " ", s.spell(o.Type()), " = ", o.Val().ExactString())}
	case *types.TypeName:
		return s.promisesOfType(qualified(o), o.Type())
	}
	return []string{qualified(o) + " " + s.spell(o.Type())}
}

func (s speller) promisesOfType(name string, t types.Type) []string {
	var lines []string
	switch inside := t.Underlying().(type) {
	case *types.Struct:
		lines = append(lines, "type "+name+" struct")
		for f := range inside.Fields() {
			if f.Exported() {
				lines = append(lines, "type "+name+" field "+f.Name()+" "+s.spell(f.Type()))
			}
		}
	case *types.Interface: // one more method would break those who implement it
		lines = append(lines, fmt.Sprint("type ", name, " interface of ", inside.NumMethods()))
	default:
		lines = append(lines, "type "+name+" "+s.spell(inside))
	}
	if types.Comparable(t) {
		lines = append(lines, "type "+name+" is comparable")
	}
	for kind, receiver := range map[string]types.Type{"method": t, "pointer method": types.NewPointer(t)} {
		for m := range types.NewMethodSet(receiver).Methods() {
			if m.Obj().Exported() {
				lines = append(lines, "type "+name+" "+kind+" "+m.Obj().Name()+" "+s.spell(m.Type()))
			}
		}
	}
	return lines
}

func TestExportedGoNames(t *testing.T) {
	loaded, err := packages.Load(&packages.Config{Dir: *source, Mode: packages.NeedName | packages.NeedTypes}, "./...")
	must(t, err)
	var exported []types.Object
	s := speller{}
	for _, p := range loaded {
		if strings.Contains(p.PkgPath+"/", "/internal/") {
			continue
		}
		for _, name := range p.Types.Scope().Names() {
			if o := p.Types.Scope().Lookup(name); o.Exported() {
				exported = append(exported, o)
			}
		}
	}
	// Of two public names for one type, the alias is the older.
	for _, o := range exported {
		named, isNamed := types.Unalias(o.Type()).(*types.Named)
		if _, isType := o.(*types.TypeName); isType && isNamed && (s[named] == "" || named.Obj() != o) {
			s[named] = qualified(o)
		}
	}
	var lines []string
	for _, o := range exported {
		lines = append(lines, s.promises(o)...)
	}
	stillOffers(t, "go.txt", lines)
}

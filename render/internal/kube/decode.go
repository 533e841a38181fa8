package kube

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"

	"helm-tweak/render/internal/spelling"
)

var (
	quantityType    = reflect.TypeFor[resource.Quantity]()
	intOrStringType = reflect.TypeFor[intstr.IntOrString]()
	unmarshalerType = reflect.TypeFor[json.Unmarshaler]()
)

// A layout is what decoding needs to know of a Go type.
type layout struct {
	custom   bool                           // it decodes itself
	enum     []string                       // for a string type
	fields   map[string]reflect.StructField // by JSON name, inlined structs included
	required []string                       // JSON names
}

var layouts sync.Map // reflect.Type to *layout

func typeName(t reflect.Type) string {
	return strings.TrimPrefix(t.PkgPath(), "k8s.io/api/") + "." + t.Name()
}

func layoutOf(t reflect.Type) *layout {
	if l, ok := layouts.Load(t); ok {
		return l.(*layout)
	}
	l := &layout{custom: reflect.PointerTo(t).Implements(unmarshalerType), enum: enumValues(typeName(t))}
	if t.Kind() == reflect.Struct && !l.custom {
		l.fields = map[string]reflect.StructField{}
		for field := range t.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if name == "" && field.Anonymous {
				for name, inner := range layoutOf(field.Type).fields {
					inner.Index = slices.Concat(field.Index, inner.Index)
					l.fields[name] = inner
				}
			} else if name != "" && name != "-" {
				l.fields[name] = field
			}
			if slices.Contains(requiredFields(typeName(t)), field.Name) {
				l.required = append(l.required, name)
			}
		}
	}
	layouts.Store(t, l)
	return l
}

// decode fills target from value as the server's strict decoder would, but
// reports every bad field and carries on. With tagged set it also applies the
// generated tables, which the server does not do for status.
func decode(p *place, value any, target reflect.Value, tagged bool) {
	optional := target.Kind() == reflect.Pointer
	if value == nil {
		return
	}
	if optional {
		target.Set(reflect.New(target.Type().Elem()))
		target = target.Elem()
	}
	t := target.Type()
	l := layoutOf(t)
	switch {
	case t == quantityType:
		target.Set(reflect.ValueOf(decodeQuantity(p, value)))
	case t == intOrStringType:
		decodeIntOrString(p, value, target.Addr().Interface().(*intstr.IntOrString))
	case l.custom:
		data, _ := json.Marshal(value)
		if json.Unmarshal(data, target.Addr().Interface()) != nil {
			p.report(Problem{Rule: RuleType, Fault: WrongType, Message: fmt.Sprintf("%s must be a Kubernetes %s, not %s", p.name(), t.Name(), Describe(value))})
		}
	case t.Kind() == reflect.Struct:
		decodeStruct(p, value, target, l, tagged)
	case t.Kind() == reflect.Map:
		decodeMap(p, value, target, tagged)
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		target.SetBytes(decodeBytes(p, value))
	case t == versionsType:
		decodeVersions(p, value, target, tagged)
	case t.Kind() == reflect.Slice:
		decodeList(p, value, target, tagged)
	default:
		// An empty string that is not behind a pointer asks for the default, as
		// does a StorageClass's reclaimPolicy.
		decoded := decodeScalar(p, value, target)
		if decoded && tagged && l.enum != nil && (value != "" || optional && p.step.Key() != "reclaimPolicy" || p.step.IsIndex()) {
			oneOf(p, target.String(), l.enum...)
		}
	}
}

func (p *place) wrongType(value any, want Shape) {
	p.report(Problem{
		Rule: RuleType, Fault: WrongType, Want: want,
		Message: fmt.Sprintf("%s must be %s, not %s", p.name(), want, Describe(value)),
	})
}

func decodeScalar(p *place, value any, target reflect.Value) bool {
	switch target.Kind() {
	case reflect.String:
		text, ok := value.(string)
		if !ok {
			p.wrongType(value, String)
			text = Show(value) // keeps selectors and mounts matching
		}
		target.SetString(text)
		return ok
	case reflect.Bool:
		flag, ok := value.(bool)
		if !ok {
			p.wrongType(value, Boolean)
		}
		target.SetBool(flag)
		return ok
	case reflect.Float64:
		if _, whole := value.(int64); !whole && reflect.TypeOf(value).Kind() != reflect.Float64 {
			p.wrongType(value, Number)
			return false
		}
		target.Set(reflect.ValueOf(value).Convert(target.Type()))
		return true
	}
	number, whole := value.(int64)
	float, isFloat := value.(float64)
	switch {
	case whole && !target.OverflowInt(number):
		target.SetInt(number)
		return true
	case whole && p.v.serverSide && p.v.Apply.OnlyUnder == 0:
		target.SetInt(number)
		p.report(Problem{Warning: true, Message: fmt.Sprintf("%s must fit in %d bits, so server-side apply takes %d for %d", p.name(), target.Type().Bits(), number, target.Int())})
		return true
	case whole, isFloat && math.Abs(float) >= math.MaxInt64:
		p.invalid("must fit in %d bits, and %s does not", target.Type().Bits(), Show(value))
		p.lose()
	default:
		p.wrongType(value, Integer)
	}
	return false
}

func decodeIntOrString(p *place, value any, target *intstr.IntOrString) {
	switch v := value.(type) {
	case string:
		*target = intstr.FromString(v)
	case int64, float64:
		decodeScalar(p, v, reflect.ValueOf(&target.IntVal).Elem())
	default:
		p.wrongType(v, Integer+" or "+String)
	}
}

// decodeBytes never shows the value, which is usually a secret.
func decodeBytes(p *place, value any) (data []byte) {
	text, ok := value.(string)
	if !ok {
		if encoded, _ := json.Marshal(value); json.Unmarshal(encoded, &data) != nil {
			p.report(Problem{Rule: RuleType, Fault: WrongType, Want: String, Message: p.name() + " must be a string of base64"})
		}
		return data
	}
	data, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		p.report(Problem{Message: p.name() + " must be encoded as base64", Use: []any{base64.StdEncoding.EncodeToString([]byte(text))}})
		p.lose()
	}
	return data
}

func decodeList(p *place, value any, target reflect.Value, tagged bool) {
	list, ok := value.([]any)
	if !ok {
		p.wrongType(value, List)
		return
	}
	target.Set(reflect.MakeSlice(target.Type(), len(list), len(list)))
	for i, item := range list {
		if item == nil { // the server keeps a null item, as an empty one
			switch target.Type().Elem().Kind() {
			case reflect.Struct:
				item = map[string]any{}
			case reflect.String:
				item = ""
			}
		}
		decode(p.item(i), item, target.Index(i), tagged)
	}
}

func decodeMap(p *place, value any, target reflect.Value, tagged bool) {
	entries, ok := value.(map[string]any)
	if !ok {
		p.wrongType(value, Map)
		return
	}
	t := target.Type()
	target.Set(reflect.MakeMapWithSize(t, len(entries)))
	for _, key := range sortedKeys(entries) {
		entry := reflect.New(t.Elem()).Elem()
		decode(p.at(key), entries[key], entry, tagged)
		target.SetMapIndex(reflect.ValueOf(key).Convert(t.Key()), entry)
	}
}

func decodeStruct(p *place, value any, target reflect.Value, l *layout, tagged bool) {
	entries, ok := value.(map[string]any)
	if !ok {
		p.wrongType(value, Map)
		return
	}
	for _, key := range sortedKeys(entries) {
		if field, ok := l.fields[key]; ok {
			decode(p.at(key), entries[key], target.FieldByIndex(field.Index), tagged && key != "status")
			if p.v.serverSide && field.Type.Kind() == reflect.Slice {
				if keys := itemKeys(target.Type(), field); keys != nil {
					p.v.applied = append(p.v.applied, func() { checkApplied(p.at(key), entries[key], keys) })
				}
			}
		} else {
			reportUnknownField(p, key, entries, target.Type())
		}
	}
	for _, name := range l.required {
		list, isList := entries[name].([]any)
		p.at(name).require(!tagged || entries[name] != nil && entries[name] != "" && (!isList || len(list) > 0))
	}
}

// reportUnknownField reports a key that the struct lacks, with the field that was
// probably meant: one spelt nearly the same, or the same one a level down.
func reportUnknownField(p *place, key string, entries map[string]any, t reflect.Type) {
	fields := layoutOf(t).fields
	problem := Problem{Fault: Unknown, Message: fmt.Sprintf("%s has no field %s", t.Name(), Show(key))}
	var meant *place
	free := slices.DeleteFunc(sortedKeys(fields), func(name string) bool {
		_, merges := entries[name].(map[string]any) // a map can take in another
		return entries[name] != nil && !merges
	})
	if near, ok := spelling.Closest(key, free); ok {
		meant, problem.Sure = p.at(near), spelling.Same(key, near)
		problem.Message += "; did you mean " + near + "?"
	} else if inner := structsWithField(fields, key); len(inner) == 1 {
		meant = p.at(inner[0], key)
		problem.Message += "; it belongs under " + inner[0]
	} else if home := otherLevel(t, key); home != "" {
		problem.Message += "; it belongs " + home
	}
	if meant != nil {
		problem.Belongs = meant.path()
	}
	if entries[key] == nil {
		p.gradeUnknownNull(&problem)
	}
	p.at(key).report(problem)
	if meant != nil && entries[meant.step.Key()] == nil {
		meant.lose()
	}
}

func structsWithField(fields map[string]reflect.StructField, key string) (names []string) {
	for name, field := range fields {
		t := field.Type
		if t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		if _, ok := layoutOf(t).fields[key]; ok {
			names = append(names, name)
		}
	}
	return names
}

func sortedKeys[K ~string, V any](m map[K]V) []K { return slices.Sorted(maps.Keys(m)) }

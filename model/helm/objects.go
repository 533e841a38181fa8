package helm

import (
	"bytes"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v4/pkg/chart/common"
)

// These recognise the objects that either SDK hands to templates.

// AsMap returns the entries of a plain map, or of one that Typed has made.
func AsMap(v any) (map[string]any, bool) {
	switch m := v.(type) {
	case map[string]any:
		return m, true
	case chartutil.Values:
		return m, true
	case common.Values:
		return m, true
	}
	return nil, false
}

// IsCapabilities reports whether v is a Capabilities.Object.
func IsCapabilities(v any) bool {
	switch v.(type) {
	case *chartutil.Capabilities, *common.Capabilities:
		return true
	}
	return false
}

var metadataType = reflect.TypeFor[chart.Metadata]()

// IsConstant reports whether v is .Files, or .Chart as the struct that it is in
// Helm 3. Neither type is exported, and no template can change either.
func IsConstant(v any) bool {
	t := reflect.TypeOf(v)
	if t.Kind() == reflect.Struct {
		return t.NumField() > 0 && t.Field(0).Type == metadataType
	}
	return t.Name() == "files" && strings.HasPrefix(t.PkgPath(), "helm.sh/helm/")
}

// Offering returns a version that has a template function of its own by this name.
func Offering(function string) (Version, bool) {
	for _, v := range Versions {
		if slices.Contains(For(v).Encoders(), function) {
			return v, true
		}
	}
	return 0, false
}

// TakenAlike reports whether one chart, its subcharts and its nulls aside, is
// free of all that is known to make just one version refuse it.
func TakenAlike(c *chart.Chart) bool {
	if v := c.Metadata.APIVersion; v != chart.APIVersionV1 && v != chart.APIVersionV2 {
		return false
	}
	return !slices.ContainsFunc(c.Raw, func(f *chart.File) bool { return f.Name == "values.yaml" && !ReadAlike(f.Data) }) &&
		!slices.ContainsFunc(c.Templates, func(f *chart.File) bool {
			return bytes.Contains(f.Data, []byte("mustToYaml")) || bytes.Contains(f.Data, []byte("mustToToml")) || needsChartMap(f.Data)
		})
}

// needsChartMap reports whether a template takes .Chart for a map: it gives it
// to a function for maps, or asks for a field that the struct lacks.
func needsChartMap(template []byte) bool {
	for {
		before, after, found := bytes.Cut(template, []byte(".Chart"))
		if !found {
			return false
		}
		template = after
		if rest, hasField := bytes.CutPrefix(after, []byte(".")); hasField {
			name := string(rest[:len(rest)-len(bytes.TrimLeftFunc(rest, unicode.IsLetter))])
			if _, known := metadataType.FieldByName(name); !known && name != "IsRoot" {
				return true
			}
		} else if before = bytes.TrimRight(before, " $"); slices.ContainsFunc(mapFunctions, func(f string) bool { return bytes.HasSuffix(before, []byte(f)) }) {
			return true
		}
	}
}

var mapFunctions = []string{"index", "get", "hasKey", "keys", "values", "pick", "omit", "merge", "len", "range"}

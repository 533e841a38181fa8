package helm

import (
	"reflect"
	"slices"
	"strings"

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

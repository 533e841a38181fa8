package export

import (
	"fmt"
	"unicode/utf8"

	"helm-tweak/model"
)

func writeYAML(values model.Values, o Options) (string, error) {
	return verifiedFile(model.FormatYAML(values), values, o)
}

func writeJSON(values model.Values, o Options) (string, error) {
	return verifiedFile(model.FormatJSON(values, "  ")+"\n", values, o)
}

func verifiedFile(text string, values model.Values, o Options) (string, error) {
	if err := fitsFile(values, o); err != nil {
		return "", err
	}
	doc, err := model.ParseDocument("the export", []byte(text))
	if err != nil {
		return "", err
	}
	return text, verify(doc.Values(), values, Set)
}

// fitsFile refuses what no values file can say: bytes that are not text, and
// an integer from --set that matters as an integer, since files hold floats.
func fitsFile(values model.Values, o Options) error {
	const exactFloats = 1 << 53
	floats := values
	var integers []model.Path
	for p, v := range model.Walk(values) {
		if s, ok := v.(string); ok && !utf8.ValidString(s) {
			return &Refusal{Key: p, Reason: "it is not UTF-8 text; keep passing it with --set-file"}
		}
		if n, ok := v.(int64); ok {
			if n > exactFloats || n < -exactFloats {
				return &Refusal{Key: p, Reason: "Helm reads a file's numbers as floats, which lose its last digits", Instead: Set}
			}
			floats, integers = model.With(floats, p, float64(n)), append(integers, p)
		}
	}
	if len(integers) == 0 || o.SameManifests == nil || o.SameManifests(floats) {
		return nil
	}
	culprit := integers[0]
	for _, p := range integers {
		if v, _ := model.Lookup(floats, p); !o.SameManifests(model.With(values, p, v)) {
			culprit = p
			break
		}
	}
	v, _ := model.Lookup(floats, culprit)
	reason := fmt.Sprintf("from a file the chart gets the float %v and renders something else (--set-string avoids that)", v)
	return &Refusal{Key: culprit, Reason: reason, Instead: Set}
}

package trial

import "helm-tweak/model"

// Word is a text that nearly every field takes, and that no chart prints by itself.
const Word = "x1"

// Another returns a value of the same type that a template would tell apart,
// and that most fields take.
func Another(value any) any {
	switch v := value.(type) {
	case bool:
		return !v
	case float64, int64:
		if model.Equal(v, 7.0) {
			return 8.0
		}
		return 7.0
	case []any:
		return []any{Word}
	case model.Values:
		return model.Values{Word: Word}
	}
	if value == Word {
		return "x2"
	}
	return Word
}

package model

import (
	"regexp"
	"slices"
)

// byName is the one table of what the name of a values key is taken to say. A
// name counts only where there is no other evidence: in a file that is edited
// without its chart, or for a key that reaches no rendered field.
var byName = struct {
	// labels: Kubernetes names its maps of strings with dotted keys so, and charts follow.
	labels *regexp.Regexp
	// selectorFields: the structure of a label selector, which holds labels and is none.
	selectorFields []string
	// env: a list of a container's variables, whose values are strings.
	env *regexp.Regexp
	// fileSuffix: a key that ends so names a file, and its dot is no step.
	fileSuffix *regexp.Regexp
}{
	labels:         regexp.MustCompile(`(?i)(annotations|labels|selectors?)$`),
	selectorFields: []string{"matchLabels", "matchExpressions", "matchNames"},
	env:            regexp.MustCompile(`(?i:^env)|Env`),
	fileSuffix:     regexp.MustCompile(`^(ya?ml|json|toml|ini|conf|cfg|cnf|properties|xml|txt|sh|py|js|lua|sql|crt|pem|tpl|tmpl|html|csv)$`),
}

func isLabelsName(name string) bool { return byName.labels.MatchString(name) }

func isSelectorField(name string) bool { return slices.Contains(byName.selectorFields, name) }

// HoldsLabels reports whether the map at p is, by its name, one of
// annotations, labels or a selector: its keys may have dots and its values
// are strings.
func HoldsLabels(p Path) bool { return isLabelsName(p.Last().key) }

// NamesString reports whether the value at p must, by the names on the way to
// it, be a string: that of a label, an annotation or a variable.
func NamesString(p Path) bool {
	if p.Last().IsIndex() {
		return false
	}
	isVariable := len(p) >= 3 && p.Last().key == "value" && p.Parent().Last().IsIndex() && byName.env.MatchString(p[len(p)-3].key)
	return isVariable || HoldsLabels(p.Parent()) && !isSelectorField(p.Last().key)
}

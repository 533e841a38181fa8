package kube

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"helm-tweak/model"
	"helm-tweak/render/internal/spelling"
)

// longestQuantity bounds the exponent and digits that are parsed. Kubernetes'
// parser takes minutes on text such as 1e999999999.
const longestQuantity = 100

var (
	numberAndUnit = spelling.Pattern(`^(\d+(?:[.,]\d+)?|\.\d+)\s*([A-Za-z]*)$`)
	hugeExponent  = spelling.Pattern(`[eE][-+]?0*[1-9]\d{3,}$`)
)

func decodeQuantity(p *place, value any) resource.Quantity {
	var text string
	switch v := value.(type) {
	case string:
		text = strings.TrimSpace(v)
	case int64, float64:
		text = Show(v)
	default:
		p.wrongType(value, "a quantity such as 500m or 1Gi")
		return resource.Quantity{}
	}
	if len(text) > longestQuantity || hugeExponent().MatchString(text) {
		if strings.Trim(text, "0123456789+-.eE") == "" {
			p.report(Problem{Rule: RuleQuantity, Warning: true, Message: Show(text) + " is far outside the range of a Kubernetes quantity"})
			p.lose()
			return resource.Quantity{}
		}
	}
	quantity, err := resource.ParseQuantity(text)
	if err != nil {
		problem := Problem{Rule: RuleQuantity, Message: plain(text) + " is not a Kubernetes quantity; use "}
		units := meantQuantities(text, p.step.Key() == "cpu")
		for _, unit := range units {
			problem.Use = append(problem.Use, unit)
		}
		problem.Sure = len(units) == 1
		switch {
		case units != nil:
			problem.Message += Either(units)
		case p.step.Key() == "cpu":
			problem.Message += "a number of cores, such as 2 or 500m"
		default:
			problem.Message += "a number with a unit, such as 512Mi or 2G"
		}
		p.report(problem)
		p.lose()
	}
	return quantity
}

// plain is Show without the quotes where the text is one word.
func plain(text string) string {
	if shown := Show(text); text == "" || shown != `"`+text+`"` || strings.Contains(text, " ") {
		return shown
	}
	return text
}

// meantQuantities returns the valid readings of a misspelt quantity.
func meantQuantities(text string, cpu bool) []string {
	match := numberAndUnit().FindStringSubmatch(text)
	if match == nil {
		return nil
	}
	number, unit := match[1], strings.ToLower(match[2])
	if whole, fraction, comma := strings.Cut(number, ","); comma {
		if len(fraction) == 3 {
			return nil // a thousands separator, or a decimal comma
		}
		number = whole + "." + fraction
	}
	switch unit {
	case "", "b", "bytes", "core", "cores", "cpu", "cpus", "vcpu", "vcpus":
		return []string{number}
	case "m", "mi", "mc", "ms", "mcpu", "milli", "millicores":
		if cpu {
			return []string{number + "m"}
		}
	}
	size := strings.ToUpper(unit[:1])
	if cpu || !strings.Contains("KMGTPE", size) {
		return nil
	}
	switch unit[1:] {
	case "i", "ib":
		return []string{number + size + "i"}
	case "", "b", "o", "ig", "eg":
		return []string{number + size + "i", number + strings.Replace(size, "K", "k", 1)}
	}
	return nil
}

// checkAmount checks one entry of a resource list for a sign or unit that cannot be meant.
func checkAmount(p *place, name corev1.ResourceName, quantity resource.Quantity) {
	if quantity.Sign() < 0 {
		p.report(Problem{Rule: RuleQuantity, Message: fmt.Sprintf("%s cannot be negative, and %s is", p.owned(), &quantity)})
		return
	}
	text := p.text()
	number := strings.TrimRight(text, "numkKMGTPEi")
	unit := text[len(number):]
	bytes := name == corev1.ResourceMemory || strings.HasSuffix(string(name), "storage")
	problem := Problem{Rule: RuleQuantity, Warning: true}
	switch {
	case number == "" && unit != "":
		problem.Message = fmt.Sprintf("%s has no number, so it is read as zero", text)
	case quantity.IsZero():
		return
	case bytes && unit == "m" && quantity.CmpInt64(1<<20) < 0:
		problem.Message = fmt.Sprintf(`%s is %s thousandths of a byte; use %sMi`, text, number, number)
		problem.Use = []any{number + "Mi", number + "M"}
	case bytes && unit == "" && quantity.CmpInt64(1<<17) < 0:
		problem.Message = fmt.Sprintf("%s has no unit, so it is %s bytes; use %sMi or %sGi", text, text, number, number)
		problem.Use = []any{number + "Mi", number + "Gi"}
		if quantity.CmpInt64(64) < 0 || name != corev1.ResourceMemory {
			problem.Use = []any{number + "Gi", number + "Mi"}
		}
	case name == corev1.ResourceCPU && unit != "" && quantity.CmpInt64(1000) >= 0:
		problem.Message = fmt.Sprintf("%s is %d cores; use %sm", text, quantity.Value(), number)
		problem.Use = []any{number + "m"}
	case name == corev1.ResourceCPU && quantity.CmpInt64(500) >= 0 && unit == "":
		problem.Message = fmt.Sprintf("%s has no unit, so it is %s cores; use %sm", text, text, number)
		problem.Use = []any{number + "m"}
	default:
		return
	}
	p.report(problem)
}

// checkResources checks a container's or pod's requests and limits.
func checkResources(p *place, r corev1.ResourceRequirements) {
	var hugePages *place
	cpuOrMemory := false
	check := func(section string, list corev1.ResourceList) {
		for _, name := range sortedKeys(list) {
			entry, quantity := p.at(section, string(name)), list[name]
			checkResourceName(entry, name, BadKey)
			checkAmount(entry, name, quantity)
			if extended(name) && quantity.MilliValue()%1000 != 0 {
				entry.report(Problem{Rule: RuleQuantity, Message: fmt.Sprintf("%s comes in whole units, not %s", name, entry.text())})
			}
			cpuOrMemory = cpuOrMemory || name == corev1.ResourceCPU || name == corev1.ResourceMemory
			if size, ok := strings.CutPrefix(string(name), corev1.ResourceHugePagesPrefix); ok {
				hugePages = entry
				if page, err := resource.ParseQuantity(size); err != nil || page.Value() <= 0 || quantity.Value()%page.Value() != 0 {
					entry.report(Problem{Rule: RuleQuantity, Message: fmt.Sprintf("%s must be a whole number of pages, not %s", name, entry.text())})
				}
			}
		}
	}
	check("limits", r.Limits)
	check("requests", r.Requests)
	if hugePages != nil && !cpuOrMemory {
		hugePages.forbid("without cpu or memory")
	}
	for _, name := range sortedKeys(r.Requests) {
		requestAt, limitAt := p.at("requests", string(name)), p.at("limits", string(name))
		request := r.Requests[name]
		limit, limited := r.Limits[name]
		request.RoundUp(resource.Milli)
		limit.RoundUp(resource.Milli)
		exact := extended(name) || strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix)
		switch {
		case limit.Sign() < 0:
		case exact && (!limited || request.Cmp(limit) != 0):
			requestAt.report(Problem{Rule: RuleQuantity, Fault: Conflict, Message: fmt.Sprintf("a request for %s needs a limit of the same size", name)}, limitAt)
		case limited && request.Cmp(limit) > 0:
			// A slip of unit on either side is the cause, and is now refused.
			if !requestAt.promoteToError() && !limitAt.promoteToError() {
				requestAt.report(Problem{
					Rule: RuleQuantity, Fault: Conflict,
					Message: fmt.Sprintf("the %s request %s is above its limit of %s", name, requestAt.text(), limitAt.text()),
				}, limitAt)
			}
		}
	}
}

func checkQuota(p *place, hard corev1.ResourceList) {
	counted := strings.Fields("pods services services.nodeports services.loadbalancers replicationcontrollers resourcequotas secrets configmaps persistentvolumeclaims requests.storage")
	for _, name := range sortedKeys(hard) {
		at := p.at(string(name))
		if bare := strings.TrimPrefix(strings.TrimPrefix(string(name), "requests."), "limits."); !slices.Contains(counted, string(name)) {
			checkResourceName(at, corev1.ResourceName(bare), BadKey)
		}
		checkAmount(at, name, hard[name])
	}
}

func extended(name corev1.ResourceName) bool {
	return strings.Contains(string(name), "/") && !strings.Contains(string(name), corev1.ResourceDefaultNamespacePrefix)
}

func checkResourceName(p *place, name corev1.ResourceName, fault Fault) {
	standard := []string{"cpu", "memory", "ephemeral-storage"}
	reason := qualifiedFault(string(name))
	if reason == "" && !strings.Contains(string(name), "/") && !strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix) && !slices.Contains(standard, string(name)) {
		reason = "use cpu, memory, ephemeral-storage or a name with a domain"
	}
	if reason == "" {
		return
	}
	problem := Problem{Fault: fault, Message: fmt.Sprintf("%s is not the name of a resource: %s", Show(string(name)), reason)}
	if near, ok := spelling.Closest(string(name), standard); ok {
		problem.Use, problem.Sure = []any{near}, spelling.Same(near, string(name))
	}
	p.report(problem)
}

// text returns the scalar at p as it was rendered.
func (p *place) text() string {
	value, _ := model.Lookup(p.v.object.Tree, p.path())
	switch v := value.(type) {
	case string:
		return strings.TrimSpace(v)
	case nil:
		return "0"
	}
	return Show(value)
}

// promoteToError turns a warning at p into an error, and reports whether there was one.
func (p *place) promoteToError() bool {
	problems := p.v.object.Problems
	i := slices.IndexFunc(problems, func(problem Problem) bool { return problem.Warning && problem.Field.Equal(p.path()) })
	if i >= 0 {
		problems[i].Warning = false
		problems[i].Message = strings.Replace(problems[i].Message, ";", ", which puts the request above the limit;", 1)
	}
	return i >= 0
}

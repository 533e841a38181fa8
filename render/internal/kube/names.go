package kube

import (
	"fmt"
	"net"
	"path"
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	netutils "k8s.io/utils/net"
)

// A syntax is a kind of name. Kubernetes' own validator decides whether a name
// is valid; the other fields only serve to say why it is not.
type syntax struct {
	valid   func(string) []string
	limit   int
	symbols string // allowed besides letters and digits; "" if nearly all are
	upper   bool
	other   string // the reason when none of the common ones applies
}

const alphanumericEnds = "it must begin and end with a letter or digit"

var (
	dnsLabel     = syntax{content.IsDNS1123Label, 63, "-", false, alphanumericEnds}
	dnsSubdomain = syntax{content.IsDNS1123Subdomain, 253, "-.", false, "each part between dots must begin and end with a letter or digit"}
	serviceName  = syntax{validation.IsDNS1035Label, 63, "-", false, "it must begin with a letter and end with a letter or digit"}
	portName     = syntax{validation.IsValidPortName, 15, "-", false, `it needs a letter, and no "-" at an end or twice in a row`}
	labelValue   = syntax{content.IsLabelValue, 63, "-_.", true, alphanumericEnds}
	dataKey      = syntax{validation.IsConfigMapKey, 253, "-_.", true, `it cannot be "." or begin with ".."`}
	pathSegment  = syntax{valid: content.IsPathSegmentName, other: `it cannot hold "/" or "%", or be "." or ".."`}
	headerName   = syntax{valid: validation.IsHTTPHeaderName, symbols: "-", upper: true}
	strictEnv    = syntax{valid: validation.IsEnvVarName, symbols: "-_.", upper: true, other: "it cannot begin with a digit"}
	relaxedEnv   = syntax{valid: validation.IsRelaxedEnvVarName, other: `it may hold only printable ASCII characters other than "="`}
)

// fault returns why the name is not valid, or "".
func (s syntax) fault(name string) string {
	if len(s.valid(name)) == 0 {
		return ""
	}
	if name == "" {
		return "it is empty"
	}
	for _, r := range name {
		switch {
		case s.symbols == "", r >= 'a' && r <= 'z', r >= '0' && r <= '9', strings.ContainsRune(s.symbols, r):
		case r < 'A' || r > 'Z':
			return fmt.Sprintf("it cannot hold %q", r)
		case !s.upper:
			return "it cannot hold capital letters"
		}
	}
	if s.limit > 0 && len(name) > s.limit {
		return fmt.Sprintf("it has %d characters and the limit is %d", len(name), s.limit)
	}
	return s.other
}

// repairs returns the nearest valid name, if there is an obvious one.
func (s syntax) repairs(name string) []any {
	repaired := strings.Trim(strings.Map(func(r rune) rune {
		switch {
		case r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)):
			if !s.upper {
				return unicode.ToLower(r)
			}
		case !strings.ContainsRune(s.symbols, r):
			return '-'
		}
		return r
	}, name), "-_.")
	if s.symbols == "" || repaired == "" || len(s.valid(repaired)) > 0 {
		return nil
	}
	return []any{repaired}
}

// named checks a name under the given rule. What says what it is the name of.
func (p *place) named(rule string, s syntax, what, name string) bool {
	reason := s.fault(name)
	if reason != "" {
		p.report(Problem{Rule: rule, Use: s.repairs(name), Message: fmt.Sprintf("%s is not a valid %s: %s", Show(name), what, reason)})
	}
	return reason == ""
}

func (p *place) optionalName(s syntax, what, name string) {
	if name != "" {
		p.named(RuleName, s, what, name)
	}
}

func (p *place) requiredName(s syntax, what, name string) bool {
	p.require(name != "")
	return name != "" && p.named(RuleName, s, what, name)
}

// qualifiedFault returns why the key is not of the form prefix/name, or "".
func qualifiedFault(key string) string {
	if len(content.IsLabelKey(key)) == 0 {
		return ""
	}
	prefix, name, prefixed := strings.Cut(key, "/")
	switch {
	case strings.ContainsAny(key, `"'`):
		return "the quotes are part of it"
	case strings.Contains(key, `\`):
		return "the backslash is part of it"
	case !prefixed:
		name = key
	case strings.Contains(name, "/"):
		return `it may hold only one "/"`
	case dnsSubdomain.fault(prefix) != "":
		return `before the "/", ` + dnsSubdomain.fault(prefix)
	}
	if name == "" {
		return "its name is empty"
	}
	return labelValue.fault(name)
}

func (p *place) qualified(rule, what, name string) {
	if reason := qualifiedFault(name); reason != "" {
		p.report(Problem{Rule: rule, Message: fmt.Sprintf("%s is not a valid %s: %s", Show(name), what, reason)})
	}
}

// checkHost checks a DNS name, which may start with "*." if wildcard is set.
func checkHost(p *place, host string, wildcard bool) {
	fault := func(host string) string {
		if wildcard && len(validation.IsWildcardDNS1123Subdomain(host)) == 0 {
			return ""
		}
		return dnsSubdomain.fault(host)
	}
	reason := fault(host)
	if reason == "" {
		return
	}
	bare := strings.ToLower(strings.TrimSpace(host))
	if _, rest, isURL := strings.Cut(bare, "://"); isURL {
		bare, reason = rest[strings.LastIndex(rest, "@")+1:], "it is a URL"
	}
	problem := Problem{Message: fmt.Sprintf("%s is not a valid host name: %s", Show(host), reason)}
	sure := !strings.ContainsAny(strings.TrimSuffix(bare, "/"), ":/")
	if i := strings.IndexAny(bare, ":/"); i >= 0 {
		bare = bare[:i]
	}
	bare = strings.TrimSuffix(bare, ".")
	if fault(bare) == "" {
		problem.Use, problem.Sure = []any{bare}, sure
	}
	p.report(problem)
}

func checkPort(p *place, number int32) {
	if len(validation.IsValidPortNum(int(number))) > 0 {
		p.invalid("must be between 1 and 65535, not %d", number)
	}
}

func checkPortOrName(p *place, port intstr.IntOrString) {
	if port.Type == intstr.Int {
		checkPort(p, port.IntVal)
	} else if number := intstr.Parse(port.StrVal); number.Type == intstr.Int {
		p.report(Problem{
			Rule: RuleType, Fault: WrongType, Want: Integer,
			Message: fmt.Sprintf("%s is the string %s, so it is read as a port name, and a name needs a letter", p.name(), Show(port.StrVal)),
		})
	} else {
		p.named(RuleName, portName, "port name", port.StrVal)
	}
}

func checkIP(p *place, address string) net.IP {
	ip := netutils.ParseIPSloppy(address)
	if ip == nil {
		p.invalid("must be an IP address, not %s", Show(address))
	}
	return ip
}

func checkCIDR(p *place, text string) *net.IPNet {
	_, network, err := netutils.ParseCIDRSloppy(text)
	if err != nil {
		problem := Problem{Message: fmt.Sprintf("%s must be an address range such as 10.0.0.0/8, not %s", p.name(), Show(text))}
		if ip := net.ParseIP(text); ip.To4() != nil {
			problem.Use = []any{text + "/32"}
		}
		p.report(problem)
	}
	return network
}

// checkCountOrPercent checks a number or a percentage, and returns its digits' value.
func checkCountOrPercent(p *place, value *intstr.IntOrString, upTo100 bool) int {
	switch {
	case value == nil:
		return -1
	case value.Type == intstr.Int:
		atLeast(p, value.IntVal, 0)
		return int(value.IntVal)
	case len(validation.IsValidPercent(value.StrVal)) > 0:
		problem := Problem{Message: fmt.Sprintf("%s must be a whole number or a percentage, not the string %s", p.name(), Show(value.StrVal))}
		if intstr.Parse(value.StrVal).Type == intstr.Int {
			problem.Rule, problem.Fault, problem.Want = RuleType, WrongType, Integer
		}
		p.report(problem)
		return -1
	}
	percent, _ := intstr.GetScaledValueFromIntOrPercent(value, 100, false)
	if upTo100 && percent > 100 {
		p.invalid("cannot be above 100%%")
	}
	return percent
}

func checkNoBacksteps(p *place, file string) {
	if slices.Contains(strings.Split(file, "/"), "..") {
		p.invalid(`cannot hold ".."`)
	}
}

func checkRelativePath(p *place, file string) {
	if path.IsAbs(file) {
		p.report(Problem{
			Message: fmt.Sprintf("%s must be a relative path, not %s", p.name(), Show(file)),
			Use:     []any{strings.TrimLeft(file, "/")},
		})
	}
	checkNoBacksteps(p, file)
}

func checkAbsolutePath(p *place, file string) bool {
	if !path.IsAbs(file) {
		p.report(Problem{
			Message: fmt.Sprintf(`%s must begin with "/", and %s does not`, p.name(), Show(file)),
			Use:     []any{"/" + file},
		})
	}
	return path.IsAbs(file)
}

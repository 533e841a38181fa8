package report

import (
	"fmt"
	"strings"

	"helm-tweak/render/check"
	"helm-tweak/ui/internal/display"
)

// annotations writes the workflow commands that GitHub Actions shows on a diff.
func annotations(findings []located) string {
	// Line breaks are escaped before display.Line would turn them into symbols.
	message := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	var b strings.Builder
	for _, f := range findings {
		command := string(f.Severity)
		if f.Severity == check.Info {
			command = "notice"
		}
		var properties []string
		if f.path != nowhere {
			properties = append(properties, "file="+property.Replace(f.path), fmt.Sprint("line=", f.line))
		}
		if f.path != nowhere && f.column > 0 {
			properties = append(properties, fmt.Sprint("col=", f.column))
		}
		properties = append(properties, "title="+property.Replace("helm-tweak "+f.Rule))
		b.WriteString(display.Line(fmt.Sprintf("::%s %s::%s", command, strings.Join(properties, ","), message.Replace(sentence(f.Finding)))) + "\n")
	}
	return b.String()
}

package report

import (
	"fmt"
	"strings"

	"helm-tweak/render/check"
	"helm-tweak/ui/internal/display"
)

// annotations writes the workflow commands that GitHub Actions shows on a diff.
func annotations(findings []check.Finding) string {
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
		if f.File != "" {
			properties = append(properties, "file="+property.Replace(repositoryPath(f.File)))
		}
		if f.File != "" && f.Line > 0 {
			properties = append(properties, fmt.Sprint("line=", f.Line))
		}
		if f.File != "" && f.Column > 0 {
			properties = append(properties, fmt.Sprint("col=", f.Column))
		}
		properties = append(properties, "title="+property.Replace("helm-tweak "+f.Rule))
		b.WriteString(display.Line(fmt.Sprintf("::%s %s::%s", command, strings.Join(properties, ","), message.Replace(sentence(f)))) + "\n")
	}
	return b.String()
}

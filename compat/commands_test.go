package compat

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"
)

var (
	listedCommand = regexp.MustCompile(`(?m)^  ([a-z-]+)  +[A-Z]`)
	listedFlag    = regexp.MustCompile(`(?m)^  (?:(-\w), |    )(--[\w-]+)( \S)?`)
	listedAction  = regexp.MustCompile(`(?m)^  ([a-z-]+) `)
)

// commandsFrom lists a command with its flags, and those below it, from their help.
func commandsFrom(p project, command string) []string {
	name := strings.TrimSpace("helm-tweak " + command)
	lines := []string{name}
	help := p.output(binary, command+" --help")
	for _, m := range listedFlag.FindAllStringSubmatch(help, -1) {
		spelt := m[2]
		if m[3] != "" {
			spelt += " VALUE"
		}
		lines = append(lines, name+" "+spelt)
		if m[1] != "" {
			lines = append(lines, name+" "+m[1]+" for "+m[2])
		}
	}
	for _, m := range listedCommand.FindAllStringSubmatch(help, -1) {
		lines = append(lines, commandsFrom(p, strings.TrimSpace(command+" "+m[1]))...)
	}
	return lines
}

func TestCommandsAndFlags(t *testing.T) {
	p := newProject(t)
	lines := commandsFrom(p, "")
	for _, flag := range []string{"export --as", "export --shell", "check --output", "check --ignore"} {
		for choice := range strings.Lines(p.output(binary, "__complete "+flag+"=")) {
			if choice[0] != ':' {
				lines = append(lines, "helm-tweak "+flag+"="+strings.Fields(choice)[0])
			}
		}
	}
	stillOffers(t, "commands.txt", lines)
}

func TestActionNames(t *testing.T) {
	var names []string
	for _, m := range listedAction.FindAllStringSubmatch(newProject(t).output(binary, "keys"), -1) {
		names = append(names, m[1])
	}
	stillOffers(t, "actions.txt", names)
}

// fieldsOf lists the fields at and below a decoded JSON value, with their types.
func fieldsOf(path string, v any) (fields []string) {
	switch v := v.(type) {
	case map[string]any:
		for name, inner := range v {
			fields = append(fields, fieldsOf(path+"."+name, inner)...)
		}
	case []any:
		fields = []string{path + " is a list"}
		for _, item := range v {
			fields = append(fields, fieldsOf(path+"[]", item)...)
		}
	default:
		fields = []string{fmt.Sprintf("%s is a %T", path, v)}
	}
	return fields
}

func TestExitStatusesAndJSONFields(t *testing.T) {
	p := newProject(t)
	for _, args := range []string{"init", "add .", "-c user.name=test -c user.email=test@example.com commit -m first"} {
		p.output("git", args)
	}
	var lines []string
	for _, args := range []string{
		"--version",
		"check chart -o json",
		"check chart -f error.yaml -o json",
		"check chart -f error.yaml -o sarif",
		"check chart -f warning.yaml",
		"check chart -f warning.yaml --strict",
		"check chart -f absent.yaml",
		"check chart --no-such-flag",
		"check apps -o json",
		"explain chart -f prod.yaml --key replicaCount -o json",
		"explain chart --key queue.depth -o json",
		"explain apps/web.yaml --key memory -o json",
		"explain chart --line 17 -o json",
		"explain chart --set queue.enabled=true --line 28 -o json",
		"template web chart",
		"template chart --set queue=1",
		"export chart -f prod.yaml --as json",
		"export --set ref=ref+vault://a --as helmfile",
		"diff chart -f prod.yaml --exit-code",
		"set prod.yaml image example.com/web:2",
		"unset prod.yaml replicaCount",
		"diff chart -f prod.yaml",
		"diff web chart -f prod.yaml --exit-code",
		"check chart -f warning.yaml --fix",
	} {
		stdout, _, status := p.exec(binary, args)
		lines = append(lines, fmt.Sprint(args, ": exit status ", status))
		var document any
		if err := json.Unmarshal([]byte(stdout), &document); err == nil {
			lines = append(lines, fieldsOf(args+": ", document)...)
		}
	}
	stillOffers(t, "output.txt", lines)
}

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
	help := p.output(*program, command+" --help")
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
		// A list of formats looks alike, and a word of it leads to the same help.
		if below := strings.TrimSpace(command + " " + m[1]); p.output(*program, below+" --help") != help {
			lines = append(lines, commandsFrom(p, below)...)
		}
	}
	return lines
}

func TestCommandsAndFlags(t *testing.T) {
	t.Parallel()
	p := newProject(t, "project")
	lines := commandsFrom(p, "")
	for _, flag := range []string{"export --as", "export --shell", "check --output", "check --ignore", "list --output", "compare --output", "diff --output", "migrate --output", "explain --output", "check --helm"} {
		for choice := range strings.Lines(p.output(*program, "__complete "+flag+"=")) {
			if choice[0] != ':' {
				lines = append(lines, "helm-tweak "+flag+"="+strings.Fields(choice)[0])
			}
		}
	}
	stillOffers(t, "commands.txt", lines)
}

func TestActionNames(t *testing.T) {
	t.Parallel()
	var names []string
	for _, m := range listedAction.FindAllStringSubmatch(newProject(t, "project").output(*program, "keys"), -1) {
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

// outcomes runs commands in turn, and lists their exit statuses and the fields of the JSON that they print.
func outcomes(p project, commands ...string) (lines []string) {
	for _, args := range commands {
		stdout, _, status := p.exec(*program, args)
		lines = append(lines, fmt.Sprint(args, ": exit status ", status))
		var document any
		if err := json.Unmarshal([]byte(stdout), &document); err == nil {
			lines = append(lines, fieldsOf(args+": ", document)...)
		}
	}
	return lines
}

func TestExitStatusesAndJSONFields(t *testing.T) {
	t.Parallel()
	p := newProject(t, "project")
	p.commit()
	stillOffers(t, "output.txt", outcomes(p,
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
	))
}

func TestExitStatusesAndJSONFieldsInARepository(t *testing.T) {
	t.Parallel()
	p := newProject(t, "repository")
	p.commit()
	stillOffers(t, "repository.txt", outcomes(p,
		"list . -o json",
		"check . -o json",
		"check . --strict",
		"check . --env prod -o json",
		"check . --release absent",
		"compare . -o json",
		"explain . --env prod --key image -o json",
		"schema charts/web",
		"diff . -o json",
		"diff . --env prod --exit-code",
		"tidy .",
		"migrate . --env prod --to charts/web-next -o json",
		"migrate charts/web -f values/prod.yaml --to charts/web-next -o json",
		"promote . image --from staging --to prod",
		"promote . image --from staging --to absent",
		"move values/staging.yaml replicaCont memory",
		"check . --changed -o json",
		"diff . --exit-code -o json",
		"migrate . --env prod --to charts/web-next --write",
		"diff . --env prod -o json",
	))
}

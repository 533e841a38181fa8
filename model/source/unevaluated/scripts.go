package unevaluated

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	scriptEndings = []string{".sh", ".bash", ".zsh", ".ps1", ".bat", ".cmd", ".mk", ".just", ".groovy"}
	scriptName    = regexp.MustCompile(`(?i)^\.?((gnu)?makefile|justfile|jenkinsfile|earthfile)\b`)
	// stepKey is a key under which CI systems, task runners and Ansible have their commands.
	stepKey = regexp.MustCompile(`(?m)^[ \t-]*(run|script|inlineScript|bash|shell|cmds?|commands?|steps|ansible\.builtin\.\w+):`)
	// stepWords has a part of each of those keys. Most files hold none, and are spared the pattern.
	stepWords = []string{"run:", "cript:", "bash:", "shell:", "cmd", "command", "steps:", "ansible."}

	// installs matches helm install or upgrade where a command begins, and so not in a message or a comment.
	installs = regexp.MustCompile(`^(?:[^#]*?(?:[;&|(]|\b(?:then|do|else|if|sh|run|script|bash|shell|cmd|command):? ))?[\s@+!|>"'-]*` +
		`(?:(?:\w+=\S*|sudo|exec|time|retry|microk8s) +)*["']?(?:[\w./$-]*/)?(?:helm[34]?(?:\.exe)?|\$[({]?HELM\w*[)}]?)["']?` +
		`(?:\s+(?:-\S+(?:\s+[^-\s]\S*)??|\$\S+|secrets))*\s+(?:install|upgrade)\b`)
	prints    = regexp.MustCompile(`^[\s@-]*(?:echo|printf)\s+(?:"[^"]*"|'[^']*')\s*$`)
	pretends  = regexp.MustCompile(`\s--(?:dry-run|help)\b`)
	continued = regexp.MustCompile("[\\\\`]\r?\n")
)

// maxScript keeps a program that has no ending from being read.
const maxScript = 1 << 20

func hasScriptName(file string) bool {
	return slices.Contains(scriptEndings, filepath.Ext(file)) || scriptName.MatchString(filepath.Base(file))
}

func mayBeScript(file string) bool {
	if filepath.Ext(file) != "" {
		return hasScriptName(file)
	}
	info, err := os.Stat(file) // another revision's file need not be on the disk
	return err != nil || info.Size() < maxScript
}

func runsCommands(file, text string) bool {
	if ext := filepath.Ext(file); ext == ".yaml" || ext == ".yml" {
		mayHaveSteps := slices.ContainsFunc(stepWords, func(word string) bool { return strings.Contains(text, word) })
		return !strings.HasPrefix(filepath.Base(file), "values") && mayHaveSteps && stepKey.MatchString(text)
	}
	return hasScriptName(file) || strings.HasPrefix(text, "#!")
}

// helmCommand returns where a text first installs or upgrades a release, or -1.
func helmCommand(text string) int {
	if !strings.Contains(text, "helm") && !strings.Contains(text, "HELM") {
		return -1
	}
	offset, start, command := 0, 0, ""
	for line := range strings.Lines(text) {
		offset += len(line)
		command += line
		if end := strings.TrimRight(line, "\r\n"); offset < len(text) && (strings.HasSuffix(end, `\`) || strings.HasSuffix(end, " `")) {
			continue
		}
		if (strings.Contains(command, " install") || strings.Contains(command, " upgrade")) && (strings.Contains(command, "helm") || strings.Contains(command, "HELM")) {
			if whole := continued.ReplaceAllString(command, " "); installs.MatchString(whole) && !prints.MatchString(whole) && !pretends.MatchString(whole) {
				return start
			}
		}
		start, command = offset, ""
	}
	return -1
}

var (
	usesHelm = regexp.MustCompile(`(?im)^[ \t-]*uses: *["']?[\w.-]+/([\w./-]*helm[\w./-]*)@`)
	// otherJob matches the names of the actions that do something else with Helm than deploy.
	otherJob = regexp.MustCompile(`(?i)setup|install-helm|installer|tool|lint|test|check|valid|docs|schema|releaser|push|publish|package|pages|oci|bump|update|diff|helmfile|helm-tweak|\.github/`)
)

// helmAction returns where a workflow first uses an action that deploys with Helm, or -1.
func helmAction(text string) int {
	if strings.Contains(text, "uses:") {
		for _, at := range usesHelm.FindAllStringSubmatchIndex(text, -1) {
			if !otherJob.MatchString(text[at[2]:at[3]]) {
				return at[0]
			}
		}
	}
	return -1
}

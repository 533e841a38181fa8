package rules

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/blame"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
	"helm-tweak/render/internal/spelling"
	"helm-tweak/render/secret"
)

// spacedFlag matches a flag, a space and more. A flag of one letter is left
// out, since getopt takes the rest of the word for its value.
var spacedFlag = spelling.Pattern(`^(--?[A-Za-z][\w.-]+) +(\S.*)$`)

// twoFlags matches a flag with its value, and then another flag.
var twoFlags = spelling.Pattern(`^(--[A-Za-z][\w.-]+)=[^\s"'-][^\s"']* +(--[A-Za-z].*)$`)

// takesFlags reports whether a flag's value is other flags, by its name.
func takesFlags(flag string) bool {
	return strings.HasPrefix(flag, "-") && slices.ContainsFunc(optionWords, func(word string) bool { return strings.HasSuffix(strings.ToLower(flag), word) })
}

// flagWithValue finds a flag and its value in one argument, where no shell splits them.
func flagWithValue(o *kube.Object, t probe.Text) *probe.ObjectProblem {
	if o.Pod == nil || !strings.HasPrefix(t.Value, "-") || !isArgument(t.Field) {
		return nil
	}
	var message string
	if parts := spacedFlag().FindStringSubmatch(t.Value); parts != nil {
		message = parts[1] + " and what follows it are one argument, so the program sees a flag with a space in its name"
	} else if parts := twoFlags().FindStringSubmatch(t.Value); parts != nil && !takesFlags(parts[1]) {
		message = "this is one argument, so the flags after " + parts[1] + " become part of its value"
	} else {
		return nil
	}
	words, at := commandLine(o, t.Field)
	program := textAt(probe.ValueAt(o.Tree, t.Field.Parent().Parent()), "image")
	for _, word := range words[:at] {
		if isShell(word) || strings.HasSuffix(fmt.Sprint(word), ".sh") {
			return nil
		}
	}
	if at > 0 && !strings.HasPrefix(fmt.Sprint(words[0]), "-") {
		program = fmt.Sprint(words[0])
	}
	joins := slices.ContainsFunc(joiningPrograms, func(name string) bool { return strings.HasPrefix(path.Base(program), name) })
	if joins || at > 0 && takesFlags(fmt.Sprint(words[at-1])) {
		return nil
	}
	hasSecret := slices.ContainsFunc(strings.Fields(t.Value), func(word string) bool {
		flag, _, _ := strings.Cut(word, "=")
		return strings.HasPrefix(flag, "-") && secret.IsName(strings.TrimLeft(flag, "-"))
	})
	return &probe.ObjectProblem{Own: true, Secret: hasSecret, Problem: kube.Problem{Message: message}}
}

func fixFlag(c blame.Cause) (fixes []finding.Proposal) {
	text, _ := c.Value.(string)
	parts := spacedFlag().FindStringSubmatch(text)
	if parts == nil {
		parts = twoFlags().FindStringSubmatch(text)
	}
	if parts == nil {
		return nil
	}
	words := strings.Fields(text)
	if c.Key.Last().IsIndex() && !strings.ContainsAny(text, `"'`) {
		edits := []model.Edit{model.Set(c.Key, words[0])}
		for i, word := range words[1:] {
			edits = append(edits, model.Insert(c.Key.Parent().Item(c.Key.Last().Index()+i+1), word))
		}
		fixes = append(fixes, finding.Propose("Make each word an item of its own", len(words) == 2, edits...))
	}
	if !strings.HasPrefix(parts[2], "-") {
		fixes = append(fixes, finding.Propose("Join them with =", false, model.Set(c.Key, parts[1]+"="+strings.Trim(parts[2], `"'`))))
	}
	return fixes
}

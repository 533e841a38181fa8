package check

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
	"helm-tweak/render/secret"
)

// maskAround is mask, but leaves a value alone that is nothing but a declared
// token. One with a default, as in ${A:=b}, may hold a secret.
func maskAround(f *finding.Raw, redactor *secret.Redactor, in *probe.Inputs, tokens []*regexp.Regexp) {
	text, _ := in.Value(f.Key).(string)
	if text == "" || strings.ContainsAny(text, "=:") || !slices.ContainsFunc(tokens, func(token *regexp.Regexp) bool { return token.FindString(text) == text }) {
		mask(f, redactor, in)
		return
	}
	parts, source := strings.Split(f.Message, text), f.Source
	mask(f, redactor, in)
	for i := range parts {
		parts[i] = redactor.Message(parts[i])
	}
	f.Message = strings.Join(parts, text)
	if before, after, _ := strings.Cut(source, text); strings.Contains(source, text) && strings.Trim(after, `"' `) == "" && strings.Count(before, ":")+strings.Count(before, "=") <= 1 {
		f.Source = source
	}
}

// mask hides every secret in a finding's texts.
func mask(f *finding.Raw, redactor *secret.Redactor, in *probe.Inputs) {
	subjects := slices.DeleteFunc(slices.Clone(f.Subjects), redactor.IsCredential)
	var own []any // spellings of the finding's own value, if that is a secret
	if value := in.Value(f.Key); len(f.Key) > 0 && !probe.IsEmpty(value) && model.TypeOf(value) != model.TypeBoolean {
		if f.Secret || f.InSecretTemplate || redactor.Covers(f.Key, value) {
			f.Source = maskAfterKey(f.Finding)
			if model.IsLeaf(value) {
				own = append(own, value, in.Spelling(f.Key))
			}
		}
	}
	for _, value := range f.Shown {
		if text := probe.ScalarText(value); text != "" && (f.Secret || own != nil || redactor.Knows(text)) {
			own = append(own, value)
		}
	}
	if own != nil {
		redactor = redactor.With(own...)
	}
	for _, value := range f.Shown {
		if text, ok := value.(string); ok && own == nil {
			f.Message = strings.ReplaceAll(f.Message, kube.Show(text), kube.Show(secret.Text(text)))
		}
	}
	if f.Source = maskInPlace(f.Finding, redactor); !f.NamesKeysOnly {
		f.Message = maskBetween(f.Message, subjects, redactor)
	}
	for i, fix := range f.Proposals {
		f.Proposals[i].Title = redactor.Message(fix.Title)
		if own != nil && fix.SpellsValue {
			f.Proposals[i].Title = cmp.Or(fix.Discreet, "Correct the value")
		}
	}
}

// maskBetween hides the secrets of a message, but for the subjects that it quotes.
func maskBetween(message string, subjects []string, redactor *secret.Redactor) string {
	if len(subjects) == 0 {
		return redactor.Message(message)
	}
	parts := strings.Split(message, kube.Show(subjects[0]))
	for i, part := range parts {
		parts[i] = maskBetween(part, subjects[1:], redactor)
	}
	return strings.Join(parts, kube.Show(subjects[0]))
}

// maskInPlace hides the secrets on a finding's line and leaves its key in its
// column, by fitting what precedes the key to its old width.
func maskInPlace(f Finding, redactor *secret.Redactor) string {
	source := []rune(f.Source)
	head := string(source[:min(max(f.Column-1, 0), len(source))])
	tail := redactor.Text(f.Source[len(head):])
	if masked := redactor.Text(head); masked != head {
		fitted := []rune(fmt.Sprintf("%-*s", f.Column-1, masked))
		head = string(fitted[len(fitted)-(f.Column-1):])
	}
	return head + tail
}

// maskAfterKey hides all that follows the key on its line or in its flag.
func maskAfterKey(f Finding) string {
	source := []rune(f.Source)
	if f.Column == 0 {
		head, _, assigns := strings.Cut(f.Source, "=")
		if !assigns {
			return f.Source
		}
		// One flag may set several keys.
		flag, first, _ := strings.Cut(head, " ")
		name := f.Key.FlagName()
		isFirst := strings.HasPrefix(name+".", first+".") || strings.HasPrefix(name, first+"[")
		if strings.HasPrefix(flag, "--") && !isFirst && strings.Contains(f.Source, ",") {
			head = flag + " …," + name
		}
		return head + "=" + secret.Mask
	}
	head := string(source[:min(f.Column-1, len(source))])
	if key, value, ok := strings.Cut(f.Source[len(head):], ":"); ok && !f.Key.Last().IsIndex() {
		if strings.Trim(value, " |>-+") == "" {
			return f.Source
		}
		return fmt.Sprintf("%s%s: %s", head, key, secret.Mask)
	}
	return head + secret.Mask
}

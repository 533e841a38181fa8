package check

import (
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
func maskAround(f *finding.Raw, veil *secret.Veil, in *probe.Inputs, tokens []*regexp.Regexp) {
	text, _ := in.Value(f.Key).(string)
	if text == "" || strings.ContainsAny(text, "=:") || !slices.ContainsFunc(tokens, func(token *regexp.Regexp) bool { return token.FindString(text) == text }) {
		mask(f, veil, in)
		return
	}
	parts, source := strings.Split(f.Message, text), f.Source
	mask(f, veil, in)
	for i := range parts {
		parts[i] = veil.Message(parts[i])
	}
	f.Message = strings.Join(parts, text)
	if before, after, _ := strings.Cut(source, text); strings.Contains(source, text) && strings.Trim(after, `"' `) == "" && strings.Count(before, ":")+strings.Count(before, "=") <= 1 {
		f.Source = source
	}
}

// mask hides every secret in a finding's texts.
func mask(f *finding.Raw, veil *secret.Veil, in *probe.Inputs) {
	var own []any // spellings of the finding's own value, if that is a secret
	if value := in.Value(f.Key); len(f.Key) > 0 && !probe.IsEmpty(value) && model.TypeOf(value) != model.TypeBoolean {
		if f.Secret || f.InSecretTemplate || veil.Covers(f.Key, value) {
			f.Source = maskAfterKey(f.Finding)
			if model.IsLeaf(value) {
				own = append(own, value, in.Spelling(f.Key))
			}
		}
	}
	for _, value := range f.Shown {
		if text := probe.ScalarText(value); text != "" && (f.Secret || own != nil || veil.Knows(text)) {
			own = append(own, value)
		}
	}
	if own != nil {
		veil = veil.With(own...)
	}
	for _, value := range f.Shown {
		if text, ok := value.(string); ok && own == nil {
			f.Message = strings.ReplaceAll(f.Message, kube.Show(text), kube.Show(secret.Text(text)))
		}
	}
	f.Message, f.Source = veil.Message(f.Message), maskInPlace(f.Finding, veil)
	for i, fix := range f.Proposals {
		f.Proposals[i].Title = veil.Message(fix.Title)
		if own != nil && fix.SpellsValue {
			f.Proposals[i].Title = "Correct the value"
		}
	}
}

// maskInPlace hides the secrets on a finding's line and leaves its key in its
// column, by fitting what precedes the key to its old width.
func maskInPlace(f Finding, veil *secret.Veil) string {
	source := []rune(f.Source)
	head := string(source[:min(max(f.Column-1, 0), len(source))])
	tail := veil.Text(f.Source[len(head):])
	if masked := veil.Text(head); masked != head {
		fitted := []rune(fmt.Sprintf("%-*s", f.Column-1, masked))
		head = string(fitted[len(fitted)-(f.Column-1):])
	}
	return head + tail
}

// maskAfterKey hides all that follows the key on its line or in its flag.
func maskAfterKey(f Finding) string {
	source := []rune(f.Source)
	if f.Column == 0 {
		if flag, _, ok := strings.Cut(f.Source, "="); ok {
			return flag + "=" + Mask
		}
		return f.Source
	}
	head := string(source[:min(f.Column-1, len(source))])
	if key, value, ok := strings.Cut(f.Source[len(head):], ":"); ok && !f.Key.Last().IsIndex() {
		if strings.Trim(value, " |>-+") == "" {
			return f.Source
		}
		return fmt.Sprintf("%s%s: %s", head, key, Mask)
	}
	return head + Mask
}

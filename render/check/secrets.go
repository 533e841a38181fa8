package check

import (
	"fmt"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render/internal/kube"
	"helm-tweak/render/secret"
)

// mask returns the finding with every secret hidden.
func (p *pass) mask(veil *secret.Veil, d *draft) Finding {
	f := d.Finding
	var own []any // spellings of the finding's own value, if that is a secret
	if value := p.value(f.Key); len(f.Key) > 0 && !isEmpty(value) && model.TypeOf(value) != model.TypeBoolean {
		if d.secret || d.inSecretTemplate || veil.Covers(f.Key, value) {
			f.Source = maskAfterKey(f)
			if model.IsLeaf(value) {
				own = append(own, value, p.spelling(f.Key))
			}
		}
	}
	for _, value := range d.shown {
		if text := scalarText(value); text != "" && (d.secret || own != nil || veil.Knows(text)) {
			own = append(own, value)
		}
	}
	if own != nil {
		veil = veil.With(own...)
	}
	for _, value := range d.shown {
		if text, ok := value.(string); ok && own == nil {
			f.Message = strings.ReplaceAll(f.Message, kube.Show(text), kube.Show(secret.Text(text)))
		}
	}
	f.Message = veil.Message(f.Message)
	// Masking what precedes the key moves it, so that part is fitted to its old width.
	source := []rune(f.Source)
	head := string(source[:min(max(f.Column-1, 0), len(source))])
	tail := veil.Text(f.Source[len(head):])
	if masked := veil.Text(head); masked != head {
		fitted := []rune(fmt.Sprintf("%-*s", f.Column-1, masked))
		head = string(fitted[len(fitted)-(f.Column-1):])
	}
	f.Source = head + tail
	f.Fixes = slices.Clone(f.Fixes)
	for i, fix := range f.Fixes {
		if own != nil && strings.HasPrefix(fix.Title, "Use ") {
			f.Fixes[i].Title = "Correct the value"
		} else {
			f.Fixes[i].Title = veil.Message(fix.Title)
		}
	}
	return f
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

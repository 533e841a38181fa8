package flux

import (
	"fmt"
	"regexp"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/internal/release"
)

// lacks reports a key that a ConfigMap or Secret does not have, which Flux refuses.
func lacks(b *release.Builder, r release.Reference, d release.Data) bool {
	if d.Lacking && !r.Optional {
		b.Report(r.At, release.Fault{Grade: release.Refused, Message: fmt.Sprintf("%s %s, so Flux refuses the release; add the key, or `optional: true`", r, d.Unknown)})
	}
	return d.Lacking
}

// laterDocuments reports values that follow a "---" in a reference's data.
func laterDocuments(b *release.Builder, r release.Reference) {
	if d := b.Data(r); !b.Dry && d.Unknown == "" && strings.Contains(d.Text, "\n---") {
		if docs, _ := model.ParseDocuments(r.String(), []byte(d.Text)); len(docs) > 1 {
			b.Report(r.At, release.Fault{Grade: release.Suspect, Message: fmt.Sprintf("%s holds %d YAML documents in %s, and Flux reads only the first", r, len(docs), r.Key)})
		}
	}
}

var targetPath = regexp.MustCompile(`^([a-zA-Z0-9_\-.\\/]|\[[0-9]{1,5}\])+$`)

// target returns the entry of a reference with a targetPath.
func (f *helmRelease) target(b *release.Builder, r release.Reference) (release.SetEntry, bool) {
	at := r.At.At("targetPath")
	name := at.Text()
	key, isKey := release.KeyOf(name)
	if !isKey || len(name) > 250 || !targetPath.MatchString(name) {
		b.Report(at, release.Fault{Grade: release.Refused, Message: `a targetPath is a --set key of at most 250 letters, digits, _-.\/ and [n]`})
		return release.SetEntry{}, false
	}
	if there := f.field("values").Below(key); there.IsSet() {
		b.Report(there, release.Fault{Grade: release.Suspect, Key: key,
			Message: fmt.Sprintf("the targetPath of %s sets this key too, and which of them wins depends on the version of Flux and on the entries before it", r),
			Fixes:   []release.Fix{release.NewFix("Remove the inline value", false, model.Delete(there.Path))}})
	}
	e := release.SetEntry{Name: name, Key: key, Part: r.String(), Item: r.At, Value: at}
	d := b.Data(r)
	e.Secret = r.Kind == "Secret" || d.Built.HoldsSecret(nil, d.Text)
	if d.Unknown != "" {
		token := release.TokenFor(r.String() + "/" + r.Key)
		b.Report(at, release.Fault{Grade: r.Grade(), Key: key, Message: fmt.Sprintf("%s %s, so %s stands for this value", r, d.Unknown, token)})
		e.Token = token
		e.Flag = func(*model.Document) *model.Flag { return &model.Flag{Kind: model.FlagString, Arg: name + "=" + token} }
		return e, true
	}
	e.Value = d.At
	e.Flag = func(doc *model.Document) *model.Flag {
		text := d.In(doc)
		switch {
		case r.At.At("literal").IsTrue():
			return &model.Flag{Kind: model.FlagString, Arg: name + "=" + release.ValueEscapes.Replace(text)}
		case text != "" && strings.Contains(`"'`, text[:1]) && text[0] == text[len(text)-1]:
			return &model.Flag{Kind: model.FlagString, Arg: name + "=" + strings.Trim(text, `"'`)}
		}
		return &model.Flag{Kind: model.FlagSet, Arg: name + "=" + text}
	}
	e.Spell = func(text string, _ any) [][]model.Edit {
		plain, storable := d.Store(r.Key, text)
		quoted, _ := d.Store(r.Key, `"`+text+`"`)
		if !storable {
			return nil
		}
		return [][]model.Edit{{plain}, {quoted}}
	}
	return e, true
}

// outlivesInline reports whether a targetPath beats the inline values. Flux
// merges those in, sets the path, and merges them in again. The first merge
// shares each list, and each map that nothing earlier has, so a path through
// one of those changes the inline values themselves.
func outlivesInline(key model.Path, earlier, inline model.Values) bool {
	for n := 1; n < len(key); n++ {
		switch t := model.TypeOf(manifest.ValueAt(inline, key[:n])); {
		case t != model.TypeMap:
			return t == model.TypeList
		case model.TypeOf(manifest.ValueAt(earlier, key[:n])) != model.TypeMap:
			_, overlaps := model.Lookup(inline, key.UpToList())
			return overlaps
		}
	}
	return false
}

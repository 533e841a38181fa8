package core

import (
	"cmp"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/source"
	"helm-tweak/render/check"
	"helm-tweak/ui/internal/core/workspace"
)

// A Problem is a finding with the text that it is shown on.
type Problem struct {
	check.Finding
	Range model.Range
	// Only names the environments that have it, unless all do that have this text.
	Only []string
	// Elsewhere says that the finding is not in this file, and keeps a release of it from being checked or deployed.
	Elsewhere bool

	members []*member
	// alike are the findings with the same words on the same text.
	alike []check.Finding
}

// problems keeps the findings that concern the file, and gives each its text.
func (b *Buffer) problems(f *feed, verdicts []*checked, findings []check.Finding) (problems []Problem) {
	if len(f.members) > 0 {
		problems = []Problem{}
	}
	var lines []string
	var documents []*model.Document
	told := map[string]int{}
	for _, finding := range findings {
		if lines == nil {
			lines = model.Lines(string(b.Text))
		}
		if finding.File == "" && len(finding.Releases) == 0 { // the file cannot be read
			finding.File = f.name
		}
		p := Problem{Finding: finding, Elsewhere: finding.File != f.name}
		var parts []workspace.Part
		var own []*workspace.Snapshot
		for i, m := range f.members {
			if slices.Contains(finding.Releases, m.release.FullID) {
				p.members = append(p.members, m)
				if s := verdicts[i].snapshot; s != nil {
					own, parts = append(own, s), append(parts, s.PartsIn(f.name)...)
				}
			}
		}
		// A file that only defines a variable is no place for what is wrong with a release.
		isBystander := len(own) > 0 && finding.Home.File != f.name && len(documentsOf(slices.DeleteFunc(slices.Clone(parts), func(p workspace.Part) bool { return p.Feeds }))) == 0
		use, isUsed := useOf(finding, own, f.name)
		if p.Elsewhere && !isUsed && (isBystander && !finding.Unchecked || !concerns(f.name, finding, own)) {
			continue
		}
		// Each release words it in its own way, and once is enough.
		subject := cmp.Or(finding.ID, finding.Rule)
		if i, seen := told[subject]; seen && p.Elsewhere {
			problems[i].members = append(problems[i].members, slices.DeleteFunc(p.members, func(m *member) bool { return slices.Contains(problems[i].members, m) })...)
			continue
		} else if p.Elsewhere {
			told[subject] = len(problems)
		}
		at := model.Position{Line: max(finding.Line, 1), Column: finding.Column}
		if p.Elsewhere {
			at = model.Position{Line: 1}
			if r := p.members[0].release; r.File == f.name {
				at.Line = max(r.Line, 1)
			}
			if isUsed {
				at = use
			}
		}
		for at.Line > 1 && strings.TrimSpace(lineOf(lines, at.Line)) == "" { // a parser may give up after the last line
			at = model.Position{Line: min(at.Line-1, len(lines))}
		}
		p.Range = model.WordRange(lineOf(lines, at.Line), at)
		if (!p.Elsewhere || isUsed) && finding.Rule != check.RuleSyntax && !p.narrowTo(documentsOf(parts)) && source.IsManifestName(b.Path) {
			if documents == nil {
				documents, _ = model.ParseDocuments(b.Path, b.Text) // one that does not parse has no fields
			}
			p.narrowTo(documents)
		}
		// The aliases of an anchor each have its mistake.
		if i := slices.IndexFunc(problems, func(other Problem) bool { return other.Range == p.Range && other.Message == p.Message && !p.Elsewhere }); i >= 0 {
			problems[i].alike = append(problems[i].alike, finding)
			continue
		}
		problems = append(problems, p)
	}
	for i := range problems {
		p := &problems[i]
		if peers := p.peers(f, verdicts); len(p.members) > 0 && len(peers) > len(p.members) {
			p.Only = namesOf(p.members, peers)
		}
	}
	return problems
}

// concerns reports whether a finding that is elsewhere is to be told in a file: it
// says what was not checked, or no values file shows it. A warning in the
// chart is told only where the release is declared.
func concerns(file string, f check.Finding, releases []*workspace.Snapshot) bool {
	if len(f.Releases) == 0 {
		return false
	}
	if len(releases) == 0 || !releases[0].HasChart() {
		return f.Rule == check.RuleChart || f.Rule == check.RuleSyntax || f.Rule == check.RuleRelease
	}
	if f.Rule == check.RulePlaceholder && len(f.Key) == 0 && f.Severity == check.Warning {
		return true
	}
	return f.File == "" || f.Severity == check.Error && (len(f.Key) == 0 || !f.Own) || f.Severity == check.Warning && !f.Own && f.Home.File == file
}

// useOf returns where a file takes the value of a finding from a variable that is defined elsewhere.
func useOf(f check.Finding, releases []*workspace.Snapshot, file string) (model.Position, bool) {
	if len(releases) == 0 || len(f.Key) == 0 || !f.Own {
		return model.Position{}, false
	}
	for _, p := range releases[0].PartsIn(file) {
		if v, set := model.Lookup(p.Values(), f.Key); set && p.Entry == nil && !p.Feeds && model.IsLeaf(v) && p.TakesVariable(f.Key) {
			if _, overridden := releases[0].Overrider(p, f.Key); !overridden {
				return p.Document.Locate(f.Key)
			}
		}
	}
	return model.Position{}, false
}

func documentsOf(parts []workspace.Part) (documents []*model.Document) {
	for _, p := range parts {
		if p.Entry == nil && !slices.Contains(documents, p.Document) {
			documents = append(documents, p.Document)
		}
	}
	return documents
}

// narrowTo gives the problem the text of the key that starts where it does: the
// name, and with it a value that fits its line and is at fault.
func (p *Problem) narrowTo(documents []*model.Document) bool {
	for _, doc := range documents {
		key := p.Key
		x, found := doc.Extent(key)
		if !found || x.Name.Start != p.Range.Start {
			key, x, found = doc.KeyAt(p.Range.Start)
		}
		if !found || x.Name.Start != p.Range.Start {
			continue
		}
		switch isItem := key.Last().IsIndex(); {
		case !isItem && (x.End.Line > x.Name.End.Line || p.Rule == check.RuleUnusedKey):
			p.Range.End = x.Name.End
		case x.End.Line == x.Name.End.Line:
			p.Range.End = x.End
		}
		return true
	}
	return false
}

// peers returns the releases that could have a problem: those with the layer that it is in, or else with its declaration.
func (p Problem) peers(f *feed, verdicts []*checked) []*member {
	spells := func(i int) bool {
		s := verdicts[i].snapshot
		return s != nil && slices.ContainsFunc(s.PartsIn(f.name), func(part workspace.Part) bool {
			if part.Entry != nil {
				return part.Entry.Position() == p.Range.Start
			}
			at, found := part.Document.Locate(p.Key)
			return found && at == p.Range.Start || part.Document.Outer() == nil
		})
	}
	peers := slices.Clone(p.members)
	for i, m := range f.members {
		isSibling := slices.ContainsFunc(p.members, func(own *member) bool {
			return own.release.File == m.release.File && own.release.Line == m.release.Line && m.release.File == f.name
		})
		if !slices.Contains(peers, m) && (p.Unchecked || verdicts[i].result != nil || p.Rule == check.RuleSyntax) && (isSibling || spells(i)) {
			peers = append(peers, m)
		}
	}
	return peers
}

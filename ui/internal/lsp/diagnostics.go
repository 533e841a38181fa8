package lsp

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"helm-tweak/model"
	"helm-tweak/render/check"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/display"
)

var severities = map[check.Severity]protocol.DiagnosticSeverity{
	check.Error: protocol.DiagnosticSeverityError, check.Warning: protocol.DiagnosticSeverityWarning, check.Info: protocol.DiagnosticSeverityInformation,
}

// diagnostics are nil for a file that feeds no release. An error is among them too.
func (v *view) diagnostics(ctx context.Context) ([]protocol.Diagnostic, error) {
	problems, err := v.Check(ctx)
	if err != nil {
		problems = []core.Problem{{Finding: check.Finding{Rule: check.RuleRelease, Severity: check.Warning, Message: "not checked: " + secret.Error(err)}}}
	}
	if problems == nil {
		return nil, nil
	}
	diagnostics := make([]protocol.Diagnostic, len(problems))
	for i, p := range problems {
		diagnostics[i] = v.diagnostic(p)
	}
	return diagnostics, err
}

func (v *view) diagnostic(p core.Problem) protocol.Diagnostic {
	d := protocol.Diagnostic{Range: v.span(p.Range), Severity: severities[p.Severity], Code: protocol.String(p.Rule), Source: protocol.NewOptional(name)}
	message := p.Message
	if p.Elsewhere {
		if len(p.Key) > 0 {
			message = p.Key.String() + ": " + message
		}
		if p.File != "" {
			message = placeOf(p.File, p.Line) + ": " + message
		}
		if _, err := os.Stat(p.File); err == nil {
			d.RelatedInformation = []protocol.DiagnosticRelatedInformation{{
				Location: v.location(core.Location{Path: p.File, Position: model.Position{Line: p.Line, Column: p.Column}}), Message: "the cause",
			}}
		}
	}
	if len(p.Only) > 0 {
		message += " (only in " + display.Some(p.Only) + ")"
	}
	d.Message = protocol.String(display.Text(v.short(message)))
	return d
}

func placeOf(file string, line int) string {
	if line == 0 {
		return file
	}
	return fmt.Sprint(file, ":", line)
}

func (s *server) codeActions(ctx context.Context, v *view, p *protocol.CodeActionParams) ([]protocol.CodeAction, error) {
	offered, c := []protocol.CodeAction{}, s.client.Load()
	if only := p.Context.Only; len(only) > 0 && !slices.Contains(only, protocol.CodeActionKindQuickFix) {
		return offered, nil
	}
	actions, err := v.Actions(ctx, model.Range{Start: v.place(p.Range.Start), End: v.place(p.Range.End)})
	for _, a := range actions {
		action := protocol.CodeAction{Title: a.Title, Kind: new(protocol.CodeActionKindQuickFix), Diagnostics: []protocol.Diagnostic{v.diagnostic(a.Problem)}}
		var notes []string
		if a.Replaces != nil {
			notes = append(notes, "replaces your "+a.Replaces.String())
		}
		if len(a.Reaches) > 0 {
			notes = append(notes, "reaches "+display.Some(a.Reaches)+" too")
		}
		if a.Unchecked > 0 {
			notes = append(notes, "may reach "+display.Count(a.Unchecked, "skipped place"))
		}
		for _, text := range a.Texts {
			if text.Path != v.Path {
				notes = append(notes, "changes "+text.Path)
			}
		}
		if len(notes) > 0 {
			action.Title += " (" + strings.Join(notes, "; ") + ")"
		}
		action.Title = display.Line(v.short(action.Title))
		switch {
		case a.Refusal != nil:
			action.Disabled.Reason = display.Line(v.short(a.Refusal.Error()))
		case slices.ContainsFunc(a.Texts, func(t core.NewText) bool { return t.IsNew }) && !c.newFiles:
			action.Disabled.Reason = "it needs a new file, which this editor cannot create"
		default:
			action.Edit, action.IsPreferred = v.workspaceEdit(a.Texts, c.versionedEdits || c.newFiles), new(a.Sure)
		}
		if action.Edit != nil || c.disabledActions {
			offered = append(offered, action)
		}
	}
	return offered, err
}

// workspaceEdit names the version of each open file if the editor takes that, so that a stale edit is refused.
func (v *view) workspaceEdit(texts []core.NewText, versioned bool) *protocol.WorkspaceEdit {
	all := &protocol.WorkspaceEdit{}
	for _, text := range texts {
		file := protocol.OptionalVersionedTextDocumentIdentifier{TextDocumentIdentifier: protocol.TextDocumentIdentifier{URI: v.uriOf(text.Path)}}
		before, after := string(text.Before), string(text.After)
		if d, open := v.documents[text.Path]; open {
			file.Version = &d.version
		} else {
			before, after = decoded(text.Before), decoded(text.After)
		}
		edits := textEdits(before, after)
		if !versioned {
			if all.Changes == nil {
				all.Changes = map[uri.URI][]protocol.TextEdit{}
			}
			all.Changes[file.URI] = edits
			continue
		}
		if text.IsNew {
			all.DocumentChanges = append(all.DocumentChanges, &protocol.CreateFile{Kind: "create", URI: file.URI})
		}
		change := &protocol.TextDocumentEdit{TextDocument: file}
		for i := range edits {
			change.Edits = append(change.Edits, &edits[i])
		}
		all.DocumentChanges = append(all.DocumentChanges, change)
	}
	return all
}

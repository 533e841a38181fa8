package kustomize

import (
	"errors"
	"fmt"
	"slices"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/manifest"
)

// culprit returns YAML of the build that kustomize refuses, or nil. Kustomize seldom says where.
func (p *buildPlan) culprit() *model.SyntaxError {
	holders := []manifest.Node{p.request.Spec}
	for _, file := range p.summary.Used {
		data, _ := p.view.Read(file) // what cannot be read has failed the plan
		if fault := refusedIn(file, data); fault != nil {
			return fault
		}
		holders = append(holders, p.view.ObjectsIn(file)...)
	}
	for _, holder := range slices.DeleteFunc(holders, func(n manifest.Node) bool { return n.Doc == nil }) {
		for _, item := range holder.At("patches").Items() {
			patch := item.At("patch").Written()
			if fault := refusedIn(patch.File(), []byte(patch.Text())); fault != nil {
				fault.Line += patch.Line() // a block string starts below its key
				return fault
			}
		}
	}
	return nil
}

func refusedIn(file string, data []byte) *model.SyntaxError {
	docs, err := model.ParseDocuments(file, data)
	if syntax, ok := errors.AsType[*model.SyntaxError](err); ok {
		return syntax
	}
	for _, doc := range docs {
		for _, d := range doc.Duplicates() {
			if !d.Merged {
				return &model.SyntaxError{File: file, Line: d.Second.Line, Message: fmt.Sprintf("the key %s is written twice in one map", d.Path.Last())}
			}
		}
	}
	return nil
}

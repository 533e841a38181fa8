package check

import "fmt"

var duplicateKeyRule = rule{
	id:  idDuplicateKey,
	doc: "A key is written twice in one map, and Helm reads only the last.",
	run: func(p *pass) {
		for _, layer := range p.layers {
			if layer.Document == nil {
				continue
			}
			for _, d := range layer.Document.Duplicates() {
				p.findings = append(p.findings, &draft{Finding: Finding{
					Rule: idDuplicateKey, Severity: Warning, Key: d.Path,
					Message: fmt.Sprintf("%s is already given on line %d, and Helm drops all that stands there", d.Path.Last(), d.First.Line),
					File:    layer.Document.Name(), Line: d.Second.Line, Column: d.Second.Column, Source: layer.Document.Line(d.Second.Line),
				}})
			}
		}
	},
}

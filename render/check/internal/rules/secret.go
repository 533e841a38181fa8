package rules

import (
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/blame"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
	"helm-tweak/render/secret"
)

var secretRule = Rule{
	ID:      finding.RuleSecret,
	Doc:     "A secret is encoded twice, ends in a stray line break, or breaks the URL around it.",
	Inspect: encodedTwice,
	Relate: func(objects []probe.Rendered) []*probe.Problem {
		return append(strayLineBreaks(objects), expandedPasswords(objects)...)
	},
	Fix: fixSecret,
	Try: func(p *Pass) {
		passwordsInURLs(p)
		writtenURLs(p)
	},
}

// decodedPEM returns the PEM that a text holds in base64, or "".
func decodedPEM(text string) string {
	const begin = "LS0tLS1CRUdJTi" // -----BEGIN
	if !strings.HasPrefix(strings.TrimSpace(text), begin) {
		return ""
	}
	data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(text), ""))
	if block, _ := pem.Decode(data); err != nil || block == nil {
		return ""
	}
	return string(data)
}

// encodedTwice finds a Secret's entry that is still base64 once Kubernetes has
// decoded it. Only a PEM can be told from a password that looks so.
func encodedTwice(_ *kube.Object, t probe.Text) *probe.ObjectProblem {
	name := t.Field.Last().Key()
	if !t.Secret || decodedPEM(t.Value) == "" || slices.ContainsFunc(encodedWords, func(word string) bool { return strings.Contains(strings.ToLower(name), word) }) {
		return nil
	}
	return &probe.ObjectProblem{Own: true, Problem: kube.Problem{Message: fmt.Sprintf("this is in base64 already and is encoded again, so %s holds base64 instead of PEM", name)}}
}

func fixSecret(_ *probe.Inputs, pr *probe.Problem, c blame.Cause) []finding.Proposal {
	text, _ := c.Value.(string)
	rendered, _ := pr.Value.(string)
	encoded := base64.StdEncoding.EncodeToString
	switch {
	case decodedPEM(rendered) != "" && decodedPEM(text) != "":
		return []finding.Proposal{finding.Propose("Write it as PEM", true, model.Set(c.Key, decodedPEM(text)))}
	case decodedPEM(rendered) != "" && strings.TrimSpace(text) == encoded([]byte(rendered)):
		return []finding.Proposal{finding.Propose("Encode it only once", true, model.Set(c.Key, rendered))}
	case !endsInLineBreak(rendered):
		return nil
	case endsInLineBreak(text):
		return []finding.Proposal{finding.Propose("Remove the line break", true, model.Set(c.Key, strings.TrimRight(text, "\r\n")))}
	}
	if strings.TrimSpace(text) == encoded([]byte(rendered)) {
		return []finding.Proposal{finding.Propose("Encode it without the line break", true, model.Set(c.Key, encoded([]byte(strings.TrimRight(rendered, "\r\n")))))}
	}
	return nil
}

// endsInLineBreak reports whether a text is one line and a line break. Readers of JSON and of settings skip that.
func endsInLineBreak(text string) bool {
	line := strings.TrimRight(text, "\r\n")
	return line != text && line != "" && !strings.ContainsAny(line, "\r\n") && !strings.ContainsAny(line[:1], "{[") && (isWord(line) || !strings.ContainsAny(line, "=:"))
}

func isWord(text string) bool {
	return !strings.ContainsAny(text, " \t")
}

// entryOf returns the entry of one of the release's Secrets.
func entryOf(from probe.Rendered, objects []probe.Rendered, name, key string) (probe.Match, bool) {
	for _, o := range holders(from, objects, "Secret", name) {
		for _, t := range slices.Backward(o.Texts()) { // stringData wins over data
			if t.Secret && t.Field.Last().Key() == key {
				return probe.Match{Rendered: o, Text: t}, true
			}
		}
	}
	return probe.Match{}, false
}

// strayLineBreaks finds a token or password that ends in a line break. In a
// file that is usual, so an entry counts if it becomes a variable, or if it is
// named as a secret and no pod of the release mounts it.
func strayLineBreaks(objects []probe.Rendered) (problems []*probe.Problem) {
	report := func(o probe.Rendered, field model.Path, value, name string) {
		pr := suspect(o.Object, field, "%s ends in a line break, which becomes part of the secret", name)
		pr.Own, pr.Value = true, value
		problems = append(problems, &probe.Problem{Rendered: o, ObjectProblem: pr})
	}
	for _, o := range objects {
		for field, c := range o.Containers() {
			for i, v := range c.Env {
				if endsInLineBreak(v.Value) && secret.IsName(v.Name) {
					report(o, field.Child("env").Item(i).Child("value"), v.Value, v.Name)
				}
			}
		}
		if o.Kind != "Secret" {
			continue
		}
		for _, t := range o.Texts() {
			if key := t.Field.Last().Key(); t.Secret && endsInLineBreak(t.Value) {
				variable, mounted := usesOf(o, key, objects)
				if named, word := secret.IsName(key), isWord(t.Value); variable && (named || word) || !mounted && named && word {
					report(o, t.Field, t.Value, key)
				}
			}
		}
	}
	return problems
}

// usesOf reports how the release's pods read an entry of a Secret.
func usesOf(holder probe.Rendered, key string, objects []probe.Rendered) (variable, mounted bool) {
	for _, o := range objects {
		if o.Pod == nil || !o.Beside(holder.Object) {
			continue
		}
		for _, c := range o.Containers() {
			variable = variable || slices.ContainsFunc(envSources(c), func(from envSource) bool { return from.kind == "Secret" && from.name == holder.Name }) ||
				slices.ContainsFunc(c.Env, func(v corev1.EnvVar) bool {
					return v.ValueFrom != nil && v.ValueFrom.SecretKeyRef != nil && v.ValueFrom.SecretKeyRef.Name == holder.Name && v.ValueFrom.SecretKeyRef.Key == key
				})
		}
		mounted = mounted || slices.ContainsFunc(o.Pod.Spec.Volumes, func(v corev1.Volume) bool {
			return v.Secret != nil && v.Secret.SecretName == holder.Name || v.Projected != nil && slices.ContainsFunc(v.Projected.Sources, func(p corev1.VolumeProjection) bool {
				return p.Secret != nil && p.Secret.Name == holder.Name
			})
		})
	}
	return variable, mounted
}

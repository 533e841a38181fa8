// Package secret decides which values are secret, and hides them in reports.
//
// A value is secret for any of four reasons:
//
//   - origin: it comes from a layer that is secret, such as a Secret or a SOPS file, or from a lookup of a Secret;
//   - destination: a rendered Secret holds it, or it stands in a Secret's data;
//   - name: it stands under a name for a secret, or is assigned to one in a text;
//   - content: it looks like a credential, such as a private key or a URL's password.
//
// A Redactor then hides it wherever else it appears.
package secret

import (
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/internal/spelling"
)

// Mask stands for a secret.
const Mask = "***"

// secretWords are all that is decided by name. Neither YAML nor Kubernetes has a type
// for secrets: a password in an env value is a string like any other, and one
// that the chart never reads has no trace.
const secretWords = `passw(or)?d|passphrase|pwd|(^|[-_.])pass|secret|token|credentials?|dsn|connection[-_]?string|salt|(^|[-_.])psk|dockerconfigjson|` +
	`(api|access|private|secret|signing|encryption|license|master|client|tls|ssh|` +
	`app|auth|account|session|shared|unseal|hmac|jwt|fernet|integration|routing|service)[-_.]?key`

var (
	// The word must end the name, unlike in secretName or tokenTTL.
	secretName = spelling.Pattern(`(?i)(` + secretWords + `)(s|[-_]?(data|value|hash|base|base64|b64|string|json|pem|\d))?$`)
	// These end so too, but only name a Secret, as existingSecret does.
	referenceName = spelling.Pattern(`(?i)existing|pullsecret|tlssecret|automount`)
	// In a section such as credentials, these say where the secrets go.
	settingName = spelling.Pattern(`(?i)(name|namespace|path|type|kind)$`)
)

// IsName reports whether a key, variable or flag of this name holds a secret.
func IsName(name string) bool {
	return secretName().MatchString(name) && !referenceName().MatchString(name)
}

// IsData reports whether a field of an object of the given kind is in a Secret's data.
func IsData(kind string, field model.Path) bool {
	return kind == "Secret" && len(field) > 0 && (field[0].Key() == "data" || field[0].Key() == "stringData")
}

// IsManifest reports whether a manifest is a Secret, even one that does not parse.
func IsManifest(m *render.Manifest) bool {
	return m.Kind == "Secret" || m.Kind == "" && strings.Contains(m.Text, "kind: Secret")
}

// A tree gives the value at a path of a values tree or a document.
type tree func(model.Path) any

func treeOf(values any) tree {
	return func(p model.Path) any {
		value, _ := model.Lookup(values, p)
		return value
	}
}

func (t tree) text(p model.Path) string {
	text, _ := t(p).(string)
	return text
}

// inData reports whether a path leads into the data of a Secret, which may be
// an item of a List, or stand among values, or be one that Kustomize is to make.
func (t tree) inData(p model.Path) bool {
	for i, step := range p {
		if step.Key() == "stringData" || step.Key() == "data" && t.text(p[:i].Child("kind")) == "Secret" ||
			step.Key() == "literals" && i >= 2 && p[i-2].Key() == "secretGenerator" {
			return true
		}
	}
	return false
}

// named reports whether a path has a name for a secret: its key, the name
// beside it as in env, the path beside it as in a JSON patch, or the flag before it as in args.
func (t tree) named(p model.Path) bool {
	switch last := p.Last(); {
	case last.Key() == "value":
		return IsName(t.text(p.Parent().Child("name"))) || t.text(p.Parent().Child("op")) != "" && IsName(t.text(p.Parent().Child("path")))
	case last.Index() > 0:
		if flag := t.text(p.Parent().Item(last.Index() - 1)); strings.HasPrefix(flag, "-") && !strings.HasPrefix(t.text(p), "-") {
			return IsName(flag) && !strings.Contains(flag, "=")
		}
		fallthrough
	case last.IsIndex():
		return IsName(p.Parent().Last().Key())
	}
	return IsName(p.Last().Key())
}

// marks reports whether the place of a value makes it a secret. A switch is none.
func (t tree) marks(p model.Path) bool {
	return t.inData(p) || t.named(p) && model.TypeOf(t(p)) != model.TypeBoolean
}

// inSection reports whether a values key stands at most depth levels inside a
// map such as credentials, whose entries may be called anything. In an object,
// such a map only refers to a Secret.
func (t tree) inSection(key model.Path, depth int) bool {
	around := key.UpToList().Parent()
	return slices.ContainsFunc(around[max(len(around)-depth, 0):], func(step model.Step) bool { return IsName(step.Key()) }) &&
		!model.HoldsLabels(key.Parent()) && !settingName().MatchString(key.Last().Key()) && !referenceName().MatchString(key.Last().Key()) &&
		model.TypeOf(t(key)) != model.TypeBoolean
}

package workspace

import "helm-tweak/render/secret"

// Secrets returns the values in which a secret.Veil looks for secrets.
func (s *Snapshot) Secrets() secret.Values {
	return secret.Values{Merged: s.Effective(), Layers: s.Layers, Defaults: s.Defaults()}
}

package check_test

import (
	"regexp"
	"strings"
	"testing"

	"helm-tweak/model"
	"helm-tweak/render/check"
)

// encrypted returns a file as SOPS writes it, with ENC-str and the like in place of each encrypted value.
func encrypted(t testing.TB, text string) model.Layer {
	text += "\nsops:\n  age: [{recipient: age1example, enc: key}]\n  mac: ENC-str\n  version: 3.9.0\n"
	return layer(t, "secrets.yaml", regexp.MustCompile(`ENC-(\w+)`).ReplaceAllString(text, `"ENC[AES256_GCM,data:bm8=,iv:aXY=,tag:dGFn,type:$1]"`))
}

func TestEncryptedValuesAreNotJudged(t *testing.T) {
	const note = "info placeholder"
	s := open(t, shopChart, check.Config{})
	for _, c := range []struct{ secrets, clear, want string }{
		{"replicaCount: ENC-int\nlogLevel: ENC-str\nservice: {port: ENC-int}", "", note},
		{"fullnameOverride: ENC-str\nimage: {tag: ENC-str}\nresources: {limits: {memory: ENC-str}}", "", note},
		{"livenessProbe: {periodSeconds: ENC-int}\ntolerations: [{key: ENC-str, operator: ENC-str, effect: ENC-str}]", "", note},
		{"extraEnv: [ENC-comment, {name: ENC-str, value: ENC-str}, {name: ENC-str, value: ENC-str}]", "", note},
		{"files: {a.json: ENC-str}", "", note},
		// The switch may be off, and then nothing is required.
		{"payments: {enabled: ENC-bool}", "", note},
		// The limit may be high enough.
		{"replicaCount: ENC-int\nresources: {limits: {memory: ENC-str}}", "resources: {requests: {memory: 64Gi}}", note},
		{"replicaCount: ENC-int", "persistence: {size: 1GB}", "error quantity persistence.size; " + note},
		{"replicaCount: ENC-int", "payments: {enabled: true}", "error template payments.merchantId; " + note},
		{"replicaCount: ENC-int\npodSecurityContext: {runAsUsr: ENC-int}", "", "error field podSecurityContext.runAsUsr; " + note},
		{"replicaCount: ENC-int\npersistence: {size: 1GB}\nlogLevl: ENC-str", "", "error quantity persistence.size; warning unused-key logLevl; " + note},
	} {
		t.Run(c.secrets, func(t *testing.T) {
			found := s.check(append(file(t, c.clear), encrypted(t, c.secrets)))
			if summary(found) != c.want {
				t.Fatalf("got  %s\nwant %s", brief(found), c.want)
			}
			for _, f := range found {
				if (f.File == "secrets.yaml" || f.Rule == "template") != (len(f.Fixes) == 0) {
					t.Errorf("only the file in clear may have fixes, but got %s", describe([]check.Finding{f}))
				}
			}
			if last := found[len(found)-1]; last.File != "secrets.yaml" || last.Line != 1 || !strings.HasPrefix(last.Message, "not checked: ") {
				t.Errorf("the note is %s", describe([]check.Finding{last}))
			}
		})
	}
}

func TestWhatAnEncryptedValueBreaksHidesNothing(t *testing.T) {
	s := open(t, chartOf(t, map[string]string{
		"values.yaml":        "size: 1\nlabel: a\n",
		"values.schema.json": `{"additionalProperties": false, "properties": {"size": {}, "label": {}, "tier": {"enum": ["gold"]}}}`,
		"templates/a.yaml":   "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, labels: {a: {{ quote .Values.label }}}}\n# {{ .Values.tier }} {{ gt .Values.size 2.0 }}",
	}), check.Config{})
	layers := append(file(t, "label: a b"), encrypted(t, "size: ENC-int\ntier: ENC-str"))
	if found := s.check(layers); summary(found) != "error label label; info placeholder" || !strings.Contains(found[1].Message, "the 2 values") {
		t.Errorf("got %s", brief(found))
	}
}

func TestAnOverriddenEncryptedValueNeedsNoNote(t *testing.T) {
	layers := model.Layers{encrypted(t, "replicaCount: ENC-int"), layer(t, "values.yaml", "replicaCount: 2")}
	if found := open(t, shopChart, check.Config{}).check(layers); len(found) > 0 {
		t.Errorf("got %s", brief(found))
	}
}

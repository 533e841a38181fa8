package secret_test

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/secret"
)

func layer(t *testing.T, text string) model.Layer {
	doc, err := model.ParseDocument("values.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return model.Layer{Document: doc}
}

func pem(kind, body string) string {
	return "-----BEGIN " + kind + "-----\n" + body + "\n-----END " + kind + "-----\n"
}

func indented(text string) string {
	return "  " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n  ") + "\n"
}

// The tokens are put together here, so that no scanner takes this file for a leak.
func TestCredentialsAreKnownByContent(t *testing.T) {
	const tail = "LEAK0123456789abcdefghijklmnopqrstu"
	for _, text := range []string{
		pem("RSA PRIVATE KEY", tail), pem("OPENSSH PRIVATE KEY", "a\n"+tail), pem("PGP PRIVATE KEY BLOCK", tail), "-----BEGIN PRIVATE KEY-----\n" + tail,
		fmt.Sprintf("%q", pem("EC PRIVATE KEY", tail)), "deploy: |\n" + indented(pem("PRIVATE KEY", tail)),
		"https://hooks.slack.com/services/T0/B0/" + tail, "https://discord.com/api/webhooks/1/" + tail, "https://a.webhook.office.com/webhookb2/a@b/IncomingWebhook/" + tail,
		"https://events.pagerduty.com/integration/" + tail + "/enqueue", "https://api.telegram.org/bot1:" + tail,
		"https://" + tail + "@example.org/r.git", "https://" + tail + ":x-oauth-basic@example.org", "https://example.org/?a=b&access_token=LEAK", "https://example.org/?sig=" + tail,
		"ghp_" + tail, "glpat-" + tail, "xoxb-" + tail, "AKIA" + "LEAK0123456789AB", "eyJhbGciOi.eyJzdWIiOi." + tail,
		"run --api-key LEAK3 --port 80", "OTEL_EXPORTER_OTLP_HEADERS=x-team=LEAK",
		"Authorization: Bearer LEAKabc", "Bearer LEAK1abcd", `{"Authorization": "Basic LEAK"}`,
		"postgres://u:LEAK/with/slash@db/x", "postgres://u:12/LEAK@db/x", "root:LEAK@tcp(db:3306)/x", "jdbc:oracle:thin:u/LEAK@db",
		"SECRET_KEY_BASE=LEAK", "a: b\npassword: |\n  one\n  LEAK\nc: d", "- name: DB_PASSWORD\n  value: LEAK", "kind: Secret\ndata:\n  a: LEAK",
		"app.yaml: |\n  token: >-\n    LEAK",
	} {
		r := secret.NewRedactor(nil)
		file := "note: |\n" + indented(text)
		hidden := []any{secret.Text(text), r.Value(model.Keys("note"), text), r.Object(model.Values{"note": text}), r.File(file), r.File(fmt.Sprintf("note: %q", text))}
		for n := range strings.Count(file, "\n") {
			hidden = append(hidden, r.Line(&render.Manifest{Text: file}, n+1))
		}
		if shown := fmt.Sprint(hidden); strings.Contains(shown, "LEAK") || !r.IsSecret(model.Keys("note"), text) {
			t.Errorf("%q shows as %s", text, shown)
		}
	}
	for _, text := range []string{"Basic " + base64.StdEncoding.EncodeToString([]byte("me:word")), base64.StdEncoding.EncodeToString([]byte(pem("PRIVATE KEY", tail)))} {
		if hidden := secret.Text(text); !strings.HasSuffix(hidden, secret.Mask) {
			t.Errorf("%q shows as %s", text, hidden)
		}
	}
}

func TestHarmlessTextsShow(t *testing.T) {
	digest := "@sha256:" + strings.Repeat("0123abcd", 8)
	for _, text := range []string{
		"nginx:1.27" + digest, "oci://registry:5000/charts/web" + digest, "https://example.org:8443/@team/page?tab=readme&key=name", "ssh://git@example.org/r.git", "https://example.org/?key=reports/2024/summary",
		pem("CERTIFICATE", "MIIBszCCAVmgAwIBAgIU"), pem("PUBLIC KEY", "MIIBIjANBgkqhkiG9w0B"), "https://events.pagerduty.com/v2/enqueue", "http://alerts:9093/hooks/deploy",
		"Basic authentication, or a bearer certificate", "asia-southeast1", "password: \"\"\n[next]\nname = a", "secretName: tls\ntokenTTL: 5m", "auth:\n  token: {}\n  user: me",
	} {
		r := secret.NewRedactor(nil)
		if file := "note: |\n" + indented(text); r.Text(text) != text || r.File(file) != file || r.IsSecret(model.Keys("note"), text) {
			t.Errorf("%q shows as %q", text, r.Text(text))
		}
	}
}

func TestValuesOfASecretLayerAreSecret(t *testing.T) {
	from := layer(t, "config: {upstream: LEAK-upstream, zone: LEAK, pin: 73519, n: 3}")
	from.Sensitivity = model.Secret
	substituted := model.Set(model.Keys("smtp"), "LEAK-smtp-host")
	layers := model.Layers{layer(t, "smtp: ${SMTP}\nplain: LEAKY"), from, {Kind: model.Computed, Sensitivity: model.Secret, Flag: &model.Flag{Edit: &substituted}}}
	merged, err := layers.Merge()
	if err != nil {
		t.Fatal(err)
	}
	r := secret.NewRedactor(nil, secret.Values{Merged: merged, Layers: layers})
	for key, value := range model.Walk(merged) {
		if want := key.String() != "plain"; model.IsLeaf(value) && (r.Covers(key, value) != want || r.Hides(key) != want || r.IsSecret(key, value) != want || (r.Value(key, value) == secret.Mask) != want) {
			t.Errorf("%s: want secret to be %t", key, want)
		}
	}
	const text, want = "a: at LEAK-upstream/LEAK:73519 by LEAK-smtp-host, LEAKY", "a: at ***/***:*** by ***, LEAKY"
	if got := r.Line(&render.Manifest{Text: text}, 1); got != want || r.Text(text) != want {
		t.Errorf("got %s", got)
	}
	if got := fmt.Sprint(r.Object(model.Values{"a": 73519.0, "b": "LEAK", "c": 3.0})); got != "map[a:*** b:*** c:3]" {
		t.Errorf("got %s", got)
	}
	if r.IsSecret(model.Keys("smtp"), "${SMTP}") || !r.IsSecret(model.Keys("elsewhere"), model.Values{"a": []any{"LEAK-upstream"}}) {
		t.Error("a reference is no secret, and a copy is one")
	}
}

func TestIsSecret(t *testing.T) {
	r := secret.NewRedactor([]*render.Manifest{{Kind: "Secret", Text: "kind: Secret\nstringData: {a: into-a-secret}"}})
	for _, c := range []struct {
		key   string
		value any
		want  bool
	}{
		{"admin", "into-a-secret", true}, {"password", "a", true}, {"password", 1234.0, true}, {"admin", "elsewhere", false},
		{"password", "", false}, {"password", nil, false}, {"password", "${PW}", false}, {"url", "postgres://u:${PW}@db", false},
		{"password", "${PW:=word}", true}, {"token", true, false}, {"existingSecret", "db", false},
	} {
		if got := r.IsSecret(model.Keys(c.key), c.value); got != c.want {
			t.Errorf("%s: %v gives %t", c.key, c.value, got)
		}
	}
}

func TestOneLineOfAKeyIsHidden(t *testing.T) {
	r := secret.NewRedactor(nil, secret.Values{Merged: model.Values{"deploy.pem": pem("PRIVATE KEY", "MIIEowIBAAKCAQEA\nLEAKowIBAAKCAQEA")}})
	if got := r.Text("    LEAKowIBAAKCAQEA"); got != "    ***" {
		t.Errorf("got %q", got)
	}
}

func TestFileKeepsItsLines(t *testing.T) {
	// What stands between « and » is to be hidden.
	const marked = `# about
spec:
  values:
    replicas: 2 # few
    auth: {user: me, password: «'a b'»}
    credentials:
      cloud: |
        «one»

        «two»
    folded: «"to https://u:word@db and»
      «on"»
    app.yaml: |
      level: info
      token: |
        «three»
      after: shown
---
kind: Secret
stringData:
  anything: «four»
---
secretGenerator:
  - name: a
    literals: [«A=five»]
patches:
  - patch: |
      - op: add
        path: /spec/values/password
        value: «six»
`
	for _, end := range []string{"\n", "\r\n"} {
		marked := strings.ReplaceAll(marked, "\n", end)
		want := ""
		for part := range strings.SplitSeq(marked, "«") {
			if _, after, found := strings.Cut(part, "»"); found {
				part = secret.Mask + after
			}
			want += part
		}
		if got := secret.NewRedactor(nil).File(strings.NewReplacer("«", "", "»", "").Replace(marked)); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestFileTakesAnyText(t *testing.T) {
	parts := []string{
		"password: ", "token:", "a: ", "- ", "\n", "\n", "\n  ", "\n    ", "\r\n", "\r", "{", "}", "[", "]", ", ", "|", ">-", "'", `"`, "&x ", "*x", "!!str ",
		"# ", "word", "é\u2028", "\ufeff", "\n---\n", "stringData:", "-----BEGIN PRIVATE KEY-----", "https://u:p@h",
	}
	random, r := rand.New(rand.NewPCG(1, 1)), secret.NewRedactor(nil)
	for range 20_000 {
		text := ""
		for range 14 {
			text += parts[random.IntN(len(parts))]
		}
		if hidden := r.File(text); strings.Count(hidden, "\n") != strings.Count(text, "\n") {
			t.Fatalf("%q gives %q", text, hidden)
		}
	}
	if got := r.File("tokens: [!!str LEAK-the-first, &a LEAK-the-second, LEAK-the-third]"); strings.Contains(got, "LEAK") {
		t.Errorf("got %s", got)
	}
}

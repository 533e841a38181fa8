package secret_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/secret"
)

func b64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func TestALookedUpSecretIsHiddenInAnyEncoding(t *testing.T) {
	for _, word := range []string{`LEAK&"new"/2 <x>`, "LEAK&1"} {
		r := secret.NewRedactor(nil, secret.Values{Facts: &render.Facts{Secrets: []string{word}}})
		inJSON, _ := json.Marshal(map[string]string{"v": word})
		for _, text := range []string{word, string(inJSON), strconv.Quote(string(inJSON)), url.QueryEscape(word), url.UserPassword("u", word).String()} {
			if shown := r.Message("bad " + text); strings.Contains(shown, "LEAK") {
				t.Errorf("%s shows as %s", text, shown)
			}
		}
		for _, text := range []string{b64("u:" + word), b64("us:" + word + "\n"), b64(string(inJSON)), b64(`{"a":"` + b64("u:"+word) + `"}`)} {
			if shown := r.Text("--basic=" + text + " x"); shown != "--basic=*** x" {
				t.Errorf("%s shows as %s", text, shown)
			}
		}
		if plain := "a: " + b64("nothing to hide"); r.Text(plain) != plain {
			t.Errorf("%s shows as %s", plain, r.Text(plain))
		}
	}
	r := secret.NewRedactor(nil, secret.Values{Facts: &render.Facts{Secrets: []string{`{"db": {"host": "db.shop.svc", "password": "LEAK-in-a-file"}}`}}})
	if shown := r.Message(`db.shop.svc LEAK-in-a-file "--p=LEAK-in…"`); shown != `db.shop.svc *** "--p=***…"` {
		t.Errorf("parts show as %s", shown)
	}
}

func TestWhatALookupFoundEarlierIsHidden(t *testing.T) {
	version := func(word, level, more string) *render.Manifest {
		return &render.Manifest{Kind: "ConfigMap", Name: "a", Text: fmt.Sprintf(
			"plain: %[1]s\nbasic: %[2]s\nlevel: %[3]s\nargs: [%[4]s--p=%[1]s, --level=%[3]s]\nfile: |\n  level %[3]s\n  login %[1]s\n", word, b64("u:"+word), level, more)}
	}
	old, now := version("LEAK-old-1", "verbose", ""), version("LEAK-new-2", "quiet", "--first, ")
	renamed := *now
	renamed.Name = "b"
	for name, r := range map[string]*secret.Redactor{
		"renamed":  secret.NewRedactor([]*render.Manifest{old, &renamed}, secret.Values{Facts: &render.Facts{Secrets: []string{"LEAK-new-2"}, Deployed: []*render.Manifest{old}}}),
		"compared": secret.NewRedactor([]*render.Manifest{old, now}, secret.Values{Facts: &render.Facts{Secrets: []string{"LEAK-new-2"}}}),
		"deployed": secret.NewRedactor([]*render.Manifest{now}, secret.Values{Facts: &render.Facts{Secrets: []string{"LEAK-new-2"}, Deployed: []*render.Manifest{old}}}),
	} {
		want := "plain: ***\nbasic: ***\nlevel: verbose\nargs: [--p=***, --level=verbose]\nfile: |\n  level verbose\n  login ***\n"
		if shown := r.Text(old.Text); shown != want {
			t.Errorf("%s shows as\n%s", name, shown)
		}
	}
}

func TestAStoredSecretIsNoPublicDefault(t *testing.T) {
	stored := model.Values{"apiKey": "LEAK-api-1"}
	if shown := secret.NewRedactor(nil, secret.Values{Merged: stored, Defaults: stored, Facts: &render.Facts{Stored: stored}}).Text("--k=LEAK-api-1"); shown != "--k=***" {
		t.Errorf("it shows as %s", shown)
	}
}

func TestARefusalOfASecretKeepsItsNames(t *testing.T) {
	sent, live := model.Values{"stringData": model.Values{"a": "LEAK-sent", "b": "xy"}}, model.Values{"data": model.Values{"a": b64("LEAK-live")}}
	for message, want := range map[string]string{
		"ValidatingAdmissionPolicy 'p' with binding 'no-long-words' denied request: too long: LEAK-sent": "ValidatingAdmissionPolicy 'p' with binding 'no-long-words' denied request: too long: ***",
		"Forbidden: field is immutable when `immutable` is set":                                          "Forbidden: field is immutable when `immutable` is set",
		`webhook "a.example.com" denied: 'xy', "LEAK-li" and "map[b:xy]" in {"b": 1}`:                    `webhook "a.example.com" denied: ***, *** and *** in `,
	} {
		if got := secret.Refusal(message, sent, live); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if got := secret.Quotations(`found 'x' after 'LEAK' in "a\"LEAK"`); got != `found 'x' after *** in ***` {
		t.Errorf("a parser's complaint shows as %s", got)
	}
}

func TestATrackingIDAssignsNothing(t *testing.T) {
	for text, want := range map[string]string{
		"ar:/Secret:shop/web": "", `id: "ar:bitnami.com/SealedSecret:shop/web"`: "",
		"example.com/Secret: a/b": "example.com/Secret: ***", "Secret:a/b": "Secret:***",
	} {
		if got := secret.Text(text); got != want && (want != "" || got != text) {
			t.Errorf("%s shows as %s", text, got)
		}
	}
}

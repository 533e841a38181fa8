package secret_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"helm-tweak/model"
	"helm-tweak/render/secret"
)

func TestASyntaxErrorQuotesNoPassword(t *testing.T) {
	name := filepath.Join(t.TempDir(), "v.yaml")
	for _, value := range []string{
		"*hunter2", "[*hunter2]", "&hunter2 [*hunter2]", "!!int hunter2", "!!int a`hunter2", `!!int "a\nhunter2"`, "!!binary hunter2", "!hunter2!x y",
		"{{hunter2}}", "{~: hunter2}", "{[hunter2]: 1}", "{<<: hunter2}", "@hunter2", "%hunter2", `"hunter2\q"`, "hunter2: x", "|hunter2", "'hunter2",
	} {
		data := []byte("user: a\npassword: " + value + "\n")
		if err := os.WriteFile(name, data, 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := model.ParseDocument(name, data)
		if err == nil {
			t.Fatalf("%s parses", value)
		}
		if text := secret.Error(err); strings.Contains(text, "hunter2") || !strings.HasPrefix(text, name+":2: ") {
			t.Errorf("%s gives %s", value, text)
		}
	}
}

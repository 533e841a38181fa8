//go:build integration

package upgrade

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
)

func TestTheServerRefusesTheSameUpdates(t *testing.T) {
	config, err := clientcmd.BuildConfigFromFlags("", cmp.Or(os.Getenv("KUBECONFIG"), "absent"))
	if err != nil || !strings.HasPrefix(config.Host, "https://127.0.0.1:") {
		t.Fatal("run this test under .ci/with-apiserver")
	}
	for i, c := range changes {
		name := fmt.Sprintf("update-%d-%d", os.Getpid(), i)
		apply := func(body string, flags ...string) ([]byte, error) {
			text := c.manifest(name, body).Text
			if c.kind == "CustomResourceDefinition" {
				text = strings.Replace(strings.Replace(text, "example.com", name+".example.com", 1), "{name: "+name, "{name: things."+name+".example.com", 1)
			}
			cmd := exec.Command("kubectl", append([]string{"apply", "--server-side", "-f", "-"}, flags...)...)
			cmd.Stdin = strings.NewReader(text)
			return cmd.CombinedOutput()
		}
		if out, err := apply(c.before); err != nil {
			t.Fatalf("%s %s: %s", c.kind, c.before, out)
		}
		if c.kind == "CustomResourceDefinition" {
			if out, err := exec.Command("kubectl", "wait", "--for=condition=Established", "crd", "things."+name+".example.com").CombinedOutput(); err != nil {
				t.Fatalf("%s", out)
			}
		}
		if out, err := apply(c.after, "--dry-run=server"); (err != nil) != (c.refused != "") {
			t.Errorf("%s from %s to %s: the server says %.300s", c.kind, c.before, c.after, out)
		}
	}
}

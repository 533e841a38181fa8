package tui

import (
	"strings"
	"testing"

	"helm-tweak/ui/internal/tui/uitest"
)

func TestAWrappersValueIsEditedInItsOwnFile(t *testing.T) {
	d := browse(t, uitest.Repository(t, "wrapper-charts")).Open("shop")
	d.Set("front.image.tag", "2.1.0").Shows("web:2.1.0")
	d.Press("ctrl+s").Changes("+++ apps/shop/values.yaml\n-    tag: 2.0.0\n+    tag: 2.1.0\n")
}

func TestAValueIsEditedWhereTerraformSpellsIt(t *testing.T) {
	d := browse(t, uitest.Repository(t, "terraform-values")).Open("web shop")
	d.Set("resources.requests.memory", "192Mi").Shows("192Mi").Hides("128Mi")
	d.Set("port", "9091").Shows("containerPort: 9091")
	d.Press("u").Shows("containerPort: 9090")
	d.Press("ctrl+s").Changes("+++ infra/main.tf\n-  requests = { cpu = \"250m\", memory = \"128Mi\" }\n+  requests = { cpu = \"250m\", memory = \"192Mi\" }\n")
}

func TestAChangeOnDiskIsNotMergedIntoTerraform(t *testing.T) {
	d := browse(t, uitest.Repository(t, "terraform-values")).Open("web shop").Set("port", "9091")
	theirs := strings.Replace(uitest.Read(t, "infra/main.tf"), `"jobs"`, `"tasks"`, 1)
	uitest.Write(t, "infra/main.tf", theirs)
	d.Press("ctrl+s").Shows("changed by another program")
	if got := uitest.Read(t, "infra/main.tf"); got != theirs {
		t.Errorf("the file is now\n%s", got)
	}
}

func TestADraftHoldsAnEditToTerraform(t *testing.T) {
	dir := uitest.Repository(t, "terraform-values")
	d := browse(t, dir).Open("web shop").Set("port", "9091")
	d.drafts.own = nil // as if it had been killed
	browse(t, dir).Shows("Unsaved edits found").Press("y").Open("web shop").Shows("containerPort: 9091")
}

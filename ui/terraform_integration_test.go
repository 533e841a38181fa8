//go:build integration

package ui

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"helm-tweak/ui/internal/tui/uitest"
)

// planned returns what Terraform's own provider renders for the releases of a root.
// Each becomes a helm_template, which takes the same arguments and needs no cluster.
func planned(t *testing.T, repository, root string) []byte {
	t.Helper()
	plugins, dir := os.Getenv("TERRAFORM_PLUGINS"), t.TempDir()
	if plugins == "" {
		t.Fatal("TERRAFORM_PLUGINS must name the folder that holds the Helm provider; .ci/run sets it")
	}
	if err := os.CopyFS(dir, os.DirFS(repository)); err != nil {
		t.Fatal(err)
	}
	root = filepath.Join(dir, root)
	var manifests []string
	files, _ := fs.Glob(os.DirFS(root), "*.tf")
	for _, name := range files {
		text := uitest.Read(t, filepath.Join(root, name))
		for _, m := range regexp.MustCompile(`resource "helm_release" "(\w+)" \{\n( *(?:count|for_each) )?`).FindAllStringSubmatch(text, -1) {
			if m[2] == "" {
				manifests = append(manifests, "[data.helm_template."+m[1]+".manifest]")
			} else {
				manifests = append(manifests, "[for each in data.helm_template."+m[1]+" : each.manifest]")
			}
		}
		uitest.Write(t, filepath.Join(root, name), strings.ReplaceAll(text, `resource "helm_release"`, `data "helm_template"`))
	}
	uitest.Write(t, filepath.Join(root, "output.tf"), "output \"all\" {\n  sensitive = true\n  value = join(\"\\n---\\n\", concat("+strings.Join(manifests, ", ")+"))\n}\n")
	output(t, root, "terraform", "init", "-plugin-dir", plugins)
	output(t, root, "terraform", "plan", "-input=false", "-out=plan")
	plan := decoded[struct {
		Changes map[string]struct{ After string } `json:"output_changes"`
	}](t, output(t, root, "terraform", "show", "-json", "plan"))
	return []byte(plan.Changes["all"].After)
}

// computed has the functions and the forms of set whose results are easy to get wrong.
const computed = `
variable "tiers" {
  type    = map(object({ size = optional(number, 2), tags = optional(list(string), []) }))
  default = { a = {}, b = { size = 3, tags = ["x", ""] } }
}

resource "helm_release" "tier" {
  for_each = var.tiers
  name     = "tier-${each.key}"
  chart    = local.chart

  values = compact(["", jsonencode({ podAnnotations = merge({ z = "1" }, { for k, v in {
    coalesce = coalesce("", null, "c"), length = [length("é1"), length({ a = 1 })], lookup = lookup({ a = 1 }, "b", 2), one = [one([]), one(["o"])]
    replace  = [replace("a.b", ".", "-"), replace("a1", "/[0-9]/", "$0$0")], paths = [basename("a/b.c"), dirname("a/b.c")]
    folds    = [alltrue([true, false]), anytrue([true, false]), sum([1, 2.5])], hashes = [sha256("a"), base64decode(base64encode("é"))]
    tests    = [startswith("ab", "a"), endswith("ab", "a"), strcontains("ab", "b"), fileexists("none"), try(var.tiers.c, "none")]
  } : k => jsonencode(v) }) }), <<-EOT
    extraArgs:
      - first
    %{~for tag in compact(each.value.tags)}
      - ${tag}
    %{~endfor}
  EOT
  ])

  set = [for name, value in { replicaCount = each.value.size, "image.tag" = 1.10, logLevel = "a\\,b" } : { name = name, value = value }]
}
`

func TestReleasesRenderAsInTerraform(t *testing.T) {
	t.Setenv("CHECKPOINT_DISABLE", "1")
	dir := uitest.Repository(t, "terraform-values")
	// These need a backend and another provider.
	for _, name := range []string{"tenants.tf", "namespaces.tf"} {
		if err := os.Remove(filepath.Join(dir, "infra", name)); err != nil {
			t.Fatal(err)
		}
	}
	main := filepath.Join(dir, "infra/main.tf")
	uitest.Write(t, main, strings.Replace(uitest.Read(t, main), "kubernetes_namespace_v1.shop.metadata[0].name", `"shop"`, 1)+computed)
	sameManifests(t, dir, planned(t, dir, "infra"))

	const hard = `"${a}" %{b} $${c}, \d`
	for _, edit := range [][]string{
		{"web", "port", "81"}, {"web", "env[0].name", hard}, {"web", "extraArgs[0]", hard}, {"web", "resources.requests.cpu", "1"},
		{"worker-eu", "logLevel", "warn"}, {"worker-eu", "podAnnotations.a", hard}, {"tier-b", "replicaCount", "5"}, {"tier-a", "podAnnotations.z", hard},
	} {
		output(t, dir, binary(t), "set", ".", "--force", "--release", edit[0], edit[1], edit[2])
	}
	sameManifests(t, dir, planned(t, dir, "infra"))
}

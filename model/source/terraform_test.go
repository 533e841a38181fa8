package source_test

import (
	"regexp"
	"strings"
	"testing"

	"helm-tweak/model"
	"helm-tweak/model/source"
)

// resourceWith returns a release of the checkout's chart, with more arguments.
func resourceWith(arguments string) string {
	return "resource \"helm_release\" \"web\" {\n  name  = \"web\"\n  chart = \"./chart\"\n" + arguments + "\n}\n"
}

func encoding(object string) string { return resourceWith("  values = [yamlencode(" + object + ")]") }

var unknownToken = regexp.MustCompile(`__unknown_(\w+)_[0-9a-f]{6}__`)

func TestTerraformsReleases(t *testing.T) {
	const module = "variable \"n\" {\n  default = 1\n}\noutput \"twice\" {\n  value = var.n * 2\n}\n"
	for name, c := range map[string]catalogCase{
		"unknowns by key and inside text": {files{"main.tf": encoding(`{a = 1, b = data.x.y.arn, c = "https://${aws_lb.x.dns}/p", d = [uuid(), 2]}`)},
			`web {a: 1, b: <arn>, c: "https://<dns>/p", d: [<value>, 2]}`},
		"a text with an unknown part decides nothing": {files{"main.tf": encoding(`{a = "x${data.x.y.z}" == "x" ? 1 : 2, b = length("x${data.x.y.z}")}`)}, "web {a: <z>, b: <z>}"},
		"a variable without a value":                  {files{"main.tf": "variable \"v\" {}\n" + resourceWith("values = [\"a: ${var.v}\\nb: 1\"]")}, "web {a: <v>, b: 1}"},
		"unknown lines":                               {files{"main.tf": resourceWith("values = [<<E\na: 1\n%{ if data.x.y.z ~}\nb: 1\n%{ endif ~}\nc: 1\nE\n]")}, "web {a: 1, c: 1}"},
		"written arguments": {files{"main.tf": "resource \"kubernetes_namespace\" \"n\" {\n metadata {\n name = \"shop\"\n }\n}\nresource \"x_y\" \"z\" {\n size = 3\n}\n" +
			resourceWith("namespace = kubernetes_namespace.n.id\nvalues = [yamlencode({a = x_y.z.size, b = try(x_y.z.arn, 1)})]")}, "shop/web {a: 3, b: <arn>}"},
		"an output": {files{"m/main.tf": module, "main.tf": "module \"m\" {\n source = \"./m\"\n n = 4\n}\n" + encoding(`{a = module.m.twice}`)}, "web {a: 8}"},
		"optional attributes": {files{"main.tf": "variable \"o\" {\n type = object({a = optional(number, 5), b = string})\n}\n" + encoding("var.o"), "terraform.tfvars": "o = {b = 1}"},
			`web {a: 5, b: "1"}`},
		"environments": {files{"main.tf": "variable \"n\" {}\nvariable \"m\" {}\n" + encoding("{a = var.n, b = var.m}"), "z.auto.tfvars.json": `{"m": 1, "n": 1}`,
			"prod.tfvars": "n = 2", "env/qa/terraform.tfvars": "n = 3"}, "prod/web {a: 2, b: 1}; qa/web {a: 3, b: 1}"},
		"an override file": {files{"main.tf": encoding("{a = 1}"), "a_override.tf": "resource \"helm_release\" \"web\" {\n name = \"other\"\n}\n"}, "other {a: 1}"},
		"OpenTofu's file":  {files{"main.tf": encoding("{a = 1}"), "main.tofu": encoding("{a = 2}")}, "web {a: 2}"},
		"a value becomes text first": {files{"main.tf": resourceWith(`set = [{name = "a", value = 1.10}, {name = "b", value = null}, {name = "c.d", value = "[1]", type = "literal"}]`)},
			`web {a: "1.1", b: "", c.d: [1]}`},
		"a file outside the repository":   {files{"main.tf": encoding(`{a = file("../outside")}`)}, "web {a: <value>}"},
		"an unknown name":                 {files{"main.tf": strings.Replace(resourceWith(""), `"web"`+"\n", `"web-${terraform.workspace}"`+"\n", 1)}, "skipped main.tf"},
		"an unknown version":              {files{"main.tf": strings.Replace(resourceWith("version = data.x.y.z"), "./chart", "oci://example.com/web", 1)}, "skipped main.tf"},
		"a remote module":                 {files{"main.tf": "module \"x\" {\n source = \"terraform-module/release/helm\"\n}\nmodule \"y\" {\n source = \"a/vpc/aws\"\n}\n"}, "skipped main.tf"},
		"JSON":                            {files{"main.tf.json": `{"resource": {"helm_release": {}}}`}, "skipped main.tf.json"},
		"no instance":                     {files{"main.tf": resourceWith("for_each = {}")}, ""},
		"off, with a sample of variables": {files{"main.tf": resourceWith("for_each = {}"), "prod.tfvars.example": ""}, "skipped main.tf"},
		"a module without one":            {files{"main.tf": "module \"m\" {\n source = \"./m\"\n count = 0\n}\n", "m/main.tf": resourceWith("")}, ""},
		"an instance in one environment":  {files{"main.tf": "variable \"n\" {}\n" + resourceWith("count = var.n"), "dev.tfvars": "n = 0", "prod.tfvars": "n = 1"}, "prod/web {}"},
		"an Application as an object":     {files{"main.tf": "locals {\n m = {kind = \"Application\"}\n}\nresource \"kubernetes_manifest\" \"a\" {\n manifest = local.m\n}\n"}, "skipped main.tf"},
		"a HelmRelease in a template":     {files{"main.tf": "resource \"kubectl_manifest\" \"a\" {\n yaml_body = templatefile(\"r.tftpl\", {})\n}\n", "r.tftpl": "kind: HelmRelease\n"}, "skipped main.tf"},
		"another object":                  {files{"main.tf": resourceWith("") + "resource \"kubectl_manifest\" \"a\" {\n yaml_body = \"kind: Service\"\n}\n"}, "web {}"},
		"a syntax error":                  {files{"main.tf": resourceWith(""), "other.tf": "locals {"}, "broken other.tf"},
		"a resource twice":                {files{"main.tf": resourceWith(""), "other.tf": resourceWith("")}, "broken other.tf"},
		"modules in a loop":               {files{"main.tf": "module \"m\" {\n source = \"./m\"\n}\n", "m/main.tf": "module \"m\" {\n source = \"../m\"\n}\n" + resourceWith("count = 0")}, "broken m/main.tf"},
		"locals in a loop":                {files{"main.tf": "locals {\n a = local.b\n b = local.a\n}\n" + encoding("{a = local.a}")}, "web {a: <b>}"},
	} {
		t.Run(name, func(t *testing.T) {
			checkout(t, c.files)
			catalog := source.Open(".").Catalog()
			if got := unknownToken.ReplaceAllString(summary(t, catalog), "<$1>"); got != c.want {
				t.Errorf("got  %s\nwant %s\n%v", got, c.want, catalog.Skipped)
			}
		})
	}
}

func TestAnUnknownValueChangesWithWhatItHangsOn(t *testing.T) {
	const lookup = "data \"x\" \"y\" {\n  name = \"one\"\n}\nlocals {\n  arn = data.x.y.arn\n}\n"
	checkout(t, files{"main.tf": encoding("{a = local.arn}"), "data.tf": lookup})
	r := source.Open(".").Catalog().Releases[0]
	for text, differs := range map[string]bool{
		strings.Replace(lookup, "one", "two", 1): true, strings.Replace(lookup, "y.arn", "y.id", 1): true, "# why\n" + lookup + "locals {\n b = 1\n}\n": false,
	} {
		if got := outcome(r, unsaved(files{"data.tf": text})) != outcome(r, model.ReadFile); got != differs {
			t.Errorf("with this text, that the release differs is %v:\n%s", got, text)
		}
	}
}

func TestAnArgumentThatIsNotModelledIsNoted(t *testing.T) {
	checkout(t, files{"main.tf": resourceWith("  wait = true\n  reuse_values = true\n  reset_values = false\n  postrender {\n    binary_path = \"x\"\n  }")})
	got := source.Open(".").Catalog().Releases[0].Unmodelled()
	if len(got) != 2 || got[0].Field != "reuse_values" || got[0].Line != 5 || got[1].Field != "postrender" || got[1].Line != 7 {
		t.Errorf("got %v", got)
	}
}

func TestAnEditToTerraformLeavesOtherBytesAlone(t *testing.T) {
	const (
		object  = "{\n    a = 1 # one\n    m = { x = \"y\", z = local.l }\n    l = [\n      \"p\",\n      \"q\"\n    ]\n    v = var.v\n    c = var.v * 2\n  }"
		heredoc = "  values = [<<-E\n    a: 1 # one\n    m:\n      x: $${y}\n\n      w: \"${var.w}\"\n    r: ${local.l}/web\n    t: 1\n  E\n  ]"
		around  = "locals {\n  l = \"far\"\n}\nvariable \"v\" {}\nvariable \"w\" {}\n"
	)
	key := func(dotted string) model.Path { return model.Keys(strings.Split(dotted, ".")...) }
	inObject, inHeredoc := encoding(object), resourceWith(heredoc)
	inSets := resourceWith("  set {\n    name  = \"a\"\n    value = 1\n  }\n  set_list = [{ name = \"l\", value = [\"p\"] }]")
	for name, c := range map[string]struct {
		main     string
		edit     model.Edit
		old, new string // in the file that changes, or else "" and a part of the error
	}{
		"a number":                {inObject, model.Set(key("a"), 2.5), "a = 1 #", "a = 2.5 #"},
		"text stays text":         {inObject, model.Set(key("m.x"), `"${a}" %{b} $${c}`+"\n"), `"y"`, `"\"$${a}\" %%{b} $\u0024{c}\n"`},
		"a local":                 {inObject, model.Set(key("m.z"), "near"), `"far"`, `"near"`},
		"a new key":               {inObject, model.Set(key("w"), 1.0), "var.v * 2\n", "var.v * 2\n    w = 1\n"},
		"a key on one line":       {inObject, model.Set(model.Keys("m", "a.b/c"), true), "local.l }", `local.l, "a.b/c" = true }`},
		"a new map":               {inObject, model.Set(key("n.for"), nil), "* 2\n", "* 2\n    n = {\n      \"for\" = null\n    }\n"},
		"a last item":             {inObject, model.Insert(key("l").Item(2), "r"), "\"q\"\n", "\"q\",\n      \"r\"\n"},
		"a first item":            {inObject, model.Insert(key("l").Item(0), "o"), `"p"`, "\"o\",\n      \"p\""},
		"a line goes":             {inObject, model.Delete(key("a")), "    a = 1 # one\n", ""},
		"a key goes":              {inObject, model.Delete(key("m.x")), `x = "y", `, ""},
		"a new name":              {inObject, model.Rename(key("m"), "n"), "m = {", "n = {"},
		"arithmetic":              {inObject, model.Set(key("c"), 9.0), "", "open main.tf:12"},
		"a variable of two keys":  {inObject, model.Set(key("v"), 9.0), "", "feeds other values too; open terraform.tfvars:1"},
		"in a heredoc":            {inHeredoc, model.Set(key("a"), "${x}"), "a: 1 #", "a: $${x} #"},
		"after an escape":         {inHeredoc, model.Set(key("m.x"), "${z}"), "$${y}", "$${z}"},
		"an escape goes":          {inHeredoc, model.Set(key("m.x"), "{y}x"), "$${y}", `"{y}x"`},
		"lines of a heredoc":      {inHeredoc, model.Set(key("n.o"), 1.0), "t: 1\n", "t: 1\n    \"n\":\n      o: 1\n"},
		"a heredoc's line goes":   {inHeredoc, model.Delete(key("r")), "    r: ${local.l}/web\n", ""},
		"its first line goes":     {inHeredoc, model.Delete(key("a")), "    a: 1 # one\n", ""},
		"beside an interpolation": {inHeredoc, model.Set(key("r"), "far/shop"), "}/web", "}/shop"},
		"over an interpolation":   {inHeredoc, model.Set(key("r"), "near/shop"), "", "open main.tf:10"},
		"an interpolation":        {inHeredoc, model.Set(key("m.w"), "new"), `"old"`, `"new"`},
		"in a string":             {resourceWith(`values = ["a: \"x\"\nb: 1"]`), model.Set(key("b"), "1"), `b: 1"`, `b: \"1\""`},
		"in a template":           {resourceWith(`values = [templatefile("v.tftpl", { on = true })]`), model.Set(key("b"), "%{"), "b: 1", `b: "%%{"`},
		"no values yet":           {resourceWith(""), model.Set(key("a"), 1.0), "\n\n}", "\n\n\n  values = [yamlencode({\n    a = 1\n  })]\n}"},
		"an entry":                {inSets, model.Set(key("a"), 3.0), "value = 1", "value = 3"},
		"an entry with a comma":   {inSets, model.Set(key("a"), "x,y"), "value = 1", `value = "x\\,y"`},
		"a string without a type": {inSets, model.Set(key("a"), "true"), "", `open main.tf:4 and add type = "string"`},
		"an entry goes":           {inSets, model.Delete(key("a")), "  set {\n    name  = \"a\"\n    value = 1\n  }\n", ""},
		"an entry's list":         {inSets, model.Insert(key("l").Item(1), "q"), `["p"]`, `["p", "q"]`},
	} {
		for _, newline := range []string{"\n", "\r\n"} {
			t.Run(name, func(t *testing.T) {
				ends := strings.NewReplacer("\n", newline).Replace
				all := files{"main.tf": ends(c.main), "around.tf": ends(around), "terraform.tfvars": ends("v = 1\nw = \"old\"\n"), "v.tftpl": ends("a: 1\n%{ if on ~}\nb: 1\n%{ endif ~}\n")}
				checkout(t, all)
				v := valuesOf(t, source.Open(".").Catalog().Releases[0])
				doc, _, err := v.Intercept(c.edit)
				if i, set := v.Layers.Setter(c.edit.Path); doc == nil && err == nil {
					if !set || c.edit.Op != model.OpSet {
						i = v.Target
					}
					doc, err = v.Layers[i].Document.Apply(c.edit)
				}
				if c.old == "" {
					if err == nil || !strings.Contains(err.Error(), c.new) {
						t.Fatalf("the error is %v; want %q", err, c.new)
					}
					return
				}
				must(t, err)
				if got, want := string(doc.Bytes()), strings.Replace(all[doc.Name()], ends(c.old), ends(c.new), 1); got != want || want == all[doc.Name()] {
					t.Errorf("%s is\n%q\nwant\n%q", doc.Name(), got, want)
				}
			})
		}
	}
}

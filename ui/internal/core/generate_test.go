package core

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// A generated repository has more to it than can be read from the checkout.
type generated struct {
	*rand.Rand
	files fileTree
	// hidden are laid over the files by whoever has the cluster and the network:
	// Secrets, and what a generator would give.
	hidden fileTree
	// protected are the files that may hold a secret.
	protected map[string]bool
	secrets   []string
}

var environments = []string{"dev", "prod", "staging"}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func (g *generated) maybe() bool { return g.IntN(2) == 0 }

// values returns a layer. There are few choices, so that layers often repeat each other and the defaults.
func (g *generated) values() string {
	var b strings.Builder
	fmt.Fprintf(&b, "replicas: %d # as agreed\n", oneOf(g.Rand, 1, 2, 2, 2))
	if g.maybe() {
		fmt.Fprintf(&b, "tag: %s\n", oneOf(g.Rand, "a", "b"))
	}
	b.WriteString(oneOf(g.Rand, "", "config:\n  mode: fast\n", "config:\n  mode: fast\n  port: 80\n", "config:\n  mode: &mode slow\n  fallback: *mode\n"))
	return b.String()
}

// secret returns a layer with a password, which environments often have in common.
func (g *generated) secret() string {
	if len(g.secrets) == 0 || g.IntN(4) == 0 {
		g.secrets = append(g.secrets, fmt.Sprintf("hunter-%d-two", len(g.secrets)))
	}
	return "auth:\n  password: " + g.secrets[len(g.secrets)-1] + "\n"
}

func generate(seed uint64) *generated {
	g := &generated{Rand: rand.New(rand.NewPCG(seed, 18)), files: fileTree{}, hidden: fileTree{}, protected: map[string]bool{}}
	g.files.addChart("charts/web-1", "web", "1.0.0", "replicas").addChart("charts/web-2", "web", "2.0.0", "size")
	[]func(){g.flux, g.argo, g.helmfile, g.chartEnvironments}[seed%4]()
	if g.maybe() || seed%4 == 3 {
		g.files["charts/umbrella/Chart.yaml"] = "apiVersion: v2\nname: umbrella\nversion: 1.0.0\ndependencies:\n  - {name: web, version: '*', repository: 'file://../web-1'}\n"
		g.files["argo/umbrella.yaml"] = application("umbrella", "tools", "charts/umbrella")
	}
	return g
}

func (g *generated) flux() {
	from := oneOf(g.Rand, "", "  valuesFrom: [{kind: Secret, name: web-values}]\n", "  valuesFrom: [{kind: Secret, name: web-values}]\n")
	g.files["apps/base/kustomization.yaml"] = "resources: [web.yaml]\n"
	g.files["apps/base/web.yaml"] = helmRelease(fluxChart + from + "  values:\n" + indented(g.values(), 4))
	for _, e := range environments {
		patch, postBuild := g.values(), ""
		if g.maybe() {
			password := strings.TrimPrefix(g.secret(), "auth:\n  password: ")
			patch, postBuild = patch+"auth:\n  password: ${PASSWORD}\n", "  postBuild:\n    substituteFrom: [{kind: Secret, name: variables}]\n"
			g.addProtected("clusters/"+e+"/variables.yaml", kubeSecret("flux-system", "variables", "PASSWORD: "+password))
		}
		g.files["clusters/"+e+"/apps.yaml"] = fluxKustomization(e, postBuild)
		g.files["apps/"+e+"/kustomization.yaml"] = "resources:\n  - ../base\n"
		if postBuild != "" || g.IntN(4) > 0 {
			g.files["apps/"+e+"/kustomization.yaml"] += "patches:\n  - path: web.yaml\n"
			g.files["apps/"+e+"/web.yaml"] = helmRelease("  values:\n" + indented(patch, 4))
		}
		if name := "clusters/" + e + "/values.yaml"; from != "" && g.maybe() {
			g.addProtected(name, kubeSecret("shop", "web-values", "values.yaml: |\n"+indented(g.secret(), 2)))
		} else if from != "" {
			g.hidden[name] = kubeSecret("shop", "web-values", "values.yaml: 'tag: from-the-cluster'\n")
		}
	}
}

func (g *generated) addProtected(name, text string) { g.files[name], g.protected[name] = text, true }

func (g *generated) argo() {
	shared := oneOf(g.Rand, "/common.yaml", "/common.yaml", "values.yaml")
	g.files["common.yaml"] = g.values()
	for _, e := range environments {
		g.files["argo/web-"+e+".yaml"] = application("web", e, "charts/web-1", shared, "/web/"+e+".yaml")
		g.files["web/"+e+".yaml"] = g.values()
	}
	if g.maybe() {
		g.files["argo/cart.yaml"] = application("cart", "prod", "charts/web-1", oneOf(g.Rand, "/common.yaml", "/web/prod.yaml"))
	}
	if read := oneOf(g.Rand, "/common.yaml", "/web/staging.yaml"); g.IntN(4) > 0 {
		g.files["argo/previews.yaml"] = previews(pullRequests, "charts/web-1", read)
		g.hidden["argo/previews.yaml"] = previews("list: {elements: [{number: '7'}]}", "charts/web-1", read)
	}
}

func (g *generated) helmfile() {
	g.files[".gitignore"], g.files["common.yaml"] = "*.secret.yaml\n", g.values()
	for _, e := range environments {
		g.files[e+"/web.yaml"] = g.values()
		g.addProtected(e+"/web.secret.yaml", g.secret())
		g.files[e+"/helmfile.yaml"] = "releases:\n  - name: web\n    chart: ../charts/web-1\n    values:\n      - ../common.yaml\n      - web.secret.yaml\n      - web.yaml\n" +
			oneOf(g.Rand, "", "      - &shared\n        tag: b\n  - name: cart\n    chart: ../charts/web-1\n    values:\n      - *shared\n",
				"  - name: cart\n    chart: ../charts/web-1\n    values:\n      - web.yaml\n")
	}
}

func (g *generated) chartEnvironments() {
	for _, e := range environments {
		g.files["charts/web-1/values-"+e+".yaml"] = g.values()
	}
}

package kube_test

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"helm-tweak/model"
	"helm-tweak/model/helm"
	"helm-tweak/render/internal/kube"
)

var current = kube.Cluster{Minor: 37}

func read(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func one(t testing.TB, text string, cluster kube.Cluster) *kube.Object {
	t.Helper()
	objects, err := kube.Validate(text, cluster)
	if err != nil || len(objects) != 1 {
		t.Fatalf("got %d objects and error %v from %s", len(objects), err, text)
	}
	return objects[0]
}

func validObjects(t testing.TB) (objects []*kube.Object) {
	for text := range strings.SplitSeq(read(t, "valid.yaml"), "\n---\n") {
		objects = append(objects, one(t, text, current))
	}
	return objects
}

var widgets = sync.OnceValue(func() *kube.Definition {
	stream, _ := os.ReadFile("testdata/widget.yaml")
	return kube.FindDefinition(stream, &kube.Object{APIVersion: "example.com/v1", Kind: "Widget"})
})

func problemsOf(t testing.TB, text string, cluster kube.Cluster) []kube.Problem {
	t.Helper()
	o := one(t, text, cluster)
	if widgets().Defines(o) {
		return append(o.Problems, widgets().Validate(o)...)
	}
	return o.Problems
}

func TestValidObjectsHaveNoProblems(t *testing.T) {
	for _, o := range validObjects(t) {
		for _, p := range problemsOf(t, model.FormatJSON(o.Tree, ""), current) {
			t.Errorf("%s %s: %s", o.Kind, p.Field, p.Message)
		}
	}
}

// Each spoil must give exactly one problem, on the spoilt field unless another is named.
func TestOneSpoilOneProblem(t *testing.T) {
	const pod, web = "spec.template.spec.", "spec.template.spec.containers[0]."
	objects := validObjects(t)
	for _, c := range []struct{ kind, field, value, rule, at string }{
		{"Deployment", "spec.replicas", "-1", "field", ""},
		{"Deployment", "spec.replicas", "99999999999", "field", ""},
		{"Deployment", "spec.selector", "text", "type", ""},
		{"Deployment", "spec.template.metadata.labels", "[a]", "type", ""},
		{"Deployment", "spec.template.metadata.labels.app", "api", "reference", ""},
		{"Deployment", "spec.strategy.rollingUpdate.maxSurge", "0", "field", "spec.strategy.rollingUpdate.maxUnavailable"},
		{"Deployment", pod + "volumes", "{a: b}", "type", ""},
		{"Deployment", pod + "volumes[0].name", "Config", "name", ""},
		{"Deployment", pod + "tolerations[0].effect", "noexecute", "field", ""},
		{"Deployment", pod + "dnsConfig.nameservers[0]", "dns", "field", ""},
		{"Deployment", pod + "hostAliases[0].ip", "''", "field", ""},
		{"Deployment", web + "ports", "80", "type", ""},
		{"Deployment", web + "resources.limits.memory", "1GB", "quantity", ""},
		{"Deployment", web + "readinessProbe.tcpSocket", "8080", "type", ""},
		{"Deployment", web + "env[1].valueFrom.fieldRef.fieldPath", "metadata.nmae", "field", ""},
		{"StatefulSet", "spec.volumeClaimTemplates[0].spec.accessModes[0]", "RWO", "field", ""},
		{"DaemonSet", "spec.updateStrategy.rollingUpdate.maxSurge", "1", "field", ""},
		{"Job", pod + "restartPolicy", "Always", "field", ""},
		{"CronJob", "spec.schedule", "TZ=UTC", "field", ""},
		{"CronJob", "spec.timeZone", "Oslo", "field", ""},
		{"Service", "spec.type", "Loadbalancer", "field", ""},
		{"Service", "spec.ports[1].name", "http", "field", ""},
		{"Ingress", "spec.rules[0].http.paths[0].pathType", "null", "field", ""},
		{"NetworkPolicy", "spec.egress[0].to[0].ipBlock.except[0]", "11.0.0.0/16", "field", ""},
		{"Secret", `data["tls.crt"]`, "not base64", "field", ""},
		{"ClusterRoleBinding", "roleRef.kind", "Role", "field", ""},
		{"PodDisruptionBudget", "spec.minAvailable", "1", "field", "spec.maxUnavailable"},
		{"HorizontalPodAutoscaler", "spec.minReplicas", "9", "field", ""},
		{"MutatingWebhookConfiguration", "webhooks[0].timeoutSeconds", "31", "field", ""},
		{"Widget", "spec.memory", "true", "type", ""},
		{"Widget", "spec.ports[0].name", "null", "field", ""},
		{"Widget", "apiVersion", "example.com/v2", "field", ""},
	} {
		tree := objects[slices.IndexFunc(objects, func(o *kube.Object) bool { return o.Kind == c.kind })].Tree
		field, err := model.Resolver{Values: tree}.Resolve(c.field)
		if err != nil {
			t.Fatal(err)
		}
		edit, _ := model.SetYAML(field, c.value)
		problems := problemsOf(t, model.FormatJSON(model.With(tree, field, edit.Value), ""), current)
		if len(problems) != 1 || problems[0].Rule != c.rule || problems[0].Field.String() != cmp.Or(c.at, c.field) {
			t.Errorf("%s %s = %s gives %+v", c.kind, c.field, c.value, problems)
		}
	}
}

func TestServerSideApply(t *testing.T) {
	const pod = "{apiVersion: v1, kind: Pod, metadata: {name: a, annotations: {%s}}, spec: {containers: [{name: a, image: b, env: [{name: A}, {name: A}]}]}}"
	const option = "argocd.argoproj.io/sync-options: "
	for _, c := range []struct {
		choice           helm.Choice
		annotation, want string
	}{
		{helm.Choice{Version: helm.Three}, "", ""},
		{helm.Choice{Version: helm.Four}, "", `error: env has the name "A" twice, which server-side apply refuses`},
		{helm.Choice{Version: helm.Four, Apply: helm.ClientSide}, "", ""},
		{helm.Choice{Version: helm.Three, Guess: true}, "", `warning: env has the name "A" twice, which Helm 4's server-side apply refuses`},
		{helm.Choice{Version: helm.Four, Apply: helm.ArgoCDClientSide}, "", ""},
		{helm.Choice{Version: helm.Three, Guess: true, Apply: helm.ArgoCDServerSide}, "", "error: "},
		{helm.Choice{Version: helm.Four, Apply: helm.ArgoCDClientSide}, option + "'Prune=false, ServerSideApply=true'", "error: "},
		{helm.Choice{Version: helm.Four, Apply: helm.ArgoCDServerSide}, option + "ServerSideApply=false", ""},
		{helm.Choice{Version: helm.Four}, option + "ServerSideApply=false", "error: "},
	} {
		got := ""
		for _, p := range problemsOf(t, fmt.Sprintf(pod, c.annotation), kube.Cluster{Minor: 37, Apply: kube.ApplyOf(c.choice)}) {
			got += map[bool]string{true: "warning: ", false: "error: "}[p.Warning] + p.Message
		}
		if !strings.HasPrefix(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%#v with %q gives %q, want %q", c.choice, c.annotation, got, c.want)
		}
	}
}

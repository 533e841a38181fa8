//go:build integration && unix

package ui

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"helm-tweak/render/check"
	"helm-tweak/ui/internal/tui/uitest"
)

// This file has what follows from how Helm sends objects, beyond what one dry run shows.

func (s *site) fails(args ...string) {
	s.Helper()
	if out, err := s.helm(args...); err == nil {
		s.Errorf("helm %q succeeds: %s", args, out)
	}
}

func TestLiveHelmMaySendUnchangedObjects(t *testing.T) {
	t.Parallel()
	s := newSite(t, 4)
	s.must(s.helm("install", "web", liveChart))
	s.apply(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: $NS}, spec: {
  matchConstraints: {resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [UPDATE], resources: [deployments]}]}, validations: [{expression: "request.namespace != '$NS'", message: frozen}]}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: $NS}, spec: {policyName: $NS, validationActions: [Deny]}}`)
	s.until("the policy is in force", func() bool {
		out, _ := s.try("kubectl", "label", "deployment", "web", "a=b", "--dry-run=server")
		return strings.Contains(out, "frozen")
	})
	s.says(s.all("check", "web", liveChart, "--set", "config.motd=a"), "not checked: the unchanged objects")
	s.wants(s.check("web", liveChart), check.Info)
	s.fails("upgrade", "web", liveChart, "--set", "config.motd=a")

	s = newSite(t, 3)
	s.must(s.helm("install", "web", liveChart, "--set", "claim.enabled=true"))
	s.kubectl("patch", "pvc", "data", "-p", `{"spec": {"volumeName": "disk"}}`)
	s.kubectl("patch", "configmap", "config", "-p", `{"data": {"theirs": "x"}}`)
	s.wants(s.check("web", liveChart), check.Warning)
	s.wants(s.check("web", liveChart, "--force"), check.Warning, "error upgrade", "warning data-loss")
	s.fails("upgrade", "web", liveChart, "--force")
	s.says(s.kubectl("get", "configmap", "config", "-o", "yaml"), "!theirs")
}

func TestLiveASwitchToServerSideApplyMeetsOnlyOthersConflicts(t *testing.T) {
	t.Parallel()
	s := newSite(t, 4)
	s.must(s.helm("install", "web", liveChart, "--server-side=false"))
	args := []string{"web", liveChart, "--server-side=true", "--set", "tag=a"}
	s.wants(s.check(args...), check.Warning)
	s.wants(s.check(append(args, "--set", "tier=front")...), check.Warning, "error upgrade tier")
	s.kubectl("scale", "deployment", "web", "--replicas=3")
	s.wants(s.check(args...), check.Warning, "error upgrade replicas")
	s.fails(append([]string{"upgrade"}, args...)...)
	s.kubectl("scale", "deployment", "web", "--replicas=1")
	s.must(s.helm(append([]string{"upgrade"}, args...)...))
}

func TestLiveWhatAFailedRevisionLeftIsDrift(t *testing.T) {
	for major, outcome := range map[int]string{3: "leaves it so", 4: "removes it"} {
		t.Run(fmt.Sprint(major), func(t *testing.T) {
			t.Parallel()
			s := newSite(t, major)
			s.must(s.helm("install", "web", liveChart))
			s.fails("upgrade", "web", liveChart, "--set", "podSpec.hostname=left,service.clusterIP=None")
			s.says(s.all("diff", "web", liveChart, "--reset-values"), "revision 2 is failed", "spec.template.spec.hostname", "revision 2 left that, and the upgrade "+outcome)
			s.must(s.helm("upgrade", "web", liveChart, "--reset-values"))
			if stays := strings.Contains(s.kubectl("get", "deployment", "web", "-o", "yaml"), "hostname: left"); stays != (major == 3) {
				t.Errorf("the field stays: %v", stays)
			}
		})
	}
}

const oddities = `apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  ports:
    - {name: http, port: 80}
    {{- if .Values.quic }}
    - {name: quic, port: 80, protocol: UDP}
    {{- end }}
{{- if .Values.hook }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data, annotations: {helm.sh/hook: "pre-install,pre-upgrade"}}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
{{- end }}
{{- if and .Values.once .Release.IsInstall }}
---
apiVersion: v1
kind: Secret
metadata: {name: login}
stringData: {password: {{ randAlphaNum 16 | quote }}}
{{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: block}
immutable: true
data:
  text: |+
    a

`

func TestLiveLossesThatNoDiffShows(t *testing.T) {
	t.Parallel()
	s := newSite(t, 3)
	chart := s.chart(map[string]string{"values.yaml": "{quic: false, hook: false, once: false}", "templates/all.yaml": oddities})
	s.must(s.helm("install", "web", chart))
	s.wants(s.check("web", chart, "--set", "quic=true"), check.Info, "warning data-loss quic")
	s.must(s.helm("upgrade", "web", chart, "--set", "quic=true"))
	s.says(s.kubectl("get", "service", "web"), "!80/TCP")

	s = newSite(t, 4)
	s.must(s.helm("install", "web", chart, "--set", "hook=true,once=true"))
	s.wants(s.check("web", chart, "--no-hooks", "--set", "hook=true,once=true,quic=true"), check.Warning, "warning data-loss")
	s.says(s.all("check", "web", chart), "the hook PersistentVolumeClaim/data is deleted before it runs again", "deletes password of Secret/login", "!block")

	s = newSite(t, 3)
	s.must(s.helm("install", "web", liveChart, "--set", "claim.enabled=true"))
	s.kubectl("patch", "pvc", "data", "-p", `{"metadata": {"finalizers": ["example.com/held"]}}`)
	s.kubectl("delete", "pvc", "data", "--wait=false")
	s.says(s.all("check", "web"), "PersistentVolumeClaim/data is being deleted")
	s.says(s.all("check", "web", liveChart, "-s", "templates/services.yaml"), "--show-only does not go with a cluster")

	s = newSite(t, 3)
	s.must(s.helm("install", "web", liveChart, "--set", "store.enabled=true"))
	s.kubectl("scale", "statefulset", "store", "--replicas=3")
	s.says(s.all("check", "web"), "scaling StatefulSet/store from 3 to 1 deletes the claims")
}

func TestLivePodsAndClaimsThatComeLater(t *testing.T) {
	t.Parallel()
	s := newSite(t, 3)
	s.must(s.helm("install", "web", liveChart, "--set", "serviceAccount.name=web,serviceAccount.create=true"))
	s.wants(s.check("web", liveChart, "--reuse-values", "--set", "serviceAccount.create=false"), check.Warning, "error admission serviceAccount.create")
	s.must(s.helm("upgrade", "web", liveChart, "--reuse-values", "--set", "serviceAccount.create=false"))
	s.until("the account is missed", func() bool { return len(spell(s.check("web", "--reuse-values", "--set", "tag=a"), check.Error)) > 0 })
	s.wants(s.check("web", "--reuse-values", "--set", "tag=a"), check.Warning, "error admission")

	s = newSite(t, 3)
	s.apply("{apiVersion: v1, kind: LimitRange, metadata: {name: small}, spec: {limits: [{type: PersistentVolumeClaim, max: {storage: 2Gi}}]}}")
	s.wants(s.check("web", liveChart, "--install", "--set", "store.enabled=true"), check.Warning)
	s.says(s.all("check", "web", liveChart, "--install", "--set", "store.enabled=true,store.size=3Gi"), "error: the server takes StatefulSet/store, and then refuses its claims", "store.size")
}

func TestLiveGitAddsWhatTheClusterCannotShow(t *testing.T) {
	t.Parallel()
	s := newSite(t, 4)
	dir := s.repository(map[string]string{"web.yaml": `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: web, namespace: $NS}
spec:
  chart: {spec: {chart: ./app, sourceRef: {kind: GitRepository, name: flux-system}}}
  releaseName: web
  valuesFrom: [{kind: Secret, name: only-in-the-cluster}]
  values: {claim: {enabled: true}}
`})
	s.must(s.helm("install", "web", liveChart, "--set", "claim.enabled=true"))
	file := filepath.Join(dir, "web.yaml")
	committed := uitest.Read(s, file)
	for _, c := range []struct{ old, with, want string }{
		{"{claim: {enabled: true}}", "{}", "the upgrade deletes PersistentVolumeClaim/data"},
		{"releaseName: web", "releaseName: other", "uninstalling the earlier release deletes PersistentVolumeClaim/data"},
		{"releaseName: web", "releaseName: web\n  targetNamespace: default", "uninstalling the earlier release deletes PersistentVolumeClaim/data"},
		{"releaseName: web", "releaseName: web\n  storageNamespace: default", "uninstalling the earlier release deletes PersistentVolumeClaim/data"},
		{"releaseName: web", "releaseName: web\n  kubeConfig: {secretRef: {name: far}}", "it goes to another cluster"},
	} {
		uitest.Write(s, file, strings.Replace(committed, c.old, c.with, 1))
		out, _, _ := s.inAnyNamespace("check", dir, "--changed")
		if s.says(out, "!no longer in the cluster", "!error:"); strings.Count(out, c.want) != 1 {
			t.Errorf("with %q, want %q once in:\n%s", c.with, c.want, out)
		}
	}
}

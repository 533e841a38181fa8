package tui

import (
	"path/filepath"
	"testing"

	"helm-tweak/testdata/testchart"
	"helm-tweak/ui/internal/tui/uitest"
)

func startKiosk(t *testing.T, text string) *driver {
	t.Helper()
	file := uitest.Write(t, filepath.Join(t.TempDir(), "prod.yaml"), text)
	d := open(t, testchart.Dir(t, testchart.Kiosk), "-f", file)
	d.file = file
	return d
}

func TestANewKeyListsWhatMayStandThere(t *testing.T) {
	d := startKiosk(t, "")
	d.Select("placement").Press("a").Shows("tolerationSeconds  integer", "NoSchedule | PreferNoSchedule", "Key is the taint key")
	d.Press("eff").Hides("tolerationSeconds").Press("tab", "enter").Shows("NoExecute").Press("tab", "enter")
	d.Select("tolerations").Press("a").Shows("limits", "requests").Hides("tolerationSeconds").Press("l", "tab").Shows("memory").Press("esc")
	d.Select("rounding").Press("e").Shows("nearest").Press("down", "enter")
	d.Saves("placement:\n  - effect: NoSchedule\nrounding: down\n")
}

func TestSuggestionsFitThePlace(t *testing.T) {
	d := startKiosk(t, "")
	d.Select("tags").Press("a").Shows("prometheus.io/scrape").Hides("cert-manager.io").Press("esc")
	d.Select("sign.stickers").Press("a").Shows("cert-manager.io").Hides("prometheus.io/scrape")
}

func TestAPathCompletesInOneFieldAndRequiredFieldsFollow(t *testing.T) {
	d := startKiosk(t, "").Select("preferences").Press("a", "tab", "req", "tab", "tab", "tab")
	d.Shows("nodeSelectorTerms › [0] › matchExpressions › [0]", "operator: … ", "kubernetes.io/os")
	d.Press("tab", "enter").Shows("DoesNotExist").Press("Exists", "enter")
	d.Saves(`preferences:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms:
        - matchExpressions:
            - key: kubernetes.io/arch
              operator: Exists
`)
}

func TestALibrarysSchemaLeadsThroughEntriesThatTheUserNames(t *testing.T) {
	d := startKiosk(t, "").Shows("counters  unset · map")
	d.Select("counters").Shows("Counters, each of which").Press("a").Shows("a name of your own")
	d.Press("north", "tab").Shows("Where customers queue.", "elsewhere").Press("po", "tab", "enter", "80", "enter")
	d.Shows("north › protocol", "UDP").Press("tab", "enter").Saves("counters:\n  north:\n    port: 80\n    protocol: TCP\n")
}

func TestAKeyThatOnlyTemplatesKnowIsInTheTree(t *testing.T) {
	d := startKiosk(t, "").Shows("stands  unset · integer")
	d.Select("stands").Shows("would land in Deployment spec.replicas").Press("e", "2", "enter").Shows("replicas: 2").Saves("stands: 2\n")
}

func TestTheDocumentationFollowsTheCursorAndItsExamplesGoIn(t *testing.T) {
	d := startKiosk(t, "").Select("placement").Press("i").Shows("Where the stand may be put up.", "Most sites need none.", "the pod's tolerations", "Fields")
	d.Select("till.keep").Shows("storage: 5Gi", "scratch: true", "lands in Till spec.state").Press("I").Shows("Examples").Press("enter")
	d.Saves("till:\n  keep:\n    claim:\n      resources:\n        requests:\n          storage: 5Gi\n")
	d.Press("R").Shows("Sells tickets").Press("esc").Hides("Sells tickets")
}

func TestAKeyUnderAFeatureThatIsOff(t *testing.T) {
	d := startKiosk(t, "").Select("sign.certificates").Shows("Not rendered without sign.enabled: true", "tls:  ← here")
	d.Press("a", "sec", "tab", "enter", "cert", "enter").Shows("no effect yet; O sets sign.enabled: true")
	d.Press("O").Shows("secretName: cert").Saves("sign:\n  certificates:\n    - secretName: cert\n  enabled: true\n")
}

func TestSearchFindsKeysByDocumentationExamplesAndLandings(t *testing.T) {
	d := startKiosk(t, "")
	d.Select("affinity").At("preferences").Select("secretName").At("sign.certificates")
	d.Select("disk size").Shows("claim › resources › requests › storage").Press("50Gi", "enter")
	d.Saves("till:\n  keep:\n    claim:\n      resources:\n        requests:\n          storage: 50Gi\n")
}

func TestAResourceListsTheKeysThatCanChangeIt(t *testing.T) {
	d := startKiosk(t, "").Press("tab", "/", "revisionHistory", "enter", "w")
	d.Shows("no key was found that can change spec.revisionHistoryLimit", "stands  spec.replicas").Hides("sign.stickers")
	d.Press("hostAliases").Shows("No key reaches a field").Press("ctrl+u", "spec.tolerations", "enter").At("placement")
}

func TestTheNotesAreInThePreview(t *testing.T) {
	startKiosk(t, "").Set("rounding", "nearest").Press("o", "notes", "enter").Shows("Visit release-name, which rounds nearest.")
}

func TestAChangedSecretIsComparedDecoded(t *testing.T) {
	d := open(t, uitest.Demo(), "-f", uitest.Write(t, filepath.Join(t.TempDir(), "v.yaml"), "adminPassword: hunter22\n"))
	d.Set("adminPassword", "swordfish").Press("v").Shows("-  ADMIN_PASSWORD: hunter22", "+  ADMIN_PASSWORD: swordfish")
	d.Press("S").Hides("hunter22", "swordfish")
}

package tui

import (
	"fmt"
	"testing"

	"helm-tweak/ui/internal/tui/uitest"
)

func TestAKeyAndItsValueAreTypedOnOneLine(t *testing.T) {
	d := start(t, "")
	d.Select("settings").Press("a", "TZ: UT").Shows("TZ: UT", "string").Press("C", "enter")
	d.Press("a", "note: see: this", "enter", "a", "bare:", "enter", "1", "enter")
	d.Press("a").Paste("a.io/b: 2").Press("enter")
	d.Press("a", "odd:", "ctrl+t", " key", "enter", "3", "enter")
	d.Select("replicaCount").Press("a", "image.tag: 1.10", "enter")
	d.Saves("settings:\n  TZ: UTC\n  note: \"see: this\"\n  bare: 1\n  a.io/b: 2\n  \"odd: key\": 3\nimage:\n  tag: \"1.10\"\n")
}

func TestTheLineSaysWhatEnterDoes(t *testing.T) {
	d := start(t, "").Select("replicaCount").Press("a", "resources").Shows("enter: go inside")
	d.Press("enter", "limits", "enter", "cpu").Shows("enter: its value").Press("enter", "enter").Shows("type a value")
	d.Press("2", "enter").Saves("resources:\n  limits:\n    cpu: 2\n")
}

func TestTabOnAScalarGoesOnToItsValue(t *testing.T) {
	d := start(t, "").Select("image").Press("a", "rep", "tab").Shows("repository: ")
	d.Press("backspace", "ctrl+u", "ta", "tab", "v2", "enter").Saves("image:\n  tag: v2\n")
}

func TestATypedMapLiesOverTheKeysThatAreThere(t *testing.T) {
	d := start(t, "resources:\n  limits:\n    cpu: 1\n").Select("replicaCount")
	d.Press("a", "resources: {requests: {cpu: 1}}", "enter").Saves("resources:\n  limits:\n    cpu: 1\n  requests:\n    cpu: 1\n")
}

func TestADashBeginsAList(t *testing.T) {
	d := start(t, "").Select("settings").Press("a", "hooks", "tab", "- channel: #alerts", "enter")
	d.Select("settings").Press("a", "names: - one", "enter")
	d.Saves("settings:\n  hooks:\n    - channel: \"#alerts\"\n  names:\n    - one\n")
}

func TestAFieldOpensEmptyOnWhatHasNoText(t *testing.T) {
	d := start(t, "settings: {a: null, b: \"\", c: {}, d: [], e: ~}\n")
	for key, text := range map[string]string{"a": "x", "b": "z", "c": "k: v", "d": "[1]", "e": ""} {
		d.Select("settings."+key).Press("e", text, "enter")
	}
	d.Saves("settings: {a: x, b: \"z\", c: {k: v}, d: [1], e: ~}\n")
}

func TestASkeletonIsShownWholeAndTakesAnyOfItsKeys(t *testing.T) {
	d := start(t, "").Resize(80, 24).Select("extraEnv").Press("a").Shows("name: ", "value: … string")
	d.Press("A", "enter", "1", "enter").Select("extraEnv").Press("a", "value: 2", "enter", "name: B", "enter")
	d.Select("extraEnv").Press("a", "C", "enter").Shows("enter skip").Press("enter")
	d.Saves("extraEnv:\n  - name: A\n    value: \"1\"\n  - value: \"2\"\n    name: B\n  - name: C\n")
}

func TestTheParentsStayOnScreenWhileTyping(t *testing.T) {
	text := "settings:\n  deep:\n"
	for i := range 30 {
		text += fmt.Sprintf("    k%02d: 1\n", i)
	}
	start(t, text).Resize(80, 24).Select("k29").Press("e").Shows("▾ settings › deep").Press("esc", "a", "inner", "tab", "x").Shows("▾ deep", "▾ inner")
}

func TestANameThatBeginsLikeItsMapIsOneKey(t *testing.T) {
	start(t, "").Select("files").Press("a", "files.yaml: x", "enter").Saves("files:\n  files.yaml: x\n")
}

func TestAMapIsEditedAsTheUsersOwnText(t *testing.T) {
	const own = "resources: # sized in May\n  limits:\n    cpu: 2 # bursts\n"
	d := start(t, own).Select("resources").Press("e").Shows("cpu: 2 # bursts", "default, for reference", "memory: 512Mi", "# sized in May")
	d.Press("# and no more", "ctrl+d").Saves(own + "  # and no more\n")
	d.Press("e", "ctrl+u", "requests:", "enter", "  cpu: 1").Shows("cpu: 1").Press("ctrl+d").Saves("resources: # sized in May\n  requests:\n    cpu: 1\n")
	d.Press("e", "ctrl+u", "ctrl+d").Saves("")
}

func TestAMapThatAPullChangedIsNotOverwritten(t *testing.T) {
	d := start(t, "settings:\n  a: 1\n").Select("settings").Press("e", "b: 2")
	uitest.Write(t, d.file, "settings:\n  a: 1\n  pulled: 3\n")
	d.Await("reloaded").Press("ctrl+d").Shows("has changed in", "b: 2")
}

func TestPuttingAMapAsksWhetherToReplace(t *testing.T) {
	const text = "settings:\n  live:\n    port: 1 # web\n  ready:\n    path: /\n"
	d := start(t, text).Select("settings.live").Press("Y").Select("settings.ready").Press("P").Shows("replace the value of ready", "as settings.ready.live")
	d.Press("r").Saves("settings:\n  live:\n    port: 1 # web\n  ready:\n    port: 1 # web\n")
}

func TestCommentsAreShownSearchedAndEdited(t *testing.T) {
	d := start(t, "logLevel: info # DEBUG floods the logs\n# Two for the sale.\nreplicaCount: 2\n").Shows("# DEBUG floods the logs", "# Two for the sale.")
	d.Select("floods").At("logLevel").Press("e").Shows("# DEBUG floods the logs").Press("esc", "#", ", truly", "enter")
	d.Select("the sale").At("replicaCount").Press("#", "see #12", "enter")
	d.Saves("logLevel: info # DEBUG floods the logs, truly\n# Two for the sale.\nreplicaCount: 2 # see #12\n")
	d.Press("#", "ctrl+u", "enter").Saves("logLevel: info # DEBUG floods the logs, truly\n# Two for the sale.\nreplicaCount: 2\n")
	d.Select("image.tag").Press("#").Shows("none of them has")
}

func TestACommentOnAHiddenSecretIsHidden(t *testing.T) {
	d := start(t, "settings:\n  password: hunter-two # was hunter-one\n").Shows("hunter-one").Press("S").Hides("hunter-")
	d.Select("settings.password").Press("e").Hides("hunter-").Press("esc", "#").Hides("hunter-").Press("esc", "T").Hides("hunter-")
}

func TestANewItemMayBeTypedWithItsDash(t *testing.T) {
	d := start(t, "").Select("extraArgs").Press("a", "- --log=a: b", "enter")
	d.Select("extraEnv").Press("a", "- name: TZ", "enter", "value: UTC", "enter")
	d.Saves("extraArgs:\n  - \"--log=a: b\"\nextraEnv:\n  - name: TZ\n    value: UTC\n")
}

func TestQuotesAroundAKeyAreYAMLs(t *testing.T) {
	d := start(t, "").Select("settings").Press("a", `"a.io/b": "true"`, "enter", "a", `'it''s: x': 1`, "enter")
	d.Saves("settings:\n  a.io/b: \"true\"\n  \"it's: x\": 1\n")
}

func TestTextOfSeveralLinesIsNotDiscardedUnasked(t *testing.T) {
	d := start(t, "settings:\n  a: 1\n").Select("settings").Press("e", "b: 2", "esc").Shows("Discard what you typed?")
	d.Press("esc").Shows("b: 2").Press("esc", "d").Hides("b: 2").Saves("settings:\n  a: 1\n")
}

func TestAHiddenSecretStaysInItsField(t *testing.T) {
	start(t, "settings: {password: hunter-two}\n").Press("S").Select("settings.password").Press("e", "ctrl+o").Hides("hunter")
}

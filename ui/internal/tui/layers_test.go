package tui

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"helm-tweak/model"
	"helm-tweak/ui/internal/tui/uitest"
)

// startLayers opens the shop chart with base.yaml and prod.yaml in the working directory.
func startLayers(t *testing.T, base, prod string) *driver {
	t.Helper()
	t.Chdir(t.TempDir())
	d := open(t, uitest.Shop(), "-f", uitest.Write(t, "base.yaml", base), "-f", uitest.Write(t, "prod.yaml", prod))
	d.file = "prod.yaml"
	return d
}

func (d *driver) BaseIs(want string) *driver {
	d.Helper()
	if got := uitest.Read(d, "base.yaml"); got != want {
		d.Fatalf("base.yaml holds\n%s\nwant\n%s\n%s", got, want, d.Screen())
	}
	return d
}

func TestAChosenLayerGetsTheEditThatAStrongerOneHides(t *testing.T) {
	const prod = "replicaCount: 5\nlogLevel: warn\n"
	d := startLayers(t, "replicaCount: 2\nlogLevel: debug\n", prod)
	d.Press("L", "k", "enter").Shows("· base.yaml").Select("replicaCount").Press("e")
	d.Shows("replicaCount: 2", "→ base.yaml", "prod.yaml is stronger").Press("ctrl+u", "3", "enter")
	d.Shows("changed in base.yaml, but prod.yaml is stronger and hides replicaCount", "replicas: 5", "base.yaml ●")
	d.Select("logLevel").Press("d").Saves(prod).BaseIs("replicaCount: 3\n")
	d.Press("L", "G").Shows("automatic").Press("enter").Set("replicaCount", "6")
	d.Saves("replicaCount: 6\nlogLevel: warn\n").BaseIs("replicaCount: 3\n")
}

func TestTheFieldNamesItsFile(t *testing.T) {
	d := startLayers(t, "replicaCount: 2\n", "").Resize(80, 24)
	d.Select("replicaCount").Press("e").Shows("number → prod.yaml").Press("esc")
	d.Select("resources").Press("e").Shows("your values → prod.yaml").Press("esc")
	d.Select("replicaCount").Press("d").Shows("is set in base.yaml; L switches")
}

func TestAFixInAnotherLayerSaysSo(t *testing.T) {
	d := startLayers(t, "resources: {limits: {memory: 512MB}}\n", "")
	d.Press("]", "f").Shows("changed in base.yaml", "prod.yaml + base.yaml ●").Saves("").BaseIs("resources: {limits: {memory: 512Mi}}\n")
}

const sealedValues = `payments:
    merchantId: ENC[AES256_GCM,data:8Vo=,iv:AAAA,tag:BBBB,type:str]
replicaCount: ENC[AES256_GCM,data:Zw==,iv:AAAA,tag:BBBB,type:int]
sops:
    mac: ENC[AES256_GCM,data:bWFj,iv:AAAA,tag:BBBB,type:str]
    version: 3.9.0
`

func TestAnEncryptedLayerIsShownAndLeftAlone(t *testing.T) {
	d := startLayers(t, "", sealedValues).Shows("· base.yaml", "merchantId  encrypted").Hides("▸ sops", "▾ sops")
	for _, key := range []string{"e", "E", "d", "D"} {
		d.Select("payments.merchantId").Press(key).Shows("use sops edit prod.yaml")
	}
	d.Press("L", "G", "enter").Shows("use sops edit prod.yaml")
	d.Set("logLevel", "warn").Saves(sealedValues).BaseIs("logLevel: warn\n")
}

// The model is what the screen said: the file in a field's label, or in the
// header for a key that is dropped.
func TestEachFileHoldsTheEditsThatTheScreenGaveIt(t *testing.T) {
	const base, prod = "# Shared.\nsettings:\n  a: base # kept\n  b: base\n  z: 1\n", "settings: {a: prod, c: prod, z: 2}\r\n# End\r\n"
	label, named := regexp.MustCompile(`string → (\S+\.yaml)`), regexp.MustCompile(`^[^\n]*default · (\S+\.yaml)`)
	type state map[[2]string]any // by file and key
	for seed := range uint64(4) {
		d, random := startLayers(t, base, prod), rand.New(rand.NewPCG(seed, 9))
		history := []state{{{"base.yaml", "a"}: "base", {"base.yaml", "b"}: "base", {"prod.yaml", "a"}: "prod", {"prod.yaml", "c"}: "prod"}}
		at := 0
		record := func(next state) {
			if !maps.Equal(next, history[at]) {
				history, at = append(history[:at+1], next), at+1
			}
		}
		for step := range 60 {
			key, next := string(rune('a'+random.IntN(4))), maps.Clone(history[at])
			switch random.IntN(8) {
			case 0, 1, 2:
				value := fmt.Sprint("v", step)
				d.Select("settings.z").Press("A", key, "enter", value)
				next[[2]string{label.FindStringSubmatch(d.Screen())[1], key}] = value
				d.Press("enter")
				record(next)
			case 3:
				if _, exists := model.Lookup(d.screen.Now().Shown(), model.Keys("settings", key)); exists {
					d.Select("settings." + key).Press("d")
					delete(next, [2]string{named.FindStringSubmatch(d.Screen())[1], key})
					record(next)
				}
			case 4:
				d.Press("L", "g", strings.Repeat("j", random.IntN(3))+"j", "k", "enter")
			case 5:
				d.Press("L", "G", "enter")
			case 6:
				d.Press("u")
				at = max(at-1, 0)
			case 7:
				d.Press("ctrl+r")
				at = min(at+1, len(history)-1)
			}
			if step%4 != 3 {
				continue
			}
			d.Save()
			onDisk := state{}
			for _, file := range []string{"base.yaml", "prod.yaml"} {
				doc, err := model.ParseDocument(file, []byte(uitest.Read(t, file)))
				if err != nil {
					t.Fatal(err)
				}
				for k, v := range doc.Values()["settings"].(model.Values) {
					onDisk[[2]string{filepath.Base(file), k}] = v
				}
				delete(onDisk, [2]string{file, "z"})
			}
			if !maps.Equal(onDisk, history[at]) {
				t.Fatalf("seed %d, step %d: the files hold %v; the screen said %v", seed, step, onDisk, history[at])
			}
		}
		d.Press(strings.Repeat("u", at+1)).Shows("nothing to undo").Saves(prod).BaseIs(base)
	}
}

func TestEachRowNamesItsLayer(t *testing.T) {
	d := startLayers(t, "replicaCount: 2\nlogLevel: debug\n", "logLevel: warn\n")
	for _, want := range []string{`replicaCount  2 +base\.yaml`, `logLevel  warn +prod\.yaml ┃`} {
		if !regexp.MustCompile(want).MatchString(d.Screen()) {
			t.Errorf("no row matches %s:\n%s", want, d.Screen())
		}
	}
}

func TestSubtreesMoveWithTheirCommentsAndAnchors(t *testing.T) {
	const pool = "  # Tuned in May.\n  pool:\n    least: &n 4 # no fewer\n    most: *n\n"
	d := startLayers(t, "settings:\n  debug: false\n", "settings:\n"+pool+"  other: {a: 1}\n")
	d.Select("settings.pool").Press("m").Shows("Move settings.pool from prod.yaml to").Press("enter").Shows("moved settings.pool to base.yaml")
	d.Saves("settings:\n  other: {a: 1}\n").BaseIs("settings:\n  debug: false\n" + pool)
	d.Press("u").Select("settings.pool").Press("X").Select("files").Press("P").Shows("replace the value of files").Press("n").At("files.pool")
	d.Select("settings.other").Press("Y").Select("store").Press("P", "n")
	d.Saves("settings:\n  other: {a: 1}\nfiles:\n" + pool + "store:\n  other:\n    a: 1\n").BaseIs("settings:\n  debug: false\n")
}

func TestOneChangeToTheFilesCanBeReverted(t *testing.T) {
	d := startLayers(t, "", "replicaCount: 2 # ours\nlogLevel: warn\n").Set("replicaCount", "3").Set("logLevel", "error")
	d.Press("V").Shows("prod.yaml:1", "-replicaCount: 2 # ours", "+logLevel: error").Press("d").Hides("-replicaCount")
	d.Saves("replicaCount: 2 # ours\nlogLevel: error\n").Shows("Nothing is unsaved")
}

package uitest

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// scalar matches a value after its key, in a list, or after the = of a literal.
var scalar = regexp.MustCompile(`(?m)(?:(\w+)"?: +\[?|- +|, +|=)["']?([\w./*^~+@-]+)["']?(?:$|[ ,\]}])`)

// ChangeScalar changes one scalar in any file that a checkout tracks. It returns what it did, and a function that undoes it.
// Half of the time the new value is one that the same key has elsewhere, so that a name or path still means something.
func ChangeScalar(t testing.TB, dir string, random *rand.Rand) (what string, undo func()) {
	t.Helper()
	type place struct {
		file, key  string
		start, end int
	}
	var byFile [][]place
	texts, values := map[string]string{}, map[string][]string{}
	tracked, err := exec.Command("git", "-C", dir, "ls-files", ":!expected.json").Output()
	if err != nil {
		t.Fatal(err)
	}
	for name := range strings.FieldsSeq(string(tracked)) {
		var places []place
		text := Read(t, filepath.Join(dir, name))
		for _, m := range scalar.FindAllStringSubmatchIndex(text, -1) {
			key := text[max(m[2], 0):max(m[3], 0)]
			places, values[key] = append(places, place{name, key, m[4], m[5]}), append(values[key], text[m[4]:m[5]])
		}
		if texts[name] = text; places != nil {
			byFile = append(byFile, places)
		}
	}
	places := byFile[random.IntN(len(byFile))]
	p := places[random.IntN(len(places))]
	text, file := texts[p.file], filepath.Join(dir, p.file)
	old, next := text[p.start:p.end], values[p.key][random.IntN(len(values[p.key]))]
	if next == old || random.IntN(2) == 0 {
		next = another(old)
	}
	Write(t, file, text[:p.start]+next+text[p.end:])
	return fmt.Sprintf("%s: %s from %s to %s", p.file, p.key, old, next), func() { Write(t, file, text) }
}

func another(value string) string {
	if value == "true" || value == "false" {
		return strconv.FormatBool(value == "false")
	}
	if last := value[len(value)-1]; last >= '0' && last <= '9' {
		return value[:len(value)-1] + strconv.Itoa(int(last-'0')%9+1)
	}
	return value + "x"
}

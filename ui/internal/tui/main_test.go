package tui

import (
	"log"
	"os"
	"testing"

	"helm-tweak/render"
	"helm-tweak/ui/internal/noquery"
	"helm-tweak/ui/internal/tui/uitest"
)

func TestMain(m *testing.M) {
	noquery.Restore()
	render.RunWorker()
	scratch, err := os.MkdirTemp("", "helm-tweak-test-")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(scratch)
	uitest.Isolate(scratch)
	m.Run()
}

package helm

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"
)

// Caller returns the version that runs this program as its plugin. It names
// none if there is no such Helm, or that does not say.
func Caller() Choice { return caller() }

var caller = sync.OnceValue(func() Choice {
	if os.Getenv("HELM_PLUGIN_NAME") == "" {
		return Choice{}
	}
	const patience = 10 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	out, _ := exec.CommandContext(ctx, os.Getenv("HELM_BIN"), "version", "--short").Output() // a failure prints no version
	major, _, _ := strings.Cut(strings.TrimPrefix(string(out), "v"), ".")
	v, err := Parse(major)
	if err != nil {
		return Choice{}
	}
	return Choice{Version: v, Why: "whose plugin this is"}
})

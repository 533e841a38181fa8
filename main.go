// Command helm-tweak edits Helm values in a tree, beside the manifests that
// they render to.
package main

import (
	"os"

	"helm-tweak/ui"
)

func main() { os.Exit(ui.Main(os.Args[1:])) }

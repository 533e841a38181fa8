// Manual writes the man pages and shell completions of a release into a folder.
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra/doc"

	"helm-tweak/ui/internal/cli"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: manual FOLDER")
		os.Exit(2)
	}
	if err := write(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func write(dir string) error {
	man, completions := filepath.Join(dir, "man"), filepath.Join(dir, "completions")
	root := new(cli.App).Command()
	root.DisableAutoGenTag = true
	return errors.Join(
		os.MkdirAll(man, 0o755),
		os.MkdirAll(completions, 0o755),
		doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: root.Name()}, man),
		root.GenBashCompletionFileV2(filepath.Join(completions, "helm-tweak.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_helm-tweak")),
		root.GenFishCompletionFile(filepath.Join(completions, "helm-tweak.fish"), true),
		root.GenPowerShellCompletionFileWithDesc(filepath.Join(completions, "helm-tweak.ps1")),
	)
}

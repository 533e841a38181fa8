#!/bin/sh
# Draws docs/editor.svg from the built editor, run on a pseudo-terminal.
cd "$(dirname "$0")/.." && exec go test ./ui -count=1 -run '^TestPicture$' -update

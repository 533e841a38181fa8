# Helm 3 refuses an apiVersion here, and Helm 4 does without one.
name: tweak
version: 0.1.0
usage: edit Helm values beside a live preview
description: Edit values in a tree, see the manifests change, and find mistakes on the key that caused them.
platformCommand:
  - os: windows
    command: ${HELM_PLUGIN_DIR}\helm-tweak.exe
  - command: ${HELM_PLUGIN_DIR}/helm-tweak
# A clone is built with Go. A release archive has the program already.
platformHooks:
  install: &build
    - os: windows
      command: powershell
      args: [-NoProfile, -Command, "Set-Location -LiteralPath (Get-Item env:HELM_PLUGIN_DIR).Value; if (Test-Path go.mod) { go build -o helm-tweak.exe . }"]
    - command: sh
      args: ["${HELM_PLUGIN_DIR}/scripts/build-plugin.sh"]
  update: *build

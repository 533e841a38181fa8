version: "2"

run:
  build-tags: [integration]
  timeout: 15m

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - intrange
    - misspell
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
  settings:
    depguard:
      rules:
        headless:
          files:
            - "**/model/**"
            - "**/render/**"
            - "**/ui/internal/{core,tui/live,cli,report,lsp}/**"
          deny:
            - { pkg: github.com/charmbracelet/bubbletea, desc: only the editor's screen may depend on Bubble Tea }
        model:
          files: ["**/model/**", "!$test"]
          deny:
            - { pkg: helm-tweak/render, desc: &one-way "imports run ui → check → render → model" }
            - { pkg: helm-tweak/ui, desc: *one-way }
        render:
          files: ["**/render/**", "!**/render/check/**", "!**/render/internal/differential/**", "!$test"]
          deny:
            - { pkg: helm-tweak/render/check, desc: *one-way }
            - { pkg: helm-tweak/ui, desc: *one-way }
        check:
          files: ["**/render/check/**"]
          deny:
            - { pkg: helm-tweak/ui, desc: *one-way }
        files:
          files: ["**/ui/internal/core/files/**"]
          deny:
            - { pkg: helm-tweak/render, desc: files know nothing of charts or releases }
            - { pkg: helm-tweak/model/source, desc: files know nothing of charts or releases }
        modes:
          files: ["**/ui/internal/tui/{mode,pane}/**"]
          deny:
            - { pkg: helm-tweak/ui/internal/tui/live, desc: modes and panes return effects and start nothing }
            - { pkg: "helm-tweak/ui/internal/core$", desc: modes and panes return effects and start nothing }
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

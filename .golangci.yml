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
            - "**/ui/internal/workspace/**"
            - "**/ui/internal/cli/**"
          deny:
            - pkg: github.com/charmbracelet/bubbletea
              desc: only the editor's screen may depend on Bubble Tea
        model:
          files: ["**/model/**", "!$test"]
          deny:
            - pkg: helm-tweak/render
              desc: imports run ui → workspace → check → render → model
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

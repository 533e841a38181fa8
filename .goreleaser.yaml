version: 2
project_name: helm-tweak

before:
  hooks:
    - go run ./ui/internal/manual build

builds:
  - env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X helm-tweak/ui/internal/cli.version=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

# An unpacked archive is also a Helm plugin.
archives:
  - wrap_in_directory: helm-tweak
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - README.md
      - docs/*
      - plugin.yaml
      - plugin.complete
      - scripts/build-plugin.sh
      - {src: build/man/*, dst: man}
      - {src: build/completions/*, dst: completions}

checksum:
  name_template: checksums.txt

nfpms:
  - description: A terminal editor for Helm values
    maintainer: helm-tweak
    section: admin
    formats: [deb, rpm]
    contents:
      - {src: build/man/*, dst: /usr/share/man/man1/}
      - {src: build/completions/helm-tweak.bash, dst: /usr/share/bash-completion/completions/helm-tweak}
      - {src: build/completions/helm-tweak.fish, dst: /usr/share/fish/vendor_completions.d/helm-tweak.fish}
      - {src: build/completions/_helm-tweak, dst: /usr/share/zsh/vendor-completions/_helm-tweak, packager: deb}
      - {src: build/completions/_helm-tweak, dst: /usr/share/zsh/site-functions/_helm-tweak, packager: rpm}

# The images stay on the machine that builds them.
dockers:
  - image_templates: ["helm-tweak:v{{ .Version }}-amd64"]
    goarch: amd64
    use: buildx
    build_flag_templates: [--platform=linux/amd64]
    skip_push: true
  - image_templates: ["helm-tweak:v{{ .Version }}-arm64"]
    goarch: arm64
    use: buildx
    build_flag_templates: [--platform=linux/arm64]
    skip_push: true

# The project has no public address to publish to.
release:
  disable: true

package terraform

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"helm-tweak/model/source/internal/release"
	"helm-tweak/model/source/tree"
)

// isAccountedFor is the table of helm_release's arguments and blocks, in versions 2 and 3 of the provider.
func isAccountedFor(name string) bool {
	switch name {
	case "name", "namespace", "chart", "repository", "version", "devel", "disable_webhooks",
		"values", "set", "set_list", "set_sensitive", "set_wo", "count", "for_each":
		return true // modelled
	case "atomic", "cleanup_on_fail", "create_namespace", "dependency_update", "description", "digest", "disable_crd_hooks", "disable_openapi_validation",
		"force_update", "keyring", "lint", "max_history", "pass_credentials", "recreate_pods", "render_subchart_notes", "replace",
		"repository_ca_file", "repository_cert_file", "repository_key_file", "repository_password", "repository_username",
		"reset_values", "set_wo_revision", "skip_crds", "take_ownership", "timeout", "timeouts", "upgrade_install", "verify", "wait", "wait_for_jobs",
		"depends_on", "provider", "lifecycle", "provisioner", "connection":
		return true // these say how the chart is fetched and installed, and not what it renders
	}
	return false
}

// text returns an argument, which is empty if it is not set. If it is not known, why says what keeps it so.
func (i instance) text(name string) (text, why string) {
	t, set := i.argument(name)
	if !set || t.value().IsNull() {
		return "", ""
	}
	if text, known := textOf(t.value()); known && !hasToken(text) {
		return text, ""
	}
	return "", t.whyUnknown()
}

// newRelease returns a skip if the name or the chart is not known.
func newRelease(i instance) (*release.Release, release.Skip) {
	name, why := i.text("name")
	if why != "" {
		return nil, i.skip("the name of %s %s", i.block.address, why)
	}
	chart, why := chartOf(i)
	if why != "" {
		return nil, i.skip("the chart of %s %s", i.block.address, why)
	}
	if name == "" || chart == (release.ChartRef{}) {
		return nil, release.AsBroken(i.skip("%s needs a name and a chart", i.block.address))
	}
	m := i.scope.module
	v, at := m.evaluation.view, address{m.evaluation.root, i.address()}
	v.File = i.file.name
	namespace, _ := i.text("namespace")
	noHooks, _ := i.text("disable_webhooks")
	r := &release.Release{
		File: v.File, Line: i.TypeRange.Start.Line, Kind: resource, Tool: tool, ID: strings.TrimPrefix(namespace+"/"+name, "/"),
		Name: name, Namespace: namespace, Chart: chart, Environment: at.environment(v.Repo), NoHooks: noHooks == "true",
	}
	r.Decl = release.Declaration{
		View: v, Variant: strings.Join([]string{at.dir, at.variables, at.path}, "\x00"), Via: m.via,
		Label:      strings.TrimSuffix(strings.ReplaceAll("."+m.address, ".module.", ".")[1:], "."),
		Layers:     func(b *release.Builder) { addLayers(b, at) },
		Reevaluate: func(read tree.ReadFunc) ([]*release.Release, error) { return at.reevaluate(v, read) },
		Pin:        pinOf(i),
		Replaces:   at.replaces(movesAround(i)),
		Inputs:     inputsOf(at.dir, append(slices.Clone(m.via), v.File)...),
	}
	for _, name := range slices.Sorted(maps.Keys(i.arguments)) {
		if t, _ := i.argument(name); !isAccountedFor(name) && !t.value().IsNull() && !t.value().RawEquals(cty.False) {
			r.Decl.Unmodelled = append(r.Decl.Unmodelled, fieldAt(t.scope.file, t.start(), name, t.fingerprintAs(name)))
		}
	}
	for _, b := range i.Body.Blocks {
		if name := typeOf(b); !isAccountedFor(name) && i.hasAny(b) {
			r.Decl.Unmodelled = append(r.Decl.Unmodelled, fieldAt(i.file, b.TypeRange.Start.Byte, name, digest(fingerprintsIn(b.Body, i.scope)...)))
		}
	}
	for _, b := range i.overriders {
		r.Decl.Unmodelled = append(r.Decl.Unmodelled, fieldAt(b.file, b.TypeRange.Start.Byte, "a block in an override file", digest(b.file.source(b.Range()))))
	}
	return r, release.Skip{}
}

// chartOf says why if the chart is not known.
func chartOf(i instance) (_ release.ChartRef, why string) {
	var texts [2]string
	for n, name := range []string{"repository", "chart"} {
		if texts[n], why = i.text(name); why != "" {
			return release.ChartRef{}, why
		}
	}
	repository, chart := texts[0], texts[1]
	if chart == "" {
		return release.ChartRef{}, ""
	}
	e, joined := i.scope.module.evaluation, path.Join(repository, chart)
	isRemote := strings.Contains(repository+chart, "://")
	e.view.File = filepath.Join(e.dir, "main.tf")
	if local := e.view.ChartBeside(joined); !isRemote && (local.Path != "" || strings.HasPrefix(repository+chart, ".") || path.IsAbs(joined)) {
		return local, ""
	}
	version, why := i.text("version")
	if devel, _ := i.text("devel"); devel == "true" && version == "" {
		version = release.AnyVersion
	}
	switch {
	case strings.Contains(chart, "://"):
		return release.ChartRef{Name: chart, Version: version}, why
	case isRemote:
		return release.RepositoryChart(repository, chart, version), why
	}
	return release.ChartRef{Name: joined, Version: version}, why
}

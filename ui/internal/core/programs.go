package core

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"helm-tweak/model"
	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/core/workspace"
)

// repository returns the one Repository around a path.
func (o *Opener) repository(path string) *source.Repository {
	r := source.Open(path)
	r.Programs = o.programs(&o.Charts)
	known, _ := o.repositories.LoadOrStore(r.Root(), r)
	return known.(*source.Repository)
}

func (o *Opener) programs(charts *Charts) source.Programs {
	p := source.Programs{Render: func(r *source.Release, values model.Values) ([]source.Rendered, error) {
		config, _ := o.config(filepath.Dir(r.File)) // opening the release reports that
		config.Helm = config.Helm.Over(r.Helm())
		chart, err := charts.load(context.Background(), r.Chart, config, false)
		if err != nil {
			return nil, errors.New(secret.Error(err))
		}
		limits := render.Options{KubeVersion: o.Options.KubeVersion, APIVersions: o.Options.APIVersions, Timeout: o.Options.Timeout, MemoryLimit: o.Options.MemoryLimit}
		return o.parents.render(chart, workspace.OptionsOf(r, limits, ""), values)
	}}
	if o.RunHelmfile {
		p.Helmfile = new(helmfile).build
	}
	return p
}

// Close ends the worker that finding releases may have started.
func (o *Opener) Close() {
	o.parents.mu.Lock()
	defer o.parents.mu.Unlock()
	if o.parents.renderer != nil {
		o.parents.renderer.Close()
		o.parents.renderer = nil
	}
}

// parents renders the charts that hold Applications.
type parents struct {
	mu       sync.Mutex
	renderer *render.Renderer
}

func (p *parents) render(chart *render.Chart, options render.Options, values model.Values) (all []source.Rendered, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.renderer == nil {
		p.renderer, err = render.NewRenderer(chart, options)
	} else {
		err = p.renderer.Switch(chart, options)
	}
	if err != nil {
		return nil, err
	}
	result, err := p.renderer.Render(context.Background(), values)
	if err != nil {
		return nil, err
	}
	if result.Failure != nil { // its words may quote a secret
		return nil, fmt.Errorf("its chart does not render: the %s step fails", result.Failure.Kind)
	}
	for _, m := range result.Manifests {
		if _, template, _ := strings.Cut(m.Template, "/"); m.Kind == "Application" || m.Kind == "ApplicationSet" {
			all = append(all, source.Rendered{Template: template, Text: m.Text})
		}
	}
	return all, nil
}

// helmfile runs the user's program, once for each question.
type helmfile struct{ answers sync.Map }

func (h *helmfile) build(file, environment string, embed bool) ([]byte, error) {
	answer, _ := h.answers.LoadOrStore(fmt.Sprint(file, "\x00", environment, embed), sync.OnceValues(func() ([]byte, error) {
		const patience = 2 * time.Minute
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		cmd := exec.CommandContext(ctx, "helmfile", "--file=./"+filepath.Base(file), "--environment="+environment, "--no-color", "build", fmt.Sprint("--embed-values=", embed))
		cmd.Dir, cmd.Env = filepath.Dir(file), append(os.Environ(), "HELMFILE_UPGRADE_NOTICE_DISABLED=1")
		out, err := cmd.Output()
		if exit, ok := errors.AsType[*exec.ExitError](err); ok {
			lines := strings.Split(strings.TrimSpace(string(exit.Stderr)), "\n")
			return nil, fmt.Errorf("helmfile fails: %s", secret.Text(lines[len(lines)-1]))
		} else if err != nil {
			return nil, errors.New("--run-helmfile needs helmfile on the PATH")
		}
		return out, nil
	}))
	return answer.(func() ([]byte, error))()
}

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
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/workspace"
)

// A repositoryKey is all that decides which releases a repository is found to have.
type repositoryKey struct{ root, settings string }

// repository returns the one Repository around a path.
func (q *request) repository(path string) *source.Repository {
	r := source.Open(path)
	around := q.with(q.around(r.Root()))
	r.Programs = around.programs(nil)
	if q.RunHelmfile {
		r.Programs.Helmfile = new(helmfile).build
	}
	known, _ := q.caches.repositories.LoadOrStore(repositoryKey{r.Root(), fmt.Sprint(around.Options, around.Helm, around.Checks, around.RunHelmfile)}, r)
	return known.(*source.Repository)
}

// catalog returns a repository's releases, unless the context ends first.
func (q *request) catalog(ctx context.Context, r *source.Repository) (*source.Catalog, error) {
	q.progress("finding the releases")
	defer q.progress("")
	return unlessCancelled(ctx, func() (*source.Catalog, error) { return r.Catalog(), nil })
}

// programs renders the charts that hold Applications, as a revision has them if there is one.
func (q *request) programs(at *revision) source.Programs {
	return source.Programs{Render: func(r *source.Release, values model.Values) (all []source.Rendered, err error) {
		ctx, q := context.Background(), q.renewed()
		config, _ := q.configOf(r) // opening the release reports that
		config.Helm = config.Helm.Over(r.Helm())
		chart, err := q.loadDeclared(ctx, r, at, r.Chart, config, false)
		if err != nil {
			return nil, errors.New(secret.Error(err))
		}
		var result *render.Result
		err = q.session.engines.use(func(e *engine.Engine) error {
			result, err = e.RenderChart(ctx, chart, workspace.OptionsOf(r, q.Options, ""), values)
			return err
		})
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
	}}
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

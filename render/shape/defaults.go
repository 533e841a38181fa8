package shape

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/heap"
)

// A survey is made of the chart's defaults, so that it can be kept and serves every
// release of the chart. Only what the user's values alter is then tried again.

// surveyOptions leaves out all that tells one release from another, unless the chart asks for that, and whatever lookup has found.
func (r Release) surveyOptions() render.Options {
	o := r.Options
	apis := o.APIVersions
	if o.Facts != nil {
		apis = slices.Concat(apis, o.Facts.APIs)
	}
	if !slices.ContainsFunc(r.Chart.Files(), testsRelease) {
		o.ReleaseName, o.Namespace = "", ""
	}
	return render.Options{
		ReleaseName: o.ReleaseName, Namespace: o.Namespace,
		KubeVersion: o.KubeVersion, APIs: o.APIs, APIVersions: slices.Compact(slices.Sorted(slices.Values(apis))),
		SkipTests: o.SkipTests, NoHooks: o.NoHooks, Timeout: o.Timeout, MemoryLimit: o.MemoryLimit,
	}
}

var releaseTest = regexp.MustCompile(`\b(?:eq|ne)\s+(?:"[^"]*"\s+\$?\.Release\.Name|\$?\.Release\.Name(?:space)?\s+")`)

// testsRelease reports whether a file compares the release's name or namespace with a text.
func testsRelease(f render.File) bool {
	return strings.Contains(f.Name, "/templates/") && bytes.Contains(f.Data, []byte(".Release.Name")) && releaseTest.Match(f.Data)
}

// subject names all that a survey of the defaults depends on.
func (r Release) subject() string {
	subject := fmt.Sprintf("%x %+v", r.Chart.Digest(), r.surveyOptions())
	for _, f := range r.CRDs {
		subject += fmt.Sprintf(" %x", sha256.Sum256(f.Data))
	}
	return subject
}

// Schema surveys a release and returns its JSONSchema. With ErrUnfinished it returns that too.
func Schema(ctx context.Context, r Release) ([]byte, error) {
	subject, cache := "schema "+r.subject(), r.Cache
	if len(r.User) > 0 {
		cache = nil // the schema may quote them
	}
	if data, found := cache.load(subject); found {
		return data, nil
	}
	ix := Open(r)
	defer ix.Close()
	surveyErr := ix.Survey(ctx, r.User, nil)
	if surveyErr != nil && !errors.Is(surveyErr, ErrUnfinished) {
		return nil, surveyErr
	}
	data, err := ix.JSONSchema()
	if err != nil {
		return nil, err
	}
	if surveyErr == nil {
		cache.store(subject, data)
	}
	return data, surveyErr
}

// Survey probes every key that the values have or the chart reads. It calls
// wait, if that is not nil, between its steps, so that other work can go first.
// The landings that it finds have no Text and no Given.
func (ix *KeyIndex) Survey(ctx context.Context, user model.Values, wait func()) error {
	if wait == nil {
		wait = func() {}
	}
	defer heap.Trim()
	defer ix.workers.endSurvey()
	renderer := func() (*render.Renderer, error) { return ix.workers.forSurvey(ix.chart, ix.release.surveyOptions()) }
	err := ix.surveyDefaults(ctx, renderer, wait)
	if len(user) > 0 && (err == nil || errors.Is(err, ErrUnfinished)) {
		if other := ix.surveyChanges(ctx, renderer, user, wait); other != nil {
			err = other
		}
	}
	ix.mu.Lock()
	defer ix.mu.Unlock()
	ix.surveyed = err == nil
	return err
}

const (
	mostSurveyRenders = 3000
	// surveyPatience is a little more than the renders that one key's changes can take.
	surveyPatience = mostChanges + 2
)

func (ix *KeyIndex) surveyDefaults(ctx context.Context, renderer func() (*render.Renderer, error), wait func()) error {
	cache, subject := ix.release.Cache, ""
	if cache != nil {
		subject = "survey " + ix.release.subject()
	}
	if data, found := cache.load(subject); found {
		if unfinished, ok := ix.decode(data, wait); unfinished {
			return ErrUnfinished
		} else if ok {
			return nil
		}
	}
	r, err := renderer()
	if err != nil {
		return err
	}
	// An index of its own keeps out what probes find meanwhile with the user's values.
	bare := &KeyIndex{chart: ix.chart, reach: ix.chart.Reach(nil), sources: ix.sources, subcharts: ix.subcharts, sites: &landingTree{}, types: ix.types.apart()}
	p := bare.newProber(ctx, r, nil)
	p.inSpareTime, p.patience, p.wait = true, surveyPatience, wait
	p.found = func(key model.Path, landings []Landing) {
		landings = withoutTexts(landings)
		bare.record(key, landings)
		ix.adopt(key, landings)
	}
	err = p.survey(nil, mostSurveyRenders)
	if err == nil && p.base != nil && slices.ContainsFunc(p.base.result.Failures(), func(f *render.Failure) bool { return f.Kind == render.FailureLimit }) {
		return ErrUnfinished // perhaps only on a busy machine
	}
	if cache != nil && (err == nil || errors.Is(err, ErrUnfinished)) {
		cache.store(subject, bare.encode(err != nil))
	}
	return err
}

func withoutTexts(landings []Landing) []Landing {
	landings = slices.Clone(landings)
	for i := range landings {
		landings[i].Text, landings[i].Given = "", nil
	}
	return landings
}

// surveyChanges probes the keys that the defaults lack, and those that may land elsewhere with the user's values.
func (ix *KeyIndex) surveyChanges(ctx context.Context, renderer func() (*render.Renderer, error), user model.Values, wait func()) error {
	r, err := renderer()
	if err != nil {
		return err
	}
	before, p := ix.newProber(ctx, r, nil), ix.newProber(ctx, r, user)
	before.inSpareTime, p.inSpareTime, p.patience, p.wait = true, true, surveyPatience, wait
	p.found = func(key model.Path, landings []Landing) { ix.record(key, withoutTexts(landings)) }
	for _, each := range []*prober{before, p} {
		wait()
		if err := each.learnBase(); err != nil {
			return err
		}
	}
	was, now := kindsByTemplate(before.base.result), kindsByTemplate(p.base.result)
	isChanged := func(key model.Path) bool {
		a, _ := model.Lookup(before.effective, key)
		b, _ := model.Lookup(p.effective, key)
		return !model.Equal(a, b)
	}
	p.isStale = func(s Shape) bool {
		readers := before.base.trace.Readers(s.Key)
		return isChanged(s.Key) || !s.Probed() && isChanged(s.Key[:1]) ||
			slices.ContainsFunc(p.base.trace.Readers(s.Key), func(template string) bool {
				return was[template] != now[template] || !slices.Contains(readers, template)
			}) ||
			slices.ContainsFunc(s.lands, func(l Landing) bool {
				return slices.ContainsFunc(l.Conditions, func(c Setting) bool { return isChanged(c.Key) })
			})
	}
	return p.survey(nil, mostSurveyRenders)
}

func kindsByTemplate(result *render.Result) map[string]string {
	kinds := map[string]string{}
	for _, m := range result.Manifests {
		kinds[m.Template] += m.Kind + " "
	}
	return kinds
}

package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	prometheus "github.com/prometheus/common/model"
	corev1 "k8s.io/api/core/v1"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/blame"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
)

var conflictRule = Rule{
	ID:  finding.RuleConflict,
	Doc: "Two fields that are sound by themselves cannot work together.",
	Examine: func(o probe.Rendered) []*probe.ObjectProblem {
		return slices.Concat(rootAgainstNonRoot(o), timeoutsAboveInterval(o), inTexts(o, timeoutsInFile))
	},
	Relate: func(objects []probe.Rendered) []*probe.Problem {
		return slices.Concat(blockingBudgets(objects), sharedNodePorts(objects), autoscalersWithoutRequests(objects), hostNetworkDNS(objects), twoDefaultDatasources(objects))
	},
	Try: sharedClaims,
	Fix: fixConflict,
}

// conflicting starts the warning about two fields of one object.
func conflicting(o probe.Rendered, field, other model.Path, format string, args ...any) *probe.ObjectProblem {
	pr := suspect(o.Object, field, format, args...)
	pr.Fault, pr.Related, pr.OnSwitch = kube.Conflict, []model.Path{other}, true
	return pr
}

// fixConflict gives the other field a value that fits, through the key beside the user's that holds it.
func fixConflict(in *probe.Inputs, pr *probe.Problem, c blame.Cause) (fixes []finding.Proposal) {
	if pr.Likely != nil && pr.Likely(probe.Node{Key: c.Key, Value: c.Value}) {
		return []finding.Proposal{use(c.Key, false, false)}
	}
	if len(pr.Use) == 0 || c.Indirect {
		return nil
	}
	other, around := pr.Related[0], c.Key.Parent()
	keys := []model.Path{around.Join(other.Last())}
	if text, isText := probe.ValueAt(pr.Tree, other).(string); isText {
		given, _ := probe.ValueAt(in.User, around).(model.Values)
		defaults, _ := in.Default(around).(model.Values)
		entries := model.Merge(defaults, given)
		keys = nil
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			if entries[name] == text {
				keys = append(keys, around.Child(name))
			}
		}
	}
	for _, key := range keys {
		fix := use(key, pr.Use[0], false)
		fix.Title = fmt.Sprintf("Set %s to %s", key.Last(), bare(pr.Use[0]))
		fixes = append(fixes, fix)
	}
	return fixes
}

// rootAgainstNonRoot finds a container that runs as user 0 and must not run as root.
func rootAgainstNonRoot(o probe.Rendered) (objectProblems []*probe.ObjectProblem) {
	for field, c := range o.Containers() {
		pod, own := cmp.Or(o.Pod.Spec.SecurityContext, new(corev1.PodSecurityContext)), cmp.Or(c.SecurityContext, new(corev1.SecurityContext))
		user, nonRoot := cmp.Or(own.RunAsUser, pod.RunAsUser), cmp.Or(own.RunAsNonRoot, pod.RunAsNonRoot)
		if user == nil || *user != 0 || nonRoot == nil || !*nonRoot {
			continue
		}
		at := func(name string, inContainer bool) model.Path {
			if inContainer {
				return field.Child("securityContext").Child(name)
			}
			return o.PodField.Child("spec").Child("securityContext").Child(name)
		}
		if userField := at("runAsUser", own.RunAsUser != nil); !o.Faulty(userField) {
			pr := conflicting(o, userField, at("runAsNonRoot", own.RunAsNonRoot != nil),
				"runAsUser is 0 while runAsNonRoot is true, so the kubelet refuses to start the container %s", c.Name)
			pr.Use = []any{false}
			objectProblems = append(objectProblems, pr)
		}
	}
	return objectProblems
}

// isLonger reports whether a timeout is longer than an interval, both being durations of Prometheus.
func isLonger(timeout, interval string) bool {
	long, errLong := prometheus.ParseDuration(timeout)
	short, errShort := prometheus.ParseDuration(interval)
	return errLong == nil && errShort == nil && short > 0 && long > short
}

const timeoutMessage = "the scrape timeout %s is longer than the interval %s, which Prometheus refuses"

// timeoutsAboveInterval finds a scrape that may take longer than the time between two.
func timeoutsAboveInterval(o probe.Rendered) (objectProblems []*probe.ObjectProblem) {
	compare := func(field model.Path, name string) {
		settings := probe.ValueAt(o.Tree, field)
		if timeout, interval := textAt(settings, "scrapeTimeout"), textAt(settings, name); isLonger(timeout, interval) {
			pr := conflicting(o, field.Child(name), field.Child("scrapeTimeout"), timeoutMessage, timeout, interval)
			pr.Use = []any{interval}
			objectProblems = append(objectProblems, pr)
		}
	}
	switch spec := model.Keys("spec"); {
	case o.Is(monitoringGroup, "ServiceMonitor", "PodMonitor"):
		for _, list := range []string{"endpoints", "podMetricsEndpoints"} {
			for field := range itemsAt(o.Tree, spec.Child(list)) {
				compare(field, "interval")
			}
		}
	case o.Is(monitoringGroup, "Probe"):
		compare(spec, "interval")
	case o.Is(monitoringGroup, "Prometheus", "PrometheusAgent", "ScrapeConfig"):
		compare(spec, "scrapeInterval")
	}
	return objectProblems
}

// timeoutsInFile is timeoutsAboveInterval for Prometheus' own file. There a
// timeout that a job does not give is cut to the job's interval.
func timeoutsInFile(t probe.Text) (objectProblems []*probe.ObjectProblem) {
	config := configIn(t, "scrape_timeout", "scrape_interval")
	jobs, _ := config["scrape_configs"].([]any)
	for _, settings := range slices.Concat([]any{config["global"]}, jobs) {
		timeout, interval := textAt(settings, "scrape_timeout"), cmp.Or(textAt(settings, "scrape_interval"), textAt(config, "global", "scrape_interval"))
		if isLonger(timeout, interval) {
			message := fmt.Sprintf("in %s, "+timeoutMessage, kube.FieldName(t.Field), timeout, interval)
			if job := textAt(settings, "job_name"); job != "" {
				message += " for the job " + job
			}
			objectProblems = append(objectProblems, &probe.ObjectProblem{OnSwitch: true, Evidence: message, Problem: kube.Problem{Fault: kube.Conflict, Message: message}})
		}
	}
	return objectProblems
}

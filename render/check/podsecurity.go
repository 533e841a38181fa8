package check

import (
	"fmt"

	"k8s.io/pod-security-admission/api"

	"helm-tweak/render/check/internal/rules"
)

// SetPodSecurity has the pods of every namespace checked against a level of the Pod Security Standards.
func (c *Config) SetPodSecurity(level string) error {
	parsed, err := api.ParseLevel(level)
	if err != nil {
		return fmt.Errorf("there is no Pod Security level %q; the levels are baseline, restricted and privileged", level)
	}
	c.podSecurity = rules.PodSecurity{LevelVersion: api.LevelVersion{Level: parsed, Version: api.LatestVersion()}}
	return nil
}

// InNamespace takes the Pod Security level that a namespace's labels enforce, unless one is set already.
func (c *Config) InNamespace(name string, labels map[string]string) {
	if c.podSecurity.Level != "" {
		return
	}
	// The server refuses a Namespace whose labels do not parse, so those enforce nothing.
	if policy, errs := api.PolicyToEvaluate(labels, api.Policy{Enforce: api.LevelVersion{Version: api.LatestVersion()}}); len(errs) == 0 && policy.Enforce.Level != "" {
		c.podSecurity = rules.PodSecurity{LevelVersion: policy.Enforce, Namespace: name}
	}
}

// podSecurityOn returns the level as a minor version of Kubernetes has it.
func (c *Config) podSecurityOn(minor int) rules.PodSecurity {
	level, cluster := c.podSecurity, api.MajorMinorVersion(1, minor)
	if cluster.Older(level.Version) {
		level.Version = cluster
	}
	return level
}

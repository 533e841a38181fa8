package source_test

import (
	"testing"

	"helm-tweak/model/source"
)

func TestOnlyAReleasesOwnKustomizationFillsItsVariables(t *testing.T) {
	for name, c := range map[string]struct {
		vars       string
		pw, absent bool
	}{
		"all is known":       {object("v1", "Secret", "vars", "stringData: {PW: x}"), false, false},
		"one is encrypted":   {object("v1", "Secret", "vars", "stringData: {PW: 'ENC[AES256_GCM,data:x]'}"), true, false},
		"a source is absent": {"", true, true},
	} {
		t.Run(name, func(t *testing.T) {
			checkout(t, fluxClusters(files{"clusters/staging/vars.yaml": c.vars}))
			catalog := source.Open(".").Catalog()
			v := valuesOf(t, listed(t, catalog, "staging/shop/web"))
			if v.Fills("a-${PW}") != c.pw || v.Fills("${OTHER}") != c.absent || v.Fills("${ZONE}") || v.Fills("PW") || (len(v.Tokens) > 0) != c.pw {
				t.Errorf("PW: %v, OTHER: %v, ZONE: %v, tokens: %v", v.Fills("a-${PW}"), v.Fills("${OTHER}"), v.Fills("${ZONE}"), v.Tokens)
			}
			if v := valuesOf(t, listed(t, catalog, "prod/shop/web")); v.Fills("${PW}") || len(v.Tokens) > 0 {
				t.Errorf("without postBuild, the tokens are %v", v.Tokens)
			}
		})
	}
}

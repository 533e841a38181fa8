package rules

import (
	"slices"
	"strings"
	"unicode"
)

// Rules decide from the trace, from renders, and from the fields of Kubernetes'
// own types. This is the table of the names and words that decide where none of
// those can, each with the reason. None of them makes an error.
var (
	// versionWords end the name of a key that holds a version. 1.0 and 1 are one
	// number but two versions, and free text such as a variable's value does not
	// show which of the two its reader wants.
	versionWords = []string{"version", "tag"}

	// codesReadAsBooleans are more often a code than a switch: NO is Norway. A
	// default that is itself the scalar, or a file that keeps the type, shows
	// only what YAML made of it.
	codesReadAsBooleans = []string{"NO"}

	// quantitiesField is where custom resources copy a container's requests and
	// limits. Their types are not known, and 1.0 and 1 are the same quantity.
	quantitiesField = "resources"

	// quotedWords keep their quotes in a Content-Security-Policy, and nothing
	// in the string's type says that it is one.
	quotedWords = []string{"self", "none"}

	// fileLanguages give the language of a text by the end of its key. To
	// Kubernetes every file is a string.
	fileLanguages = map[string]language{".json": languageJSON, ".yaml": languageYAML, ".yml": languageYAML, ".toml": languageTOML}

	// switchNames are what people call a subchart's switch when they guess. No
	// template reads the guess, so it has no trace.
	switchNames = []string{"enabled", "enable", "install", "create", "deploy"}

	// sectionSwitch is in nearly every section of a chart, so it does not show
	// where an unread map belongs.
	sectionSwitch = "enabled"

	// actionPort is no port of the Service: it tells the AWS load balancer
	// controller to look in the Ingress's annotations.
	actionPort = "use-annotation"

	// joiningPrograms join their arguments and split them again, so a flag may
	// share one with its value. Only the program knows how it reads them.
	joiningPrograms = []string{"redis", "valkey", "keydb"}

	// optionWords end the name of a flag whose value is other flags.
	optionWords = []string{"arg", "args", "arguments", "cmd", "command", "flags", "opts", "option", "options", "params"}

	// encodedWords in the key of a Secret's entry say that its reader decodes it once more.
	encodedWords = []string{"base64", "b64", "encoded"}

	// publicRegistries are no mirrors, so none has another registry's name in its
	// paths. An image reference does not show whether its host is a mirror.
	publicRegistries = []string{"docker.io", "index.docker.io", "registry-1.docker.io", "quay.io", "ghcr.io", "registry.k8s.io", "k8s.gcr.io", "public.ecr.aws", "mcr.microsoft.com"}

	// fillingWords are in the annotations that ask a controller to add entries to
	// a Secret or ConfigMap. Each controller has its own.
	fillingWords = []string{"generat", "inject", "replicate-from", "reflects", "sealedsecrets"}

	// injectedPorts belong to the sidecars that a mesh adds to pods after they leave the template.
	injectedPorts = []string{"http-envoy-prom", "linkerd-admin"}

	// nestedValuesFields hold the values of another release in a custom resource,
	// whose chart may well run them as templates.
	nestedValuesFields = []string{"values", "valuesObject", "valuesContent", "helm"}
)

// namesVersion reports whether the last word of a name, as in appVersion or
// IMAGE_TAG, is one of versionWords.
func namesVersion(name string) bool {
	return slices.ContainsFunc(versionWords, func(word string) bool {
		at := len(name) - len(word)
		if at < 0 || !strings.EqualFold(name[at:], word) {
			return false
		}
		return at == 0 || !unicode.IsLetter(rune(name[at-1])) || unicode.IsUpper(rune(name[at])) && (unicode.IsLower(rune(name[at-1])) || unicode.IsLower(rune(name[at+1])))
	})
}

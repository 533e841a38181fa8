# The arguments are those of helm-tweak check. A changed values file or template
# is no input by itself, so the changed files are not passed.
- id: helm-tweak-check
  name: helm-tweak check
  description: Find Helm values that Helm or the cluster would refuse.
  language: golang
  entry: helm-tweak check
  args: [.]
  pass_filenames: false
  files: \.(ya?ml|json|tpl|tgz)$

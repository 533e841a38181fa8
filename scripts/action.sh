#!/usr/bin/env bash
# The steps of action.yml. Its inputs come as variables, so that none is read as shell.
set -euo pipefail

built=$RUNNER_TEMP/helm-tweak

describe() {
  cd "$GITHUB_ACTION_PATH"
  echo "digest=$(find . -type f -not -path './.git/*' | LC_ALL=C sort | git hash-object --no-filters --stdin-paths | git hash-object --stdin)"
  echo "go=$(awk '$1 == "go" { print $2 }' go.mod)"
}

check() {
  local program=${INPUT_PROGRAM:-$built/helm-tweak} report=$RUNNER_TEMP/helm-tweak.md status=0
  local against=${INPUT_AGAINST:-${GITHUB_BASE_REF:+origin/$GITHUB_BASE_REF...}}
  local given=("${INPUT_PATH:-.}") more=() own=(--strict="${INPUT_STRICT:-true}")
  read -r -d '' -a more <<<"${INPUT_ARGS:-}" || true # it fails at the end of its input
  given+=(${more[@]+"${more[@]}"})

  # The report has its own exit status, which the check's makes needless.
  if [[ -n $against && $against != none ]]; then
    "$program" check "${given[@]}" "${own[@]}" --changed --against "$against" -o github || status=$?
    "$program" diff "${given[@]}" --against "$against" -o markdown >"$report" || true
    # Some flags are only the check's.
    [[ -s $report || $status == 2 ]] || "$program" check "${given[@]}" --changed --against "$against" -o markdown >"$report" || true
  else
    "$program" check "${given[@]}" "${own[@]}" -o github || status=$?
    "$program" check "${given[@]}" -o markdown >"$report" || true
  fi
  [[ -s $report ]] || echo "helm-tweak could not check this; the job's log says why." >"$report"
  cat "$report" >>"$GITHUB_STEP_SUMMARY"
  echo "report=$report" >>"$GITHUB_OUTPUT"
  return "$status"
}

case $1 in
describe) describe >>"$GITHUB_OUTPUT" ;;
build) CGO_ENABLED=0 go build -C "$GITHUB_ACTION_PATH" -ldflags='-s -w' -o "$built/" . ;;
check) check ;;
esac

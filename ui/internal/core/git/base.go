package git

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

const fullHistory = "fetch the history with `git fetch --unshallow`, which is `fetch-depth: 0` in actions/checkout and `GIT_DEPTH: 0` in GitLab"

// Resolve is Commit for a revision that a user has named. As in git diff, "main..." is where HEAD left main.
func Resolve(root, ref string) (string, error) {
	branch, other, isBase := strings.Cut(ref, "...")
	if isBase && other != "" && other != "HEAD" || !isBase && strings.Contains(ref, "..") {
		branch, _, _ = strings.Cut(ref, "..")
		return "", fmt.Errorf("%s is a range, but the other side is always the working tree; write %s... for where this branch left it", ref, cmp.Or(branch, "main"))
	}
	commit, err := Commit(root, branch)
	switch {
	case errors.Is(err, ErrNoRevision):
		return "", explainMissing(root, ref, branch, err)
	case err != nil || !isBase:
		return commit, err
	}
	base, err := run(root, "merge-base", commit, "HEAD")
	switch {
	case saidNo(err) && isShallow(root):
		return "", fmt.Errorf("this is a shallow clone, which lacks the commit where HEAD left %s; %s", branch, fullHistory)
	case saidNo(err):
		return "", fmt.Errorf("%s and HEAD have no commit in common, so %s stands for none", branch, ref)
	}
	return strings.TrimSpace(string(base)), err
}

func explainMissing(root, ref, branch string, missing error) error {
	if _, err := Commit(root, "refs/remotes/origin/"+branch); err == nil && branch != "HEAD" {
		return fmt.Errorf("%w; did you mean origin/%s?", missing, ref)
	}
	if isShallow(root) {
		return fmt.Errorf("%w, and is a shallow clone; fetch that branch, and %s", missing, fullHistory)
	}
	return missing
}

func isShallow(root string) bool {
	answer, _ := run(root, "rev-parse", "--is-shallow-repository") // then it is not known to be
	return strings.TrimSpace(string(answer)) == "true"
}

// Ahead counts the commits that a revision has and HEAD lacks. It is 0 where that cannot be told.
func Ahead(root, ref string) int {
	if ref == "HEAD" || strings.Contains(ref, "..") {
		return 0
	}
	out, _ := run(root, "rev-list", "--count", "--end-of-options", "HEAD.."+ref, "--")
	n, _ := strconv.Atoi(strings.TrimSpace(string(out)))
	if n > 0 && isShallow(root) {
		return 0
	}
	return n
}

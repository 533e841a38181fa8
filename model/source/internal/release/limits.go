package release

// Limits on what a repository's declarations may lead to.
const (
	// MaxGenerated is for the objects or releases that follow from one.
	MaxGenerated = 10_000
	// MaxNesting is for files or charts in a row, of which each takes in the next.
	MaxNesting = 10
)

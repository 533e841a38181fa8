// Package helmfile reads helmfile's states, and runs helmfile only if the user asks.
package helmfile

import (
	"helm-tweak/model/source/internal/release"
)

// Tool names helmfile.
const Tool release.Tool = "helmfile"

// Driver reads helmfile's state files.
var Driver = release.Driver{Tool: Tool, Indexes: namesHelmfile.In, Find: find, PassesFiles: true}

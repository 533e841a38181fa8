//go:build tools

package helm

// Tests build Helm 4's command from the linked SDK, and this keeps its modules
// in go.mod. A second tool directive would make `go tool helm` ambiguous.
import _ "helm.sh/helm/v4/cmd/helm"

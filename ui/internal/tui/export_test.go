package tui

import "testing"

func TestExportDialogFitsEveryFormOnASmallScreen(t *testing.T) {
	d := start(t, "banner: null\nimage: {tag: 1.5}\n").Resize(80, 24).Press("x")
	d.Shows("[values] json set argocd argocd-parameters flux terraform helmfile")
	d.Press("s").Shows("(powershell)", "--set banner=null").Press("s", "s").Shows("(cmd)")
	d.Press("tab").Shows("[argocd]", "kubectl apply strips the null of banner", "valuesObject:")
	d.Press("tab").Shows("cannot export image.tag", `"argocd"`).Press("w").Shows("nothing to take")
	d.Press("tab").Shows("[flux]", "  values:").Press("tab").Shows("yamlencode").Press("tab").Shows("[helmfile]", "- banner: null")
	d.Press("m", "m").Shows("with defaults", "replicaCount:", "esc close")
	d.Press("tab", "tab", "tab", "tab", "S").Shows("Hidden while", "kubectl apply strips").Hides("valuesObject:")
}

package usage

import "text/template/parse"

// A scope is the variables that a template can see, oldest first.
type scope []variable

type variable struct {
	name  string
	value value
}

func (s scope) assign(n *parse.VariableNode, v value) {
	for i := len(s) - 1; i >= 0; i-- {
		if s[i].name == n.Ident[0] {
			s[i].value = v
			return
		}
	}
}

// join lets each variable also be what it is on another path, and reports
// whether that adds to what the other path had.
func (s scope) join(other scope) (grew bool) {
	for i := range min(len(s), len(other)) {
		v := union(other[i].value, s[i].value)
		grew = grew || v.size() != other[i].value.size()
		s[i].value = v
	}
	return grew
}

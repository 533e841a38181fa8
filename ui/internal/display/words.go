package display

import (
	"fmt"
	"strings"
)

// Count writes a number and its noun: "1 key", "2 keys".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// Some lists the first few of some names.
func Some(names []string) string {
	const most = 4
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most-1], ", "), len(names)-most+1)
	}
	return strings.Join(names, ", ")
}

// Names spells each item of a list, such as keys.
func Names[T fmt.Stringer](items []T) (names []string) {
	for _, item := range items {
		names = append(names, item.String())
	}
	return names
}

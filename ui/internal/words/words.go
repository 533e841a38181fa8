// Package words holds the grammar that the screen and the reports share.
package words

import "fmt"

// Count writes a number and its noun: "1 key", "2 keys".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

package secret

import (
	"encoding/base64"
	"encoding/json"
	"html"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// This file knows a secret again after a template's functions have encoded it.

// escapes are what quote, toJson, toYaml, urlquery, urlJoin and html do to a part of a text.
var escapes = []func(string) string{
	func(text string) string { return unwrapped(strconv.Quote(text)) },
	func(text string) string {
		data, _ := json.Marshal(text) // any string has a form
		return unwrapped(string(data))
	},
	func(text string) string { return strings.ReplaceAll(text, "'", "''") },
	url.QueryEscape,
	func(text string) string { return url.User(text).String() },
	html.EscapeString,
}

func unwrapped(quoted string) string { return quoted[1 : len(quoted)-1] }

// spellings returns a text as it is, and after one or two escapes, as in toJson | quote.
func spellings(text string) []string {
	all := []string{text}
	for range 2 {
		for _, earlier := range all {
			for _, escape := range escapes {
				if next := escape(earlier); !slices.Contains(all, next) {
					all = append(all, next)
				}
			}
		}
	}
	return all
}

func isBase64(c rune) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '+' || c == '/'
}

// hideEncoded masks each word that is the base64 of a text with a secret somewhere in it.
func hideEncoded(text string, holdsSecret func(string) bool) string {
	for word := range strings.FieldsFuncSeq(text, func(c rune) bool { return !isBase64(c) }) {
		if len(word) < 2*shortest || len(word)%4 == 1 {
			continue
		}
		if plain, err := base64.RawStdEncoding.DecodeString(word); err == nil && utf8.Valid(plain) && holdsSecret(string(plain)) {
			text = strings.NewReplacer(word+"==", Mask, word+"=", Mask, word, Mask).Replace(text)
		}
	}
	return text
}

// hideCutShort masks the start of a secret where a message has cut it off.
func hideCutShort(message string, secrets []string) string {
	parts := strings.Split(message, "…")
	for i, part := range parts[:len(parts)-1] {
		longest := 0
		for _, secret := range secrets {
			for n := min(len(secret), len(part)); n >= shortest && n > longest; n-- {
				if strings.HasSuffix(part, secret[:n]) {
					longest = n
				}
			}
		}
		if longest > 0 {
			parts[i] = part[:len(part)-longest] + Mask
		}
	}
	return strings.Join(parts, "…")
}

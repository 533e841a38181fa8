package model

import (
	"fmt"
	"strings"
)

// sopsKey is where SOPS keeps a file's data key and the MAC over its values.
const sopsKey = "sops"

// IsEncrypted reports whether a value is what SOPS leaves of one.
func IsEncrypted(v any) bool {
	text, _ := v.(string)
	return strings.HasPrefix(text, "ENC[AES256_GCM,")
}

// Encrypted reports whether SOPS has sealed the document or one around it.
// The MAC covers the values in clear too, so any change would break the file.
func (d *Document) Encrypted() bool {
	for ; d != nil; d = d.Outer() {
		if mac, _ := Lookup(d.values, Keys(sopsKey, "mac")); IsEncrypted(mac) {
			return true
		}
	}
	return false
}

// An EncryptedError is an attempt to change a file that SOPS has sealed.
type EncryptedError struct{ File string }

func (e *EncryptedError) Error() string {
	return fmt.Sprintf("%s is encrypted with SOPS, and a change made here would break it; use sops edit %[1]s", e.File)
}

apiVersion: v2
name: base
type: library
version: 1.3.0

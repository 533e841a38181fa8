apiVersion: v2
name: later
version: 1.0.0

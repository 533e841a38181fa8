apiVersion: v2
name: kiosk
version: 1.0.0
dependencies:
  - name: kit
    version: 1.0.0

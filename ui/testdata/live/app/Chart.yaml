apiVersion: v2
name: app
description: Has a value for each way in which an upgrade can fail.
version: 1.0.0

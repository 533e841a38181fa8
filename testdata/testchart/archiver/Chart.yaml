apiVersion: v2
name: archiver
description: An operator that copies volumes to object storage on a schedule.
version: 0.9.1
appVersion: v0.9.1

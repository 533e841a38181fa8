apiVersion: v2
name: latent
description: Takes values that install cleanly and fail later.
version: 1.0.0
appVersion: "2.0"

apiVersion: v2
name: bookshop
description: A small web application to try helm-tweak on.
version: 1.2.0
appVersion: "1.9"

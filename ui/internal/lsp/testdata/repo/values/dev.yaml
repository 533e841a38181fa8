note: dev

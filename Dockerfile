# goreleaser builds this around a finished binary.
FROM alpine:3
# A CI job's checkout belongs to another user, which git would refuse.
RUN apk add --no-cache ca-certificates git && git config --system safe.directory '*'
COPY helm-tweak /usr/local/bin/
ENTRYPOINT ["helm-tweak"]

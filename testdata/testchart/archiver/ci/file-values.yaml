{
  "storage": {"provider": "file", "prefix": "/archives"},
  "dashboards": {"enabled": false},
  "featureGates": [],
  "schedules": {"nightly": null}
}

releases:
  - name: chat
    chart: ./chart
    values:
      - replicas: 2

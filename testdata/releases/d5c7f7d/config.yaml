theme: dark
mouse: true
hide-secrets: true
keys:
  edit: i
  quit: [Q, ctrl+q]
  redo: y
  remove: []
  confirm: [enter, alt+x]

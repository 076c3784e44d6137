rules:
  - { add: version, value: v3.13 }

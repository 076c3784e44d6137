rules:
  - { move: running, to: runStrategy, values: { "true": Always, "false": Halted }, back: { Manual: false, "*": true } }

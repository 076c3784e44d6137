spec:
  customTraits: [CUSTOM_GPU]
  aggregates: [fast-storage]

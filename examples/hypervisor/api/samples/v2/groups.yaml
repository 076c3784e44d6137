spec:
  groups:
    - trait:
        name: HW_CPU_X86_AVX2
    - aggregate:
        name: fast-storage
        uuid: 7c9e6679-7425-40de-944b-e07fc1f90ae7
        metadata:
          ssd: "true"

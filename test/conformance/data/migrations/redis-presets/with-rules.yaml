rules:
  - move: resourcesPreset
    values:
      nano: t1.nano
      micro: t1.micro
      small: t1.small
      medium: c1.small
      large: c1.medium
      xlarge: c1.large
      2xlarge: c1.xlarge
    back:
      "*.nano": nano
      "*.micro": micro
      "*.small": small
      "*.medium": medium
      "*.large": large
      "*.xlarge": xlarge
      "*": 2xlarge

rules:
  - { move: alerta.alerts.telegram.disabledSeverity, separator: "," }

groups:
  - name: cozyschema
    rules:
      - alert: CozyschemaNoLeader
        expr: (sum(cozyschema_migration_leader) or vector(0)) < 1
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No replica of cozyschema is migrating releases.
          description: Either none is running, or none can take the Lease. A rollback would not take releases back.
      - alert: CozyschemaRequestsFailing
        expr: |
          sum(rate(cozyschema_requests_total{code=~"5.."}[5m])) / sum(rate(cozyschema_requests_total[5m])) > 0.05
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: More than 5% of the requests for applications fail.
          description: See the log of cozyschema's pods.
      - alert: CozyschemaUpgradesFailing
        expr: sum by (kind) (cozyschema_migration_releases{state=~"failed|stalled"}) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Flux cannot upgrade {{ $value }} releases of {{ $labels.kind }}.
          description: "`cozyschema status {{ $labels.kind }}` names them."
      - alert: CozyschemaVerdictOverdue
        expr: sum by (kind) (cozyschema_migration_releases{state="overdue"}) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Flux has not answered for {{ $value }} migrated releases of {{ $labels.kind }}.
          description: The migration waits for those answers. Check that helm-controller is running.
      - alert: CozyschemaMigrationPaused
        expr: sum by (kind) (cozyschema_migration_releases{state="paused"}) > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} releases of {{ $labels.kind }} are kept from migrating."
          description: They fail their chart's guard meanwhile. `cozyschema status {{ $labels.kind }}` says how to resume.
      - alert: CozyschemaChartAheadOfDefinition
        expr: sum by (kind) (cozyschema_migration_condition{reason="ChartAheadOfDefinition"}) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The chart of {{ $labels.kind }} expects a version that its definition does not store.
          description: No release of the kind can be upgraded. Apply the chart's definition, or the earlier chart.
      - alert: CozyschemaReleasesNeedAttention
        expr: sum by (kind, state) (cozyschema_migration_releases{state=~"blocked|held|contested|outdated"}) > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} releases of {{ $labels.kind }} are {{ $labels.state }}."
          description: "`cozyschema status {{ $labels.kind }}` gives the reason for each."

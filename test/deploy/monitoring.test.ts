import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Registry } from "prom-client";
import { describe, expect, test } from "vitest";
import { registerMetrics } from "../../src/migration/metrics.js";
import { createServerMetrics } from "../../src/server/metrics.js";
import { parseValues, parseYamlDocuments } from "../../src/values/yaml/index.js";
import { repository, scratchFolder } from "../support/files.js";
import { describeWith, findOnPath, programPath } from "../support/programs.js";
import { run } from "../support/run.js";

const chart = join(repository, "charts/cozyschema");
const read = (file: string) => readFileSync(join(chart, file), "utf8");
const alerts = parseValues(read("files/alerts.yaml"));
const queries = JSON.parse(read("files/dashboard.json")).panels.flatMap(({ targets }) =>
  targets.map(({ expr }) => expr),
);

test("the alerts and the dashboard ask only for metrics and labels that the server has", () => {
  const registry = new Registry();
  registerMetrics(registry, () => undefined);
  createServerMetrics(registry);
  for (const query of [...alerts.groups[0].rules.map(({ expr }) => expr), ...queries]) {
    const metric = registry.getSingleMetric(/cozyschema_\w+/.exec(query)[0].replace(/_bucket$/, ""));
    const labels = [...query.matchAll(/(\w+)[=!]~?=?"|by \((.*?)\)/g)].flatMap(
      ([, one, list]) => one ?? list.split(", "),
    );
    expect([...metric.labelNames, "le"], query).toEqual(expect.arrayContaining(labels));
  }
});

test("the manual names every alert", () => {
  const page = read("../../docs/operating.md");
  expect(alerts.groups[0].rules.filter(({ alert }) => !page.includes(alert))).toEqual([]);
});

const promtool = findOnPath("promtool");
if (promtool === undefined) console.warn("SKIPPED the checks of the alert rules: promtool is not on PATH");

describe.runIf(promtool)("promtool", () => {
  const alertsAt = (eval_time: string, names: string[]) => ({
    expr: 'count by (alertname) (ALERTS{alertstate="firing"})',
    eval_time,
    exp_samples: names.map((name) => ({ labels: `{alertname="Cozyschema${name}"}`, value: 1 })),
  });
  const series = (values: Record<string, string>) =>
    Object.entries(values).map(([series, values]) => ({ series, values }));
  const releases = (state: string) => `cozyschema_migration_releases{kind="Postgres",state="${state}"}`;

  test("accepts the rules, and the dashboard's queries", async () => {
    const rules = queries.map((query) => ({ record: "panel", expr: query.replaceAll("$__rate_interval", "5m") }));
    const panels = join(
      scratchFolder({ "panels.json": JSON.stringify({ groups: [{ name: "a", rules }] }) }),
      "panels.json",
    );
    expect(await run(promtool, ["check", "rules", join(chart, "files/alerts.yaml")])).toMatchObject({ code: 0 });
    expect(await run(promtool, ["check", "rules", "--lint=none", panels])).toMatchObject({ code: 0 });
  });

  test("sees no alert in a healthy rollout, and each one in a sick one", async () => {
    const healthy = series({
      cozyschema_migration_leader: "1x40",
      'cozyschema_requests_total{code="200"}': "0+10x40",
      [releases("awaiting")]: "10x40",
      [releases("failed")]: "0x40",
    });
    const sick = series({
      'cozyschema_requests_total{code="503"}': "0+10x40",
      'cozyschema_migration_condition{kind="Postgres",reason="ChartAheadOfDefinition"}': "1x40",
      ...Object.fromEntries(["stalled", "overdue", "paused", "held"].map((state) => [releases(state), "2x40"])),
    });
    const all = alerts.groups[0].rules.map(({ alert }) => alert.replace("Cozyschema", ""));
    const tests = [
      { interval: "1m", input_series: healthy, promql_expr_test: [alertsAt("35m", [])] },
      { interval: "1m", input_series: sick, promql_expr_test: [alertsAt("2m", []), alertsAt("35m", all)] },
    ];
    const text = JSON.stringify({ rule_files: [join(chart, "files/alerts.yaml")], tests });
    const { code, stdout, stderr } = await run(promtool, [
      "test",
      "rules",
      join(scratchFolder({ "t.json": text }), "t.json"),
    ]);
    expect(code, stdout + stderr).toBe(0);
  });
});

describeWith(["helm"], "the chart's optional objects", () => {
  async function render(values: object) {
    const input = JSON.stringify(values);
    const { code, stdout, stderr } = await run(
      programPath("helm"),
      ["template", "cozyschema", chart, "-n=ns", "-f=-"],
      { input },
    );
    expect(code, stderr).toBe(0);
    return Object.fromEntries(parseYamlDocuments(stdout).map((object) => [object?.kind, object]));
  }

  test("are absent by default", async () => {
    const kinds = Object.keys(await render({}));
    expect(kinds.filter((kind) => /ServiceMonitor|PrometheusRule|NetworkPolicy|ConfigMap/.test(kind))).toEqual([]);
  });

  test("fit the Service and the pods", async () => {
    const monitoring = { serviceMonitor: true, rules: true, dashboard: true, labels: { release: "prometheus" } };
    const from = [{ ipBlock: { cidr: "10.0.0.0/24" } }];
    const { Service, Deployment, ServiceMonitor, PrometheusRule, ConfigMap, NetworkPolicy } = await render({
      monitoring,
      networkPolicy: { enabled: true, from },
    });
    expect(Service.metadata.labels).toMatchObject(ServiceMonitor.spec.selector.matchLabels);
    expect(ServiceMonitor.spec.endpoints).toMatchObject([
      {
        port: Service.spec.ports[0].name,
        tlsConfig: { serverName: "cozyschema.ns.svc", ca: { secret: { name: "cozyschema-tls" } } },
      },
    ]);
    expect(PrometheusRule).toMatchObject({ metadata: { labels: monitoring.labels }, spec: alerts });
    expect(ConfigMap.metadata.labels).toMatchObject({ ...monitoring.labels, grafana_dashboard: "1" });
    expect(ConfigMap.data["cozyschema.json"]).toBe(read("files/dashboard.json"));
    expect(NetworkPolicy.spec).toEqual({
      podSelector: Deployment.spec.selector,
      policyTypes: ["Ingress"],
      ingress: [
        { from, ports: [{ port: Deployment.spec.template.spec.containers[0].ports[0].name, protocol: "TCP" }] },
      ],
    });
  });
});

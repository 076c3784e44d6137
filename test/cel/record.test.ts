// Rewrites the answers in fixtures/ with those of a real kube-apiserver. It runs only with RECORD=1.
import { writeFileSync } from "node:fs";
import { afterAll, beforeAll, describe, test } from "vitest";
import { stringifyJson } from "../../src/values/json.js";
import { admit, createCrd, refusalsOf } from "../schema/api-server.js";
import { list, object } from "../schema/cases.js";
import { type Cluster, startCluster } from "../support/cluster.js";
import { readJsonLines } from "../support/files.js";
import { fixture, probe, readProbe, subject, withRules } from "./subject.js";

const COST_LIMIT = 10_000_000;

describe.runIf(process.env.RECORD === "1")("record", { timeout: 900_000 }, () => {
  let cluster: Cluster;
  beforeAll(async () => void (cluster = await startCluster({ crds: [] })));
  afterAll(() => cluster?.stop());

  /** The refusals of a `spec`, with their fields as `checkSchema` writes them. */
  async function refusalsOfSpec(spec) {
    return (await refusalsOf(cluster, object({ spec }))).map(({ field, reason, message }) => ({
      field: field
        .replace(/^.*?openAPIV3Schema(\.properties\[spec\]\.?)?/, "")
        .replace(/(?<=properties)\[(.*?)\]/g, ".$1"),
      reason,
      factor: /factor of (.*?)x/.exec(message)?.[1],
    }));
  }

  const refusalOnItems = async (expression, maxItems) =>
    (await refusalsOfSpec(list(withRules(subject.schema, probe(expression).rule), { maxItems })))[0];

  /**
   * kube-apiserver shows an estimate only as the factor by which it is over the limit, and with six decimals only below
   * 1.5. So the list shrinks until the factor is there. That cannot tell a cost near the limit exactly.
   */
  async function costOf(expression) {
    for (let maxItems = COST_LIMIT / 10; maxItems > 10;) {
      const factor = Number((await refusalOnItems(expression, maxItems)).factor.replace("more than ", ""));
      if (factor < 1.5) return Math.round((factor * COST_LIMIT) / maxItems);
      maxItems = Math.floor((maxItems * 1.3) / factor);
    }
    return undefined;
  }

  async function answerTo(expression) {
    const refusal = await refusalOnItems(expression, 1);
    if (refusal) return { refused: refusal.reason === "FieldValueForbidden" ? "cost" : "compile" };
    return { cost: await costOf(expression) };
  }

  test("expressions", async () => {
    const rows = [];
    for (const { topic, expression, reworded } of readJsonLines(fixture("expressions.jsonl"))) {
      rows.push({ topic, expression, result: undefined, error: undefined, reworded, ...(await answerTo(expression)) });
    }
    const accepted = rows.filter(({ refused }) => !refused);
    // A CRD has a limit on the cost of all its rules, so it takes only so many, each on a field of its own.
    for (let start = 0; start < accepted.length; start += 40) {
      const [kind, batch] = [`Expressions${start}x`, accepted.slice(start, start + 40)];
      const fields = batch.map(({ expression }, i) => [`e${i}`, withRules(subject.schema, probe(expression))]);
      await createCrd(cluster, kind, object({ spec: object(Object.fromEntries(fields)) }));
      for (const [i, row] of batch.entries()) {
        Object.assign(row, readProbe((await admit(cluster, kind, { [`e${i}`]: subject.value })).errors));
      }
    }
    write("expressions.jsonl", rows);
  });

  test("rules", async () => {
    const rows = readJsonLines(fixture("rules.jsonl"));
    for (const [i, row] of rows.entries()) {
      row.refusals = inOrder(await refusalsOfSpec(row.schema));
      if (row.cases === undefined || row.refusals.length > 0) continue;
      await createCrd(cluster, `Rules${i}x`, object({ spec: row.schema }));
      for (const one of row.cases) {
        const { errors } = await admit(cluster, `Rules${i}x`, one.value, one.old);
        one.errors = inOrder(errors.map(({ field, reason, message }) => ({ field, reason, message })));
      }
    }
    write("rules.jsonl", rows);
  });
});

/** kube-apiserver visits properties in a random order. The round trip drops what is `undefined`. */
const inOrder = (causes) =>
  causes
    .map((cause) => JSON.stringify(cause))
    .sort()
    .map((text) => JSON.parse(text));

function write(name, rows) {
  writeFileSync(fixture(name), rows.map((row) => `${stringifyJson(row)}\n`).join(""));
}

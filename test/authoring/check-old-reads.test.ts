import { describe, expect, test } from "vitest";
import { checkOldReads } from "../../src/authoring/check/chart/old-reads.js";
import { openPackage } from "../../src/definitions/package.js";
import { describeWith } from "../support/programs.js";
import { cozyschema } from "../support/run.js";
import { chartFile, commitAll, object, scratchPackage, twoVersions, versionFile, withHelm, write } from "./packages.js";

const [string, integer] = [{ type: "string" }, { type: "integer" }];
const mapOf = (entry) => ({ type: "object", additionalProperties: entry });

describe("a chart's template that reads a field of an older version", () => {
  const api = twoVersions(
    {
      size: string,
      legacy: string,
      kafka: object({ replicas: integer }),
      users: mapOf(object({ password: string })),
      extra: object({ note: string }, { "x-kubernetes-preserve-unknown-fields": true }),
    },
    {
      volume: object({ size: string }),
      broker: object({ count: integer }),
      users: mapOf(object({ secret: string })),
      extra: object({}, { "x-kubernetes-preserve-unknown-fields": true }),
    },
    {
      rules: [
        { move: "size", to: "volume.size" },
        { drop: "legacy", reason: "It is gone." },
        { move: "kafka", to: "broker" },
        { move: "broker.replicas", to: "broker.count" },
        { move: "users.*.password", to: "users.*.secret" },
      ],
    },
  );
  async function findings(template: string, deployed?: string) {
    const dir = scratchPackage({
      ...api,
      "templates/_helpers.tpl": '{{ define "count" }}\n{{ .replicas }}{{ end }}',
      "templates/db/a.yaml": template,
      "templates/broken.yaml": "{{ if }}",
    });
    return (await checkOldReads(await openPackage(dir), deployed)).map(({ location, ...finding }) => ({
      ...finding,
      place: `${location.file.slice(dir.length + 1)}:${location.line}`,
    }));
  }

  test.each([
    ["{{ .Values.size | default .Values.size }}", "size", "volume.size"],
    ['{{ lookup "v1" "Secret" "" (index $.Values "size") }}', "size", "volume.size"],
    ['{{ define "x" }}{{ .root.Values.size }}{{ end }}', "size", "volume.size"],
    ["{{ with .Values.broker }}{{ .replicas }}{{ end }}", "broker.replicas", "broker.count"],
    ["{{ range $_, $user := .Values.users }}{{ $user.password }}{{ end }}", "users.*.password", "users.*.secret"],
    ["{{ .Values.users.root.password }}", "users.root.password", "users.root.secret"],
    ["{{ $_ := merge .Values.extra dict }}{{ .Values.size }}", "size", "volume.size"],
  ])("is found in %s", async (template, field, moved) => {
    expect(await findings(`kind: A\n${template}`)).toMatchObject([
      { field, place: "templates/db/a.yaml:2", message: expect.stringContaining(`; in v1 it is ${moved}`) },
    ]);
  });

  test("is found in a helper of another file", async () => {
    expect(await findings('{{ include "count" .Values.broker }}')).toMatchObject([
      { place: "templates/_helpers.tpl:2" },
    ]);
  });

  test.each([
    "{{ .Values.volume.size }} {{ .Values._cluster.size }} {{ .Values.never }} {{ .Release.size }}",
    "{{/* .Values.size */}} .Values.size",
    "{{ .Values.extra.note }}",
    '{{ $_ := set .Values "size" .Values.volume.size }}{{ .Values.size }}',
    "{{ $_ := merge .Values .Values.volume }}{{ .Values.size }}",
  ])("is not seen in %s", async (template) => {
    expect(await findings(template, "v1alpha1")).toEqual([]);
  });

  test.each([
    ["size", "v1alpha1", "error"],
    ["size", "v1", "warning"],
    ["size", undefined, "warning"],
    ["legacy", "v1alpha1", "warning"],
  ])("such as %s, while %s is deployed, is a finding of the severity %s", async (field, deployed, severity) => {
    expect(await findings(`{{ .Values.${field} }}`, deployed)).toMatchObject([{ severity }]);
  });
});

describeWith(["helm"], "check --against", () => {
  test("fails on an old read in a branch that needs a cluster", async () => {
    const dir = scratchPackage({
      "Chart.yaml": chartFile(),
      "values.yaml": "",
      "api/v1alpha1.yaml": versionFile("v1alpha1", object({ size: string }), { storage: true }),
      "templates/a.yaml": '{{ if lookup "v1" "Secret" "a" "b" }}size: {{ .Values.size }}{{ end }}',
    });
    await commitAll(dir);
    write(dir, twoVersions({ size: string }, { disk: string }, { rules: [{ move: "size", to: "disk" }] }));
    const { code, stdout } = await cozyschema(["check", dir, "--against=HEAD", "--count=10", "--renders=2"], {
      env: withHelm(),
    });
    expect([code, stdout]).toEqual([1, expect.stringContaining("a.yaml:1: error: this template reads size")]);
  });
});

import type { OpenPackage } from "../../../definitions/package.js";
import { type CheckFinding, findingFrom } from "../finding.js";
import type { Sample } from "../round-trip/trip-sample.js";
import { storageForm, withoutStamp } from "../samples.js";
import { adviceOn, type HelmTemplateSettings, renderChart } from "./helm.js";

/** Renders each sample as the chart would get it. */
export async function renderSamples(
  samples: readonly Sample[],
  {
    pkg: { converter, mode },
    chartDir,
    settings,
  }: { pkg: OpenPackage; chartDir: string; settings: HelmTemplateSettings },
): Promise<CheckFinding[]> {
  const findings: CheckFinding[] = [];
  for (const sample of samples) {
    const location = { file: sample.file };
    let values;
    try {
      values = storageForm(converter, sample);
    } catch (error) {
      findings.push({ ...findingFrom(error, "render", location), location });
      continue;
    }
    const rendering = await renderChart(chartDir, mode === "standalone" ? withoutStamp(values) : values, settings);
    if ("manifests" in rendering) continue;
    const details = rendering.failure.split("\n");
    if (/\b_[a-z]\w*/.test(rendering.failure) && settings.valuesFiles.length === 0) {
      details.push(adviceOn(rendering.failure));
    }
    const message = `helm template fails on this sample as ${converter.storageVersion} values`;
    findings.push({ severity: "error", rule: "render", location, message, details });
  }
  return findings;
}

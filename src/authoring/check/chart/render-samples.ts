import type { Converter } from "../../../conversion/types.js";
import { type CheckFinding, findingFrom } from "../finding.js";
import { type Sample, storageForm } from "../samples.js";
import { type ReleaseSettings, renderChart } from "./helm.js";

/** Renders each sample as the chart would get it. */
export async function renderSamples(
  samples: readonly Sample[],
  { converter, chartDir, settings }: { converter: Converter; chartDir: string; settings: ReleaseSettings },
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
    const rendering = await renderChart(chartDir, values, settings);
    if ("manifests" in rendering) continue;
    const details = rendering.failure.split("\n");
    if (/\b_[a-z]\w*/.test(rendering.failure) && settings.valuesFiles.length === 0) {
      details.push("If the chart needs platform values such as _cluster, give them with --values.");
    }
    const message = `helm template fails on this sample as ${converter.storageVersion} values`;
    findings.push({ severity: "error", rule: "render", location, message, details });
  }
  return findings;
}

import { createHash } from "node:crypto";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { Parser } from "tar/parse";
import { CozyschemaError } from "../../errors/errors.js";
import { stringAt, valueAt } from "../../values/path.js";
import { decodeText } from "../../host/text.js";
import { parseValues } from "../../values/yaml/index.js";
import { EXPECTS_ANNOTATION } from "../chart-version.js";

const MEBIBYTE = 1024 * 1024;
const MAX_DOWNLOAD_BYTES = 16 * MEBIBYTE;
const MAX_UNPACKED_BYTES = 100 * MEBIBYTE;
const MAX_CHART_FILE_BYTES = MEBIBYTE;
const DOWNLOAD_TIMEOUT_MS = 30_000;

export interface Artifact {
  url: string;
  digest: string;
}

/** The bytes of an artifact, checked against its digest. */
export async function downloadArtifact({ url, digest }: Artifact): Promise<Buffer> {
  const [algorithm = "", expected] = digest.split(":");
  if (!["sha256", "sha384", "sha512"].includes(algorithm)) throw refusal(`a ${algorithm} digest cannot be verified`);
  if (!/^https?:\/\//.test(url)) throw refusal("its address is not an http or https URL");
  const response = await fetch(url, { redirect: "error", signal: AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS) });
  if (!response.ok) {
    await response.body?.cancel();
    throw refusal(`its server answered ${response.status}`);
  }
  const body: AsyncIterable<Uint8Array> | Uint8Array[] = response.body ?? [];
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > MAX_DOWNLOAD_BYTES) throw artifactTooLarge("it is", MAX_DOWNLOAD_BYTES);
    chunks.push(chunk);
  }
  const bytes = Buffer.concat(chunks);
  if (createHash(algorithm).update(bytes).digest("hex") !== expected) throw refusal("it does not match its digest");
  return bytes;
}

/** The version that the chart in a gzipped tar archive expects, if it names one. */
export async function readExpectedVersion(archive: Buffer): Promise<string | undefined> {
  const [file, other] = await findChartFiles(await unpackArchive(archive));
  if (file === undefined) throw refusal("it has no Chart.yaml");
  if (other !== undefined) throw refusal("it has more than one chart");
  if (file.length > MAX_CHART_FILE_BYTES) throw artifactTooLarge("its Chart.yaml is", MAX_CHART_FILE_BYTES);
  const chart = parseValues(decodeText(file, "Chart.yaml"), "Chart.yaml");
  if (valueAt(chart, "annotations", EXPECTS_ANNOTATION) === undefined) return undefined;
  const version = stringAt(chart, "annotations", EXPECTS_ANNOTATION) ?? "";
  if (!/^[a-z][-a-z0-9]{0,62}$/.test(version)) throw refusal(`its ${EXPECTS_ANNOTATION} is not the name of a version`);
  return version;
}

/** The tar file inside a gzipped archive. */
export async function unpackArchive(archive: Buffer): Promise<Buffer> {
  const tar = await promisify(gunzip)(archive, { maxOutputLength: MAX_UNPACKED_BYTES }).catch((error: unknown) => {
    throw error instanceof RangeError
      ? artifactTooLarge("unpacked, it is", MAX_UNPACKED_BYTES)
      : refusal("it is not gzipped");
  });
  // The parser would unpack a second layer of gzip or zstd by itself, past the limit.
  if (["1f8b", "28b5"].includes(tar.toString("hex", 0, 2))) throw refusal("it is not a tar archive");
  return tar;
}

/** Each Chart.yaml at the top of the archive or, failing that, one folder down. Deeper ones are of subcharts. */
async function findChartFiles(tar: Buffer): Promise<Buffer[]> {
  const atTop: Promise<Buffer>[] = [];
  const inFolder: Promise<Buffer>[] = [];
  await new Promise((resolve, reject) => {
    const parser = new Parser({
      strict: true,
      onReadEntry: (entry) => {
        const match = /^(?:\.\/)*([^/]+\/)?Chart\.yaml$/.exec(entry.path);
        if (match === null) entry.resume();
        else (match[1] === undefined ? atTop : inFolder).push(entry.concat());
      },
    });
    parser.on("error", () => reject(refusal("it is not a tar archive"))).on("end", resolve);
    parser.end(tar);
  });
  return Promise.all(atTop.length > 0 ? atTop : inFolder);
}

function refusal(detail: string): CozyschemaError {
  return new CozyschemaError("invalid-package", detail);
}

function artifactTooLarge(subject: string, limit: number): CozyschemaError {
  return new CozyschemaError("limit-exceeded", `${subject} larger than ${limit / MEBIBYTE} MiB`);
}

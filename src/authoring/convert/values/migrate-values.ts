import { isReservedKey, withoutReservedKeys } from "../../../conversion/fields.js";
import type { Converter, MigrationResult, StoredRelease } from "../../../conversion/types.js";
import { CozyschemaError } from "../../../errors/errors.js";
import { isWithin, nodeAtPattern, patternOf } from "../../../values/path-pattern.js";
import type { Path } from "../../../values/path.js";
import { filterKeys, type Values } from "../../../values/value.js";
import type { Moves } from "../../files/yaml-rewriter.js";
import type { Identity } from "../identity.js";
import type { ConvertJob } from "../job.js";
import { movesOf } from "./moves.js";
import { Placeholders } from "./placeholders.js";
import { signsOf } from "./version-signs.js";

/** A job, for values whose version is known. */
export interface ValuesConversion extends ConvertJob {
  from: string;
}

export interface Migrated extends Omit<MigrationResult, "stored"> {
  /** Without `_version`. */
  values: Values;
  moves: Moves;
  preserved: Values | undefined;
  /** The package's own fields before and after, with stand-ins for the placeholders. This is what can be validated. */
  known: Record<"source" | "result", KnownValues>;
}

export interface KnownValues {
  values: Values;
  /** Where the stand-ins are. */
  placeholders: Path[];
}

/** What decides which keys are a package's own. */
export interface KeyOwner {
  converter: Converter;
  identity: Pick<Identity, "form" | "subcharts">;
}

/**
 * Whether a top-level key is not the package's to convert: the platform's `_*` keys, and, unless a version names them,
 * Helm's `global`, the values of subcharts and the block that sops adds.
 */
function isForeignKey(key: string, { converter, identity }: KeyOwner): boolean {
  if (isReservedKey(key)) return true;
  if (identity.form === "crd" || !["global", "sops", ...identity.subcharts].includes(key)) return false;
  return !converter.versions.some(({ compiled }) => compiled.root.properties.has(key));
}

export function ownFieldsOf(values: Values, job: KeyOwner): Values {
  return filterKeys(values, (key) => !isForeignKey(key, job));
}

/**
 * What the controller would store for these values, or with `isSparse` off what an API client would read. Nothing is
 * validated, since a layer of values need not be valid alone.
 */
export function migrateValues(
  values: Values,
  conversion: ValuesConversion,
  release: Omit<StoredRelease, "values"> = {},
): Migrated {
  const { converter, from, to } = conversion;
  const placeholders = new Placeholders(ownFieldsOf(values, conversion), converter.version(from).compiled.root);
  const hidden = placeholders.paths.filter((path) => hidesChangedFields(path, conversion));
  if (hidden.length > 0) throw placeholders.refusal(hidden);

  const migrate = (source: Values): MigrationResult => {
    if (!conversion.isSparse) return { stored: { values: converter.project(source, conversion) }, setAside: [] };
    return converter.migrate({ ...release, values: { ...source, _version: from } }, to, { validate: false });
  };
  const unstamped = ({ stored }: MigrationResult): Values => filterKeys(stored.values, (key) => key !== "_version");
  const migration = blamingPlaceholders(placeholders, () => migrate(placeholders.standIns));
  const result = unstamped(migration);
  const restored = placeholders.restore(result, (source) => unstamped(migrate(source)));

  const { stored, ...outcome } = migration;
  const foreign = filterKeys(values, (key) => key !== "_version" && isForeignKey(key, conversion));
  const ownMoves = movesOf(converter, conversion, withDefaults(placeholders.standIns, conversion));
  return {
    ...outcome,
    values: inOrderOf(values, { ...foreign, ...restored.values }),
    moves: (path) => (path.length === 0 || isForeignKey(String(path[0]), conversion) ? path : ownMoves(path)),
    preserved: stored.preserved,
    known: {
      source: { values: placeholders.standIns, placeholders: placeholders.paths },
      result: { values: result, placeholders: restored.paths },
    },
  };
}

/** The chart's default entries count when a map becomes a list, since they take up places in it. */
function withDefaults(values: Values, { converter, from, isSparse }: ValuesConversion): Values {
  return isSparse ? withoutReservedKeys(converter.chartValues({ values: { ...values, _version: from } })) : values;
}

/** Whether a placeholder stands for a whole map or list that the conversion would have to look into. */
function hidesChangedFields(path: Path, conversion: ValuesConversion): boolean {
  const { root } = conversion.converter.version(conversion.from).compiled;
  const type = nodeAtPattern(root, path)?.type;
  if (type !== "object" && type !== "array") return false;
  const field = patternOf(root, path);
  return signsOf(conversion.converter, conversion).some(
    ({ kind, pattern }) => isWithin(pattern, field) && (kind !== "key" || pattern.length > field.length),
  );
}

function blamingPlaceholders(placeholders: Placeholders, migrate: () => MigrationResult): MigrationResult {
  try {
    return migrate();
  } catch (error) {
    if (!(error instanceof CozyschemaError) || placeholders.paths.length === 0) throw error;
    throw new CozyschemaError(error.code, `${error.message}; perhaps ${placeholders.refusal().message}`, {
      cause: error,
    });
  }
}

/** The keys that were written before come first, in their order. */
function inOrderOf(written: Values, values: Values): Values {
  const entries = Object.entries(values);
  const keys = Object.keys(written);
  const rank = (key: string): number => (Object.hasOwn(written, key) ? keys.indexOf(key) : keys.length);
  return Object.fromEntries(entries.sort(([left], [right]) => rank(left) - rank(right)));
}

import { didYouMean } from "../../values/suggest.js";
import { fail, failSyntax } from "../failure.js";
import type { Builtin } from "./builtin.js";
import { casing } from "./casing.js";
import { cryptography } from "./crypto.js";
import { dates } from "./dates.js";
import { dicts } from "./dicts.js";
import { encoding } from "./encoding.js";
import { lists } from "./lists.js";
import { logic } from "./logic.js";
import { numbers } from "./numbers.js";
import { paths } from "./paths.js";
import { printing } from "./printing.js";
import { regex } from "./regex.js";
import { semver } from "./semver.js";
import { serialization } from "./serialize.js";
import { strings } from "./strings.js";
import { templates } from "./templates.js";
import { toml } from "./toml.js";
import { urls } from "./url.js";
import { words } from "./words.js";

const LIBRARIES = [
  casing,
  cryptography,
  dates,
  dicts,
  encoding,
  lists,
  logic,
  numbers,
  paths,
  printing,
  regex,
  semver,
  serialization,
  strings,
  templates,
  toml,
  urls,
  words,
];

export const FUNCTIONS: ReadonlyMap<string, Builtin> = new Map(LIBRARIES.flatMap((library) => Object.entries(library)));

/** The functions of Helm that are not pure, by what they depend on. */
export const REFUSED_FUNCTIONS: Record<string, string[]> = {
  "the environment": ["env", "expandenv"],
  "the cluster or the network": ["lookup", "getHostByName"],
  "the clock": ["now", "ago"],
  randomness: [
    ...["randAlpha", "randAlphaNum", "randAscii", "randBytes", "randInt", "randNumeric", "shuffle", "uuidv4"],
    ...["bcrypt", "htpasswd", "encryptAES", "genPrivateKey", "genCA", "genCAWithKey"],
    ...["genSelfSignedCert", "genSelfSignedCertWithKey", "genSignedCert", "genSignedCertWithKey"],
  ],
};

/** `tpl` is here for what its source may call. */
export const MUTATING_FUNCTIONS = ["set", "unset", "merge", "mustMerge", "mergeOverwrite", "mustMergeOverwrite", "tpl"];

export function checkFunction(name: string, offset: number): void {
  if (FUNCTIONS.has(name)) return;
  const [cause] = Object.entries(REFUSED_FUNCTIONS).find(([, names]) => names.includes(name)) ?? [];
  if (cause === undefined) failSyntax(`function "${name}" is not defined${didYouMean(name, FUNCTIONS.keys())}`, offset);
  failSyntax(`function "${name}" is not allowed: it depends on ${cause}, and a template must be repeatable`, offset);
}

export const findFunction = (name: string): Builtin => FUNCTIONS.get(name) ?? fail(`function "${name}" is not defined`);

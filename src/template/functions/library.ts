// Every function that a template can call. Each follows its original, so look there before changing one:
//   Go     https://go.dev/src/text/template/funcs.go
//   Sprig  https://github.com/Masterminds/sprig/blob/v3.3.0/functions.go
//   Helm   https://github.com/helm/helm/blob/v4.1.1/pkg/engine/funcs.go

import { didYouMean } from "../../errors/did-you-mean.js";
import { fail, failSyntax } from "../failure.js";
import type { Builtin } from "./builtin.js";
import { casing } from "./casing.js";
import { cryptography } from "./crypto.js";
import { dates } from "./dates.js";
import { dicts } from "./dicts.js";
import { encoding } from "./encoding.js";
import { listFunctions } from "./lists.js";
import { logic } from "./logic.js";
import { numbers } from "./numbers.js";
import { paths } from "./paths.js";
import { printing } from "./printing.js";
import { regex } from "./regex.js";
import { semver } from "./semver.js";
import { serialization } from "./serialize.js";
import { stringFunctions } from "./strings.js";
import { templateFunctions } from "./templates.js";
import { toml } from "./toml.js";
import { units } from "./units.js";
import { urlFunctions } from "./url.js";
import { words } from "./words.js";

const LIBRARIES = [
  casing,
  cryptography,
  dates,
  dicts,
  encoding,
  listFunctions,
  logic,
  numbers,
  paths,
  printing,
  regex,
  semver,
  serialization,
  stringFunctions,
  templateFunctions,
  toml,
  units,
  urlFunctions,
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

// `format.dns1123Label().validate(x)` and its like:
// https://github.com/kubernetes/apiserver/blob/v0.34.0/pkg/cel/library/format.go

import { utf8Length } from "../../host/index.js";
import { scanCost } from "../cost/model.js";
import { isBase64, isDateTime } from "../../go/string-formats.js";
import { List } from "../runtime/collections.js";
import { parseDate } from "../runtime/time.js";
import { Instance, Optional, type Datum } from "../runtime/value.js";
import { listOf, opaque, optionalOf, STRING } from "../types.js";
import { func, method, type Overload } from "./overload.js";
import { requestUrlProblem } from "../../go/url.js";

const FORMAT = opaque<NamedFormat>("kubernetes.NamedFormat");

/** Gives what is wrong with a text. Rules can read these messages, so they are Kubernetes's own. */
type FormatValidator = (text: string) => string[];

class NamedFormat extends Instance {
  readonly typeName = FORMAT.name;

  constructor(readonly validate: FormatValidator) {
    super();
  }

  equals(other: Datum): boolean {
    return other === this;
  }
}

const unless = (isValid: boolean, message: string): string[] => (isValid ? [] : [message]);

interface NameRule {
  limit: number;
  pattern: string;
  rule: string;
  examples: string[];
}

function named({ limit, pattern, rule, examples }: NameRule): FormatValidator {
  const whole = new RegExp(`^(?:${pattern})$`);
  const shown = examples.map((example) => `'${example}', `).join(" or ");
  return (text) => [
    ...unless(utf8Length(text) <= limit, `must be no more than ${limit} characters`),
    ...unless(whole.test(text), `${rule} (e.g. ${shown}regex used for validation is '${pattern}')`),
  ];
}

const LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
const NAME = "([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]";
const ENDS = "must start and end with an alphanumeric character";

function nameValidators(): Record<string, FormatValidator> {
  const subdomain = named({
    limit: 253,
    pattern: `${LABEL}(\\.${LABEL})*`,
    rule: `a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, '-' or '.', and ${ENDS}`,
    examples: ["example.com"],
  });
  const plainLabel = named({
    limit: 63,
    pattern: LABEL,
    rule: `a lowercase RFC 1123 label must consist of lower case alphanumeric characters or '-', and ${ENDS}`,
    examples: ["my-name", "123-abc"],
  });
  const label: FormatValidator = (text) => {
    const hasOnlyDotsWrong = text.includes(".") && subdomain(text).length === 0;
    return hasOnlyDotsWrong ? [...plainLabel(text).slice(0, -1), "must not contain dots"] : plainLabel(text);
  };
  const label1035 = named({
    limit: 63,
    pattern: "[a-z]([-a-z0-9]*[a-z0-9])?",
    rule:
      "a DNS-1035 label must consist of lower case alphanumeric characters or '-', " +
      "start with an alphabetic character, and end with an alphanumeric character",
    examples: ["my-name", "abc-123"],
  });
  const namePart = named({
    limit: 63,
    pattern: NAME,
    rule: `must consist of alphanumeric characters, '-', '_' or '.', and ${ENDS}`,
    examples: ["MyName", "my.name", "123-abc"],
  });
  const qualifiedName: FormatValidator = (text) => {
    const [name = "", prefix, extra] = text.split("/").reverse();
    if (extra !== undefined) {
      return [
        `a qualified name ${namePart("")[0]} with an optional DNS subdomain prefix and '/' (e.g. 'example.com/MyName')`,
      ];
    }
    let inPrefix: string[] = [];
    if (prefix === "") inPrefix = ["must be non-empty"];
    else if (prefix !== undefined) inPrefix = subdomain(prefix);
    const inName = [...unless(name !== "", "must be non-empty"), ...namePart(name)];
    return [...inPrefix.map((fault) => `prefix part ${fault}`), ...inName.map((fault) => `name part ${fault}`)];
  };
  // Kubernetes lets a prefix end in a dash by putting one letter in place of its last two characters. See
  // `maskTrailingDash` in https://github.com/kubernetes/apimachinery/blob/v0.34.0/pkg/api/validation/generic.go.
  const asPrefix = (validate: FormatValidator) => (text: string) => validate(text.replace(/[^]-$/, "a"));
  return {
    dns1123Label: label,
    dns1123Subdomain: subdomain,
    dns1035Label: label1035,
    dns1123LabelPrefix: asPrefix(label),
    dns1123SubdomainPrefix: asPrefix(subdomain),
    dns1035LabelPrefix: asPrefix(label1035),
    qualifiedName,
    labelValue: named({
      limit: 63,
      pattern: `(${NAME})?`,
      rule: `a valid label must be an empty string or consist of alphanumeric characters, '-', '_' or '.', and ${ENDS}`,
      examples: ["MyValue", "my_value", "12345"],
    }),
  };
}

const OTHER_VALIDATORS: Record<string, FormatValidator> = {
  uri: (text) => {
    const problem = requestUrlProblem(text);
    return problem === undefined ? [] : [problem];
  },
  uuid: (text) => unless(/^[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}$/i.test(text), "does not match the UUID format"),
  byte: (text) => unless(isBase64(text), "invalid base64"),
  date: (text) => unless(parseDate(text) !== undefined, "invalid date"),
  datetime: (text) => unless(isDateTime(text), "invalid datetime"),
};

export function namedFormats(): Overload[] {
  const validators = Object.entries({ ...nameValidators(), ...OTHER_VALIDATORS });
  const formats = new Map(validators.map(([name, validate]) => [name, new NamedFormat(validate)]));
  const validate = (format: NamedFormat, text: string): Optional => {
    const faults = format.validate(text);
    return new Optional(faults.length === 0 ? undefined : List.of(faults));
  };
  return [
    ...Array.from(formats, ([name, format]) => func(`format.${name}`, [[], FORMAT], () => format)),
    func("format.named", [[STRING], optionalOf(FORMAT)], (name) => new Optional(formats.get(name))),
    method("validate", [[FORMAT, STRING], optionalOf(listOf(STRING))], validate, {
      cost: (_, size) => scanCost(size) * 32,
    }),
  ];
}

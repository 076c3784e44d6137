import { finalizersOf, TENANT_PREFIX } from "../../releases/application-metadata.js";
import { MAX_RELEASE_NAME_LENGTH } from "../../releases/application-release.js";
import type { FieldError } from "../../errors/errors.js";
import { isDns1035Label, isLabelKey, isLabelValue, splitApiVersion } from "../../apimachinery/names.js";
import { listAt, stringAt, stringMapAt, valueAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";
import { forbiddenField, invalidValue } from "../failures.js";

const KEY_RULE =
  "must be at most 63 letters, digits, '-', '_' or '.', start and end with a letter or digit, and may follow a DNS subdomain and '/'";
const VALUE_RULE = "must be at most 63 letters, digits, '-', '_' or '.', and start and end with a letter or digit";
const NAME_RULE =
  "a DNS-1035 label must consist of lower case alphanumeric characters or '-', start with an alphabetic character, and end with an alphanumeric character";

/** What is wrong with the name of a new application. */
export function nameErrors(name: string, prefix: string): FieldError[] {
  const field = "metadata.name";
  if (name === "")
    return [{ field, reason: "FieldValueRequired", message: "Required value: name or generateName is required" }];
  const room = MAX_RELEASE_NAME_LENGTH - prefix.length;
  if (name.length > room) {
    const why = `must be no more than ${room} characters, because Helm allows ${MAX_RELEASE_NAME_LENGTH} for the release's name`;
    return [invalidValue(field, name, why)];
  }
  return isDns1035Label(name) ? [] : [invalidValue(field, name, NAME_RULE)];
}

/** What is wrong with the rest of the metadata. The store would say so too, but in the terms of the release. */
export function metadataErrors(metadata: Values, previous: Values | undefined): FieldError[] {
  const labels = stringMapAt(metadata, "labels");
  const finalizers = finalizersOf(metadata);
  return [
    ...Object.keys(labels).flatMap((key) => keyErrors("metadata.labels", key, key)),
    ...Object.values(labels).flatMap((value) =>
      isLabelValue(value) ? [] : [invalidValue("metadata.labels", value, VALUE_RULE)],
    ),
    ...Object.keys(stringMapAt(metadata, "annotations")).flatMap((key) =>
      keyErrors("metadata.annotations", key, key.toLowerCase()),
    ),
    ...ownerErrors(metadata),
    ...finalizers.flatMap((name) => keyErrors("metadata.finalizers", name, name)),
    ...(previous === undefined ? [] : changeErrors(metadata, previous)),
  ];
}

function keyErrors(field: string, key: string, comparable: string): FieldError[] {
  if (!isLabelKey(comparable)) return [invalidValue(field, key, KEY_RULE)];
  if (isLabelKey(TENANT_PREFIX + comparable)) return [];
  return [invalidValue(field, key, `is too long, because it is stored with "${TENANT_PREFIX}" in front`)];
}

function ownerErrors(metadata: Values): FieldError[] {
  const field = "metadata.ownerReferences";
  const owners = listAt(metadata, "ownerReferences");
  const errors = owners.flatMap((owner) => {
    const isMissing = (part: string): boolean => {
      const text = stringAt(owner, part) ?? "";
      return (part === "apiVersion" ? splitApiVersion(text).version : text) === "";
    };
    return ["apiVersion", "kind", "name", "uid"]
      .filter(isMissing)
      .map((part) =>
        invalidValue(`${field}.${part}`, "", `${part === "apiVersion" ? "version" : part} must not be empty`),
      );
  });
  const controllers = owners
    .filter((owner) => valueAt(owner, "controller") === true)
    .map((owner) => stringAt(owner, "name"));
  if (controllers.length > 1)
    errors.push(invalidValue(field, controllers.join(), "Only one reference can have Controller set to true"));
  return errors;
}

function changeErrors(metadata: Values, previous: Values): FieldError[] {
  const errors: FieldError[] = [];
  const isDeleting = previous.deletionTimestamp !== undefined;
  const added = finalizersOf(metadata).filter((name) => !finalizersOf(previous).includes(name));
  if (isDeleting && added.length > 0) {
    const names = added.map((name) => JSON.stringify(name)).join(", ");
    const why = `no new finalizers can be added if the object is being deleted, found new finalizers []string{${names}}`;
    errors.push(forbiddenField("metadata.finalizers", why));
  }
  for (const field of isDeleting ? ["uid"] : ["uid", "deletionTimestamp"]) {
    const value = stringAt(metadata, field);
    if (value && value !== previous[field]) errors.push(invalidValue(`metadata.${field}`, value, "field is immutable"));
  }
  return errors;
}

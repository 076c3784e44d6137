import { join } from "node:path";
import { definitionOf } from "../../src/definitions/definition-file.js";
import { openPackage } from "../../src/definitions/package.js";
import { repository } from "../support/files.js";
import { cozystackRelease, GROUP } from "../support/serve.js";

/** A package whose `parts` are a map in v1alpha1 and a list in v1. The colour `cursed` makes its template fail. */
export const widgetPackage = join(repository, "test/server/fixtures/widget");

export const WIDGETS = [`widgets.v1alpha1.${GROUP}`, `widgets.v1.${GROUP}`];

export async function widgetDefinition() {
  return definitionOf(await openPackage(widgetPackage));
}

export function widgetRelease(namespace: string, name: string, values?: object) {
  return cozystackRelease({ kind: "Widget", prefix: "widget-", namespace, name, values });
}

export function widgetPath(namespace: string, name = "", version = "v1") {
  return `/apis/${GROUP}/${version}/namespaces/${namespace}/widgets${name && `/${name}`}`;
}

export function widget(name: string, spec: object = {}, metadata: object = {}) {
  return { apiVersion: `${GROUP}/v1`, kind: "Widget", metadata: { name, ...metadata }, spec };
}

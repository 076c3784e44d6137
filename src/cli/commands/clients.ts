import type { Command } from "commander";
import { definitionsInService } from "../../definitions/load.js";
import { addExamples } from "../flags.js";
import { type VersionClient, findClients } from "../fleet/clients.js";
import { addFleetFlags, chooseKinds, connectFleet, type FleetFlags, loadKinds } from "../fleet/kinds.js";
import { printJson, printNotice, printTable } from "../output.js";

const MAX_NAMED = 3;

export function configure(command: Command): void {
  command.description("Show who still writes through each version: the field managers, by namespace.");
  addFleetFlags(command).action(clients);
  addExamples(command, "cozyschema clients", "cozyschema clients postgres -n tenant-a -o json");
}

async function clients(names: string[], flags: FleetFlags): Promise<void> {
  const fleet = connectFleet(flags);
  const found: (VersionClient & { kind: string })[] = [];
  const chosen = chooseKinds(await loadKinds(fleet.client), names);
  for (const definition of definitionsInService(chosen)) {
    for (const client of await findClients(fleet, definition)) found.push({ kind: definition.kind, ...client });
  }
  if (flags.output === "json") return printJson({ clients: found });
  if (found.length === 0) return printNotice("No application has a field manager.");

  const rows = found.map(({ kind, version, namespace, manager, lastWrite = "unknown", applications }) => {
    const more = applications.length > MAX_NAMED ? ` and ${applications.length - MAX_NAMED} more` : "";
    return [kind, version, namespace, manager, lastWrite, applications.slice(0, MAX_NAMED).join(", ") + more];
  });
  printTable([["KIND", "VERSION", "NAMESPACE", "MANAGER", "LAST WRITE", "APPLICATIONS"], ...rows]);
}

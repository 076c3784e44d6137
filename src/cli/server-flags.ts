import { Option } from "commander";
import { DEFAULT_GROUP } from "../releases/identity.js";
import { isDns1035Label, isDnsSubdomain } from "../apimachinery/names.js";
import { checkedText } from "./flags.js";

export function groupFlag(): Option {
  // The group is also a label's value.
  const isGroup = (text: string): boolean => isDnsSubdomain(text) && text.includes(".") && text.length <= 63;
  return new Option("--group <name>", "API group of the applications")
    .default(DEFAULT_GROUP)
    .argParser(checkedText(isGroup, "Give a domain of up to 63 characters, such as apps.example.org."));
}

export function serviceNameFlag(): Option {
  return new Option("--service-name <name>", "Service that leads to the server")
    .default("cozyschema")
    .argParser(checkedText(isDns1035Label, "Give up to 63 lower-case letters, digits and dashes."));
}

export function logLevelFlag(): Option {
  return new Option("--log-level <level>", "least level to log")
    .choices(["debug", "info", "warn", "error"])
    .default("info");
}

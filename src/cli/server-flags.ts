import { InvalidArgumentError, Option } from "commander";
import { isDnsSubdomain } from "../kube/names.js";
import { DEFAULT_GROUP } from "../releases/identity.js";
import { LOG_LEVELS } from "../server/log.js";

/** A parser for a flag whose text must pass a test. */
export function checkedText(isRight: (text: string) => boolean, advice: string): (text: string) => string {
  return (text) => {
    if (isRight(text)) return text;
    throw new InvalidArgumentError(advice);
  };
}

export function groupFlag(): Option {
  // The group is also a label's value.
  const isGroup = (text: string): boolean => isDnsSubdomain(text) && text.includes(".") && text.length <= 63;
  return new Option("--group <name>", "API group of the applications")
    .default(DEFAULT_GROUP)
    .argParser(checkedText(isGroup, "Give a domain of up to 63 characters, such as apps.example.org."));
}

export function logLevelFlag(initial: (typeof LOG_LEVELS)[number]): Option {
  return new Option("--log-level <level>", "least level to log").choices(LOG_LEVELS).default(initial);
}

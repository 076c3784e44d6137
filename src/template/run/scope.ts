import type { Text } from "../go/value.js";
import type { CallSite } from "./run.js";

interface Variable {
  /** Its index in `run.variables`. The next index holds the list that this variable alone refers to, if any. */
  index: number;
  /** Whether the template has `$x = append $x ...` for it. */
  isAppendedTo: boolean;
}

export interface CompileOptions {
  isTyped: boolean;
  /** For the source given to `tpl`: the place of that call, which stands for every place in it, and its slots. */
  embedded?: { offset: number; holes: Text[] };
}

/** What the compiler knows within one routine. */
export class TemplateScope {
  readonly isTyped: boolean;
  readonly embedded: CompileOptions["embedded"];
  private readonly names = ["$"];
  private readonly variables: Variable[] = [{ index: 0, isAppendedTo: false }];

  constructor({ isTyped, embedded }: CompileOptions) {
    this.isTyped = isTyped;
    this.embedded = embedded;
  }

  site(offset: number, name?: string): CallSite {
    return { offset: this.embedded?.offset ?? offset, name };
  }

  declare(name: string): Variable {
    const variable = { index: 2 * this.variables.length, isAppendedTo: false };
    this.names.push(name);
    this.variables.push(variable);
    return variable;
  }

  find(name: string): Variable | undefined {
    return this.variables[this.names.lastIndexOf(name)];
  }

  /** Variables that `compile` declares end with it. */
  block<T>(compile: () => T): T {
    const { length } = this.names;
    const compiled = compile();
    this.names.length = this.variables.length = length;
    return compiled;
  }
}

import { formatFloatVerb } from "./format-scalar.js";
import { Struct } from "./value.js";

/** Go's templates have complex literals, though no function computes with them. */
export class Complex extends Struct {
  readonly type = "complex128";
  readonly kind = "complex128";
  private readonly text: string;

  constructor(real: number, imaginary: number) {
    super();
    this.text = `(${formatFloatVerb(real, { verb: "g", flags: "" })}${formatFloatVerb(imaginary, { verb: "g", flags: "+" })}i)`;
  }

  toString(): string {
    return this.text;
  }
}

/** Counts the steps of a long piece of work. Each part announces its own, so the total grows. */
export class Progress {
  #done = 0;
  #total = 0;

  constructor(private readonly onChange?: (progress: { done: number; total: number }) => void) {}

  /** Whatever earlier parts announced and did not need counts as done. */
  expect(steps: number): void {
    this.#done = this.#total;
    this.#total += steps;
  }

  advance(steps: number): void {
    this.#done = Math.min(this.#total, this.#done + steps);
    this.onChange?.({ done: this.#done, total: this.#total });
  }
}

/** A request that the page's server does not carry out, with the HTTP status that says why. */
export class UiRequestError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

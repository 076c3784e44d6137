// The words of this folder. A release stores `{size: 1Gi, class: fast}`, and a client whose version has no `class`
// changes the size:
//
//   whole    {size: 1Gi, class: fast}   all that is there
//   before   {size: 1Gi}                what the client saw of it, converted to the version of `whole`
//   after    {size: 2Gi}                what the client wrote, converted likewise
//
// `class` is hidden: it is in `whole` and not in `before`. Applying the edit gives `{size: 2Gi, class: fast}`.

/** An edit, as the values before and after it. */
export interface Edit<T> {
  before: T;
  after: T;
}

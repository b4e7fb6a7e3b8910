export interface ListMetadata {
  resourceVersion?: string;
  continue?: string;
}

/** Reads one page of a list while it arrives. Both methods return undefined for what is no whole list. */
export interface PageParser<T> {
  /** Set as soon as it has been read. */
  readonly metadata?: ListMetadata;
  /** The items that are whole by now. */
  push(chunk: Buffer): T[] | undefined;
  /** The remaining items. */
  end(): T[] | undefined;
}

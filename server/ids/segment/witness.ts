/** A key's high-water mark. */
export interface Mark {
  /** No ID above this has been used. */
  readonly value: bigint;
  /** How the key turns counter values into IDs: see `formOf`. */
  readonly form: string;
  readonly version: number;
  /** Some node has asked for a turn. */
  readonly priorityAsked: boolean;
}

/** A second store that remembers how far each counter has come, in case the first one forgets. */
export interface Witness {
  read(name: string): Promise<Mark | undefined>;
  /** Compare-and-set: writes the mark only if it is still `seen`. */
  swap(name: string, seen: Mark | undefined, next: Pick<Mark, 'value' | 'form'>): Promise<boolean>;
  /** Asks other nodes to hold back from a key that has a mark. False if another node asked first. */
  askPriority(name: string): Promise<boolean>;
  /** Ends the turn, whichever node asked for it. */
  endPriority(name: string): Promise<void>;
}

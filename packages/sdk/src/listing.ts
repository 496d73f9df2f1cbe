export interface Page<Node> {
  nodes: Node[];
  nextCursor: string | null;
}

/** A list that fetches its pages as it is read: `for await (const tool of toolgate.tools.list())`. */
export class Listing<Node> implements AsyncIterable<Node> {
  constructor(private readonly load: (after: string | null, most: number) => Promise<Page<Node>>) {}

  /** `most` makes the pages shorter than the list's own. */
  async *pages(after: string | null = null, most = Infinity): AsyncGenerator<Page<Node>> {
    do {
      const page = await this.load(after, most);
      yield page;
      after = page.nextCursor;
    } while (after !== null);
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Node> {
    for await (const { nodes } of this.pages()) yield* nodes;
  }

  async toArray(): Promise<Node[]> {
    const all: Node[] = [];
    for await (const { nodes } of this.pages()) all.push(...nodes);
    return all;
  }
}

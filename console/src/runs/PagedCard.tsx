import type { ReactNode } from "react";

import type { usePages } from "../data/reading";
import { number } from "../format";
import { Card, Loaded, More } from "../parts";

interface Props<Node> {
  title: string;
  pages: ReturnType<typeof usePages<unknown, unknown, Node>>;
  memory?: boolean;
  /** What to say of an empty list. Without it, the card is left out. */
  empty?: string;
  children(node: Node): ReactNode;
}

/** A list of related things, a page at a time. */
export function PagedCard<Node>({ title, pages, memory, empty, children }: Props<Node>) {
  if (!empty && !pages.error && !pages.data?.length) return null;
  return (
    <Card title={title} memory={memory} actions={!!pages.totalCount && <small>{number(pages.totalCount)}</small>}>
      <Loaded query={pages}>
        {(nodes) =>
          nodes.length ? (
            <ul className="ruled-list">
              {nodes.map((node, index) => (
                <li key={index}>{children(node)}</li>
              ))}
            </ul>
          ) : (
            <p className="muted">{empty}</p>
          )
        }
      </Loaded>
      <More pages={pages} />
    </Card>
  );
}

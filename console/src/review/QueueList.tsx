import { useEffect, useRef } from "react";
import { Link } from "react-router";

import { number } from "../format";
import { More, State, Time } from "../parts";
import { Quoting } from "./pieces";
import type { Group } from "./queue";

interface Props {
  groups: Group[];
  kind?: string;
  selected?: string;
  ticking?: { ticked: string[]; toggle(id: string): void; toggleAll(): void };
}

export function QueueList({ groups, kind, selected, ticking }: Props) {
  const list = useRef<HTMLElement>(null);
  useEffect(() => {
    scrollTo(0, 0);
    list.current?.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  }, [selected]);
  const address = (item: string) => `?${new URLSearchParams({ ...(kind && { kind }), item })}`;

  return (
    <nav ref={list} className="review-list" aria-label="Waiting">
      {groups
        .filter((group) => group.total)
        .map((group) => {
          const ticks = group.kind === "knowledge" ? ticking : undefined;
          return (
            <section key={group.kind} className={`review-group-${group.kind}`}>
              <header>
                {ticks && (
                  <input
                    type="checkbox"
                    aria-label="Select all listed knowledge"
                    checked={ticks.ticked.length === group.entries.length}
                    onChange={ticks.toggleAll}
                  />
                )}
                <h2 className="eyebrow grow">{group.title}</h2>
                <small>{number(group.total)}</small>
              </header>
              <ul>
                {group.entries.map(({ key, id, title, about, state, time }) => (
                  <li key={key}>
                    {ticks && (
                      <input
                        type="checkbox"
                        aria-label={`Select: ${title}`}
                        checked={ticks.ticked.includes(id)}
                        onChange={() => ticks.toggle(id)}
                      />
                    )}
                    <Link to={address(key)} replace aria-current={key === selected || undefined}>
                      <span className="clamp">
                        <Quoting text={title} />
                      </span>
                      <small>
                        {state && <State value={state} />}
                        <span className="grow">{about}</span>
                        <Time value={time} />
                      </small>
                    </Link>
                  </li>
                ))}
              </ul>
              <More pages={group} />
            </section>
          );
        })}
    </nav>
  );
}

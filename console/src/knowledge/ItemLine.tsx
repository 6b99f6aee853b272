import type { KnowledgeLineFragment } from "@living-skills/frontend-contract";
import type { ReactNode } from "react";

import { counted, percent, words } from "../format";
import { to } from "../links";
import { State, Time } from "../parts";
import { TimedLink } from "../runs/filtering";
import { asText, isRecord } from "../runs/values";
import "../runs/runs.css";
import "./knowledge.css";

export const isLive = ({ state }: KnowledgeLineFragment) => ["PROPOSED", "CONFIRMED", "CHALLENGED"].includes(state);

export const pairsOf = (context: unknown) =>
  isRecord(context) ? Object.entries(context).map(([name, value]) => `${name}=${asText(value)}`) : [];

export function Context({ value }: { value: unknown }) {
  return pairsOf(value).map((pair) => (
    <span key={pair} className="knowledge-context">
      {pair}
    </span>
  ));
}

export function ItemLine({
  item,
  hideSkill,
  children,
}: {
  item: KnowledgeLineFragment;
  hideSkill?: boolean;
  children?: ReactNode;
}) {
  const about = [
    words(item.kind),
    !hideSkill && item.skillId,
    item.capability,
    item.scope === "AGENT" ? "one agent only" : item.scope === "PROJECT" && `project ${item.project}`,
    `${percent(item.confidence)} confidence`,
    item.usageCount > 0 && `used ${counted(item.usageCount, "time")}`,
  ];
  return (
    <div className={isLive(item) ? "knowledge-line" : "knowledge-line retired"}>
      <TimedLink className="clamp" to={to.knowledge(item.id)}>
        {item.content || "Erased knowledge"}
      </TimedLink>
      <div className="row">
        <State value={item.state} />
        <Context value={item.context} />
        <small>
          {about.filter(Boolean).join(" · ")} · <Time value={item.createdAt} />
        </small>
      </div>
      {children}
    </div>
  );
}

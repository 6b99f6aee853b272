import { ChevronDown, ChevronRight } from "lucide-react";
import type { ReactNode } from "react";

import { useParam } from "../data/address";

interface Props {
  /** The part of the address that says which row is open. */
  param: string;
  id: string;
  summary: ReactNode;
  children: ReactNode;
}

/** A row that opens in place. What it holds is read only then. */
export function Fold({ param, id, summary, children }: Props) {
  const [chosen, choose] = useParam(param);
  const isOpen = chosen === id;
  return (
    <div className="learning-fold">
      <button aria-expanded={isOpen} onClick={() => choose(isOpen ? null : id)}>
        {isOpen ? <ChevronDown /> : <ChevronRight />}
        <span className="row grow">{summary}</span>
      </button>
      {isOpen && <div>{children}</div>}
    </div>
  );
}

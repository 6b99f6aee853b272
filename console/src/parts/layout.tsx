import type { ReactNode } from "react";

interface HeaderProps {
  title: string;
  above?: ReactNode;
  beside?: ReactNode;
  actions?: ReactNode;
  /** A line or two on what the page shows. */
  children?: ReactNode;
}

export function PageHeader({ title, above, beside, actions, children }: HeaderProps) {
  return (
    <header className="page-header">
      <title>{`${title} · Living Skills`}</title>
      <div>
        {above && <div className="crumbs">{above}</div>}
        <div className="row">
          <h1>{title}</h1>
          {beside}
        </div>
        {children && <p className="muted clamp">{children}</p>}
      </div>
      {actions && <div className="row">{actions}</div>}
    </header>
  );
}

interface CardProps {
  title?: ReactNode;
  actions?: ReactNode;
  /** Knowledge always has this look, so that it is never taken for a part of a skill. */
  memory?: boolean;
  children: ReactNode;
}

export function Card({ title, actions, memory, children }: CardProps) {
  return (
    <section className={memory ? "card memory" : "card"}>
      {(title || actions) && (
        <header>
          <h2>{title}</h2>
          <div className="row">{actions}</div>
        </header>
      )}
      {children}
    </section>
  );
}

export function Stat({ label, value, children }: { label: string; value: ReactNode; children?: ReactNode }) {
  return (
    <div className="stat">
      <span>{label}</span>
      <strong>{value}</strong>
      {children && <small>{children}</small>}
    </div>
  );
}

/** Names and values. One with no value is left out. */
export function Facts({ items }: { items: Record<string, ReactNode> }) {
  return (
    <dl className="facts">
      {Object.entries(items).map(
        ([name, value]) =>
          value != null &&
          value !== false &&
          value !== "" && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

export function Table({ columns, children }: { columns: ReactNode[]; children: ReactNode }) {
  return (
    <div className="table">
      <table>
        <thead>
          <tr>
            {columns.map((column, index) => (
              <th key={index}>{column}</th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

/** Text as it is, and any other value as JSON. */
export function Code({ value }: { value: unknown }) {
  return <pre tabIndex={0}>{typeof value === "string" ? value : JSON.stringify(value, null, 2)}</pre>;
}

import {
  Activity,
  History,
  Inbox,
  Library,
  Lightbulb,
  LogOut,
  Monitor,
  Moon,
  Settings,
  Sprout,
  Sun,
} from "lucide-react";
import { Component, Suspense, useRef, useState, type ReactNode } from "react";
import { Link, NavLink, Outlet, useLocation } from "react-router";

import { useAsOf, useChosenTime, useInTime, useParam } from "../data/address";
import { useLiveUpdates } from "../data/live";
import { useMay, useSession } from "../data/session";
import { moment, words } from "../format";
import logo from "../logo.svg";
import { Loading, Notice } from "../parts";
import { Toasts } from "../parts/toasts";
import { useWaitingCount } from "../review/waiting";
import { FailedPage } from "./FailedPage";
import { applyTheme, savedTheme } from "./theme";
import { ScrollingNav } from "./ScrollingNav";

export function Frame() {
  const { pathname } = useLocation();
  const main = useRef<HTMLElement>(null);
  return (
    <div className="frame">
      <button className="skip" onClick={() => main.current?.focus()}>
        Skip to the content
      </button>
      <Sidebar />
      <main ref={main} tabIndex={-1}>
        <PastNotice />
        <Contained resetKey={pathname}>
          <Suspense fallback={<Loading />}>
            <Outlet />
          </Suspense>
        </Contained>
      </main>
      <Toasts />
    </div>
  );
}

function Sidebar() {
  const { viewer, signOut } = useSession();
  const connection = useLiveUpdates();
  const waiting = useWaitingCount();
  const inSkill = useLocation().pathname.startsWith("/skills/");
  const inTime = useInTime();
  return (
    <aside className="sidebar">
      <Link to="/" className="brand">
        <img src={logo} alt="" width={26} height={26} />
        Living Skills
      </Link>
      <ScrollingNav aria-label="Main">
        <NavLink to={inTime("/")} end className={({ isActive }) => (isActive || inSkill ? "active" : "")}>
          <Library /> Library
        </NavLink>
        <NavLink to="/review">
          <Inbox /> Review {!!waiting && <span className="count">{waiting > 99 ? "99+" : waiting}</span>}
        </NavLink>
        <NavLink to={inTime("/runs")}>
          <Activity /> Runs
        </NavLink>
        <NavLink to={inTime("/knowledge")}>
          <Lightbulb /> Knowledge
        </NavLink>
        <NavLink to={inTime("/timeline")}>
          <History /> Timeline
        </NavLink>
        <NavLink to="/learning">
          <Sprout /> Learning
        </NavLink>
        {useMay("ADMIN") && (
          <NavLink to="/admin">
            <Settings /> Admin
          </NavLink>
        )}
      </ScrollingNav>
      <footer>
        <span className={`connection ${connection}`} role="status">
          {connection === "live" ? "Live" : "Reconnecting…"}
        </span>
        <div className="viewer">
          <strong>{viewer.name}</strong>
          <small>
            {words(viewer.role)} · {viewer.workspace}
          </small>
        </div>
        <ThemeButton />
        <button className="quiet" aria-label="Sign out" title="Sign out" onClick={() => signOut()}>
          <LogOut />
        </button>
      </footer>
    </aside>
  );
}

const THEMES = {
  system: { icon: <Monitor />, next: "light" },
  light: { icon: <Sun />, next: "dark" },
  dark: { icon: <Moon />, next: "system" },
} as const;

function ThemeButton() {
  const [theme, setTheme] = useState(savedTheme);
  const { icon, next } = THEMES[theme];
  const change = () => {
    applyTheme(next);
    setTheme(next);
  };
  return (
    <button className="quiet" aria-label={`Theme: ${theme}`} title={`Theme: ${theme}`} onClick={change}>
      {icon}
    </button>
  );
}

function PastNotice() {
  const [chosen, asOf] = [useChosenTime(), useAsOf()];
  const [, setAt] = useParam("at");
  if (!chosen) return null;
  return (
    <Notice tone={asOf ? "warn" : "info"} action={<button onClick={() => setAt(null)}>Back to now</button>}>
      {asOf ? "You are looking at the past: what had been recorded by" : "This page shows today. It has no view of"}{" "}
      <strong>{moment(chosen)}</strong>.
    </Notice>
  );
}

/** A page that fails leaves the navigation working. */
class Contained extends Component<{ resetKey: string; children: ReactNode }, { failed: boolean; key?: string }> {
  override state = { failed: false };

  static getDerivedStateFromError() {
    return { failed: true };
  }

  static getDerivedStateFromProps({ resetKey }: { resetKey: string }, { key }: { key?: string }) {
    return resetKey === key ? null : { failed: false, key: resetKey };
  }

  override render() {
    return this.state.failed ? <FailedPage /> : this.props.children;
  }
}

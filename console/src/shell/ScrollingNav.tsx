import { useEffect, useRef, type ComponentProps } from "react";
import { useLocation } from "react-router";

/** On a narrow screen its links scroll sideways, and the current one is kept in sight. */
export function ScrollingNav(props: ComponentProps<"nav">) {
  const ref = useRef<HTMLElement>(null);
  const { pathname } = useLocation();
  useEffect(() => {
    const [nav, link] = [ref.current, ref.current?.querySelector("a.active")];
    if (!nav || !link) return;
    const [outer, inner] = [nav.getBoundingClientRect(), link.getBoundingClientRect()];
    if (inner.left < outer.left || inner.right > outer.right) nav.scrollLeft += inner.left - outer.left;
  }, [pathname]);
  return <nav ref={ref} {...props} />;
}

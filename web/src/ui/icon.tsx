import type { VNode } from "preact";

const paths = {
  pointer: "M5 4l14 6.2-6.2 2.6L10.2 19z",
  shield: "M12 3l7.5 3v5.5c0 4.3-3 7.8-7.5 9.5-4.5-1.7-7.5-5.2-7.5-9.5V6zM12 8v4.5M12 15.8v.2",
  check: "M5 12.5l4.5 4.5L19 7.5",
  cross: "M6.5 6.5l11 11M17.5 6.5l-11 11",
  warning: "M12 4l9 16H3zM12 10v4.5M12 17.3v.2",
  question: "M4 5h16v11.5H10L6 20v-3.5H4z",
  file: "M6 3h8l4 4v14H6zM13.5 3v4.5H18",
  stop: "M7 7h10v10H7z",
  up: "M12 19V5.5M6 11l6-6 6 6",
  down: "M6 9.5l6 6 6-6",
  left: "M14.5 6l-6 6 6 6",
  right: "M9.5 6l6 6-6 6",
  plus: "M12 5v14M5 12h14",
  out: "M14 4h6v6M20 4l-9 9M18 14v6H4V6h6",
};

export type IconName = keyof typeof paths;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={paths[name]} />
    </svg>
  );
}

export function Logo(): VNode {
  return (
    <span class="logo">
      <Icon name="pointer" />
    </span>
  );
}

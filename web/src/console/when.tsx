import type { VNode } from "preact";
import { useWording } from "../ui/texts";

/** A time of day, with its date unless that is today's. */
export function When({ time }: { time: string }): VNode {
  const { language } = useWording();
  const date = new Date(time);
  const day: Intl.DateTimeFormatOptions =
    date.toDateString() === new Date().toDateString() ? {} : { month: "short", day: "numeric" };
  return (
    <time class="muted" dateTime={time} title={date.toLocaleString(language)}>
      {date.toLocaleString(language, { ...day, hour: "numeric", minute: "2-digit" })}
    </time>
  );
}
